"""The books in a photo as quadrilaterals: grown from its lines of text, then settled against their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coverfinder.photos.boxes import TextBox, quarter_turn
from coverfinder.recognition.outlines.edges import EdgeMap, Extent, Strip
from coverfinder.recognition.outlines.neighbours import Rows, extents, gaps

_LONG_LINE = 4  # an elongation from which a line shows which way its book stands
_GOOD_MERIT, _FAIR_MERIT, _LEAST_MERIT = 0.35, 0.3, 0.1
_UNLETTERED_CLARITY = 0.65
_SCRAP_LENGTH = 0.55  # of the books beside it


@dataclass(frozen=True, eq=False)
class Outline:
    quad: np.ndarray  # (4, 2) clockwise; the sides from corner 0 to 3 and from 1 to 2 are the ones that were followed
    in_row: bool  # it stands among other spines, so it is a book even if nothing on it can be read
    is_clear: bool  # it is slender and both its sides are plain to see


@dataclass(frozen=True, eq=False)
class _Book:
    extent: Extent
    merit: float
    seed: TextBox


def find_outlines(pixels: np.ndarray, boxes: list[TextBox], taken: Sequence[np.ndarray] = ()) -> list[Outline]:
    """Outlines around the boxes, and of the unlettered books between them; none inside the `taken` quads."""
    edges = EdgeMap(pixels, boxes)
    for quad in taken:
        edges.claim(quad)
    books = _Grower(edges, boxes).grow_all()
    rows = Rows([book.extent.strip for book in books])
    rows = Rows([_levelled(book.extent, rows.beside(book.extent.strip)) for book in books])
    seeds = dict(zip(rows.strips, (book.seed for book in books), strict=True))
    scraps = {strip for strip, seed in seeds.items() if seed.elongation < 6 and _is_scrap(strip, rows.beside(strip))}
    strips = [strip for strip in _with_panels(rows.strips) if strip not in scraps]
    rows = Rows(strips + _fill_gaps(edges, Rows(strips)))
    return [_outline(strip, rows.beside(strip)) for strip in rows.strips]


class _Grower:
    """Gives each line of text a book, unless it lies on one that was found before."""

    def __init__(self, edges: EdgeMap, boxes: list[TextBox]) -> None:
        self._edges = edges
        self._boxes = sorted(boxes, key=lambda box: -box.length * min(box.elongation, _LONG_LINE))
        self._letters = np.array([box.grown(-0.35 * box.height).quad for box in boxes])
        self._books: list[_Book] = []
        self._sketches: dict[TextBox, Strip] = {}
        for box in self._boxes:
            if box.elongation >= _LONG_LINE and not any(strip.holds(box.centre) for strip in self._sketches.values()):
                self._sketches[box] = self._sketch(box)
        self._sketched = Rows(list(self._sketches.values()))

    def grow_all(self) -> list[_Book]:
        """Long lines first. Doubtful outlines wait until the rest have hemmed them in."""
        usual_length = np.median([strip.length for strip in self._sketched.strips] or [0])
        for box in self._boxes:
            if box.elongation >= _LONG_LINE and not self._edges.is_claimed(box.centre):
                book = self._grow(box)
                if book.extent.strip.length > 0.4 * usual_length:  # or else it is a line across a thick spine
                    self._keep(book, _GOOD_MERIT)
        doubtful = []
        for box in self._boxes:
            if not self._edges.is_claimed(box.centre) and not self._keep(book := self._best_way(box), _FAIR_MERIT):
                doubtful.append((book, box))
        for book, box in sorted(doubtful, key=lambda pair: -pair[0].merit):
            if box.elongation > 2.5 and not self._edges.is_claimed(box.centre):
                stale = self._edges.claimed_share(book.extent.strip.quad) > 0.1
                self._keep(self._grow(box) if stale else book, _LEAST_MERIT)
        return self._books

    def _keep(self, book: _Book, least_merit: float) -> bool:
        quad = book.extent.strip.quad
        fits = book.merit >= least_merit and self._edges.claimed_share(quad) < 0.4
        if fits:
            self._books.append(book)
            self._edges.claim(quad)
        return fits

    def _best_way(self, box: TextBox) -> _Book:
        """The text runs along its book, or across it. A short line borrows the lean of the nearest book."""
        ways = [box.along, quarter_turn(box.along)]
        if box.elongation < _LONG_LINE and self._books:
            nearest = min((book.extent.strip for book in self._books), key=lambda strip: _distance(strip, box.centre))
            ways = [nearest.axis if abs(way @ nearest.axis) > 0.9 else way for way in ways]
        return max((self._grow(box.running(way)) for way in ways), key=lambda book: book.merit)

    def _sketch(self, text: TextBox) -> Strip:
        """From the edges near the text alone."""
        span = max(1.15 * text.length, (2.5 if _runs_across(text) else 8) * text.height)
        sides = self._edges.sides(text, span, _reach(text), 0.04 + 0.12 / max(text.elongation, 1))
        return self._edges.ends(sides, text).strip

    def _grow(self, text: TextBox) -> _Book:
        """Judge the sides again over the usual length of the row, since only a true edge goes on beyond the text."""
        strip = self._sketches.get(text) or self._sketch(text)
        if len(row := self._sketched.beside(strip)) >= 2:
            start, end = np.median(extents(strip, [strip, *row]), axis=0)
            if start < (place := (text.centre - strip.middle) @ strip.axis) < end:
                strip = replace(strip, start=min(start, place - text.length / 2), end=max(end, place + text.length / 2))
        centre = text.centre + strip.axis * ((strip.centre - text.centre) @ strip.axis)
        whole = TextBox(centre, strip.axis, text.length, text.height)
        sides = self._edges.sides(whole, 0.95 * max(strip.length, text.height), _reach(text), 0.035)
        extent = self._edges.ends(sides, text)
        slender = min(1.0, extent.strip.length / extent.strip.width / 4) ** 0.5
        return _Book(extent, sides.clarity * slender * (1 - self._share_cut(extent.strip)), text)

    def _share_cut(self, strip: Strip) -> float:
        """Of the lettering in the strip, how much runs on over its sides: that is some other book's."""
        offsets = self._letters - strip.middle
        along, across = offsets @ strip.axis, offsets @ strip.across
        inside = np.ptp(np.clip(across, -strip.width / 2, strip.width / 2), axis=1)
        ink = inside * np.ptp(np.clip(along, strip.start, strip.end), axis=1)
        return float(ink @ (np.ptp(across, axis=1) - inside > 0.25 * strip.width) / max(ink.sum(), 1e-9))


def _runs_across(text: TextBox) -> bool:
    return text.elongation < 0.7


def _reach(text: TextBox) -> float:
    return text.height * (1.3 if _runs_across(text) else 2.1) + 0.05 * text.length


def _distance(strip: Strip, point: np.ndarray) -> float:
    offset = point - strip.centre
    return abs(offset @ strip.across) + 0.3 * abs(offset @ strip.axis)


def _levelled(extent: Extent, row: list[Strip]) -> Strip:
    """Books in a row share a shelf and are much of a height, which settles ends lost in shadow or reflection."""
    if len(row) < 2:
        return extent.strip
    others = extents(extent.strip, row)
    usual = np.median(others, axis=0)
    length = usual[1] - usual[0]
    slack = 2 * np.median(np.abs(others - usual), axis=0) + 0.04 * length
    places = []
    for stops, place, spread, outwards in zip((extent.starts, extent.ends), usual, slack, (-1, 1), strict=True):
        beyond = outwards * (stops.places - place)
        places.append(
            stops.best(0.07 * length * np.log1p((beyond / spread) ** 2) + np.maximum(beyond - 0.4 * length, 0))
        )
    return replace(extent.strip, start=places[0], end=places[1])


def _is_scrap(strip: Strip, row: Sequence[Strip]) -> bool:
    """A label or a panel of some book, far shorter than those around it."""
    return len(row) >= 2 and strip.length < _SCRAP_LENGTH * float(np.median([other.length for other in row]))


def _with_panels(strips: Sequence[Strip]) -> list[Strip]:
    """A small outline on a spine, or just off its end, is a label or a publisher's panel: part of that book."""
    whole: list[Strip] = []
    lengths: list[float] = []
    for part in sorted(strips, key=lambda strip: -strip.length * strip.width):
        for i, book in enumerate(whole):
            if abs((part.centre - book.centre) @ book.across) > book.width / 2:
                continue
            places = (part.quad - book.middle) @ book.axis
            start, end = min(book.start, places.min()), max(book.end, places.max())
            inside = book.holds(part.centre) and part.length * part.width < 0.5 * book.length * book.width
            if np.ptp(part.quad @ book.across) < 1.8 * book.width and end - start < min(
                1.3 * lengths[i], 1.03 * book.length + np.ptp(places)
            ):
                whole[i] = replace(book, start=start, end=end)
                break
            if inside:
                break
        else:
            whole.append(part)
            lengths.append(part.length)
    return whole


def _fill_gaps(edges: EdgeMap, rows: Rows) -> list[Strip]:
    """Books on which no text was found, between books on which some was."""
    found = []
    for strip in rows.strips:
        if len(row := rows.beside(strip)) < 2:
            continue
        usual = float(np.median([other.width for other in (strip, *row)]))
        for hand, gap in zip((-1, 1), gaps(strip, row), strict=True):
            for offset in np.arange(0.35 * usual, gap - 0.2 * usual, 0.5 * usual) if gap < 8 * usual else ():
                centre = strip.centre + hand * strip.across * (strip.width / 2 + offset)
                if edges.is_claimed(centre):
                    continue
                probe = TextBox(centre, strip.axis, 0.5 * strip.length, 0.5 * usual)
                sides = edges.sides(probe, 0.8 * strip.length, 2 * usual, 0.04)
                if sides.clarity < _UNLETTERED_CLARITY or sides.width < 0.65 * usual:
                    continue
                book = _levelled(edges.ends(sides, probe), [strip, *row])
                if 0.6 < book.length / strip.length < 1.4 and not edges.is_empty(book):
                    found.append(book)
                    edges.claim(book.quad)
    return found


def _outline(strip: Strip, row: Sequence[Strip]) -> Outline:
    """The edge nearest the text is where a rounded spine turns into shadow. The book goes on, up to its neighbour."""
    most = 0.3 * strip.width
    spaces = gaps(strip, row)
    left, right = (1.2 + (min(max(gap / 2, 0), most) if gap < 4 * most else most / 3) for gap in spaces)
    wider = replace(strip, middle=strip.middle + strip.across * (right - left) / 2, width=strip.width + left + right)
    slender = strip.length > 4 * strip.width
    in_row = slender and sum(other.length > 4 * other.width for other in row) >= 4 and min(spaces) < 2 * strip.width
    return Outline(wider.quad, in_row, slender and strip.clarity > 0.45)
