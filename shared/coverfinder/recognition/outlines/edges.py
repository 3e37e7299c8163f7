"""Following the two long edges of a book outwards from a line of its lettering."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coverfinder.photos.boxes import TextBox, quarter_turn
from coverfinder.photos.geometry import rectangle

_ROW_PX = 4  # pixels along a book that are averaged into one row: a straight edge survives it, and texture does not
_MAX_HALF_WIDTH_PX = 64  # wider neighbourhoods are sampled more coarsely
_MAX_DRIFTS = 10  # leans tried to either hand
_RIM = 5  # columns sampled beyond a side
_COLOUR_GAIN = 1.5  # against lightness
_FAINT_STEP = 5.0  # a step in Lab that makes half an edge
_TEXTURE_WEIGHT = 4.0  # how far change along the book counts against an edge
_EDGE_CLARITY = 0.42  # at which a line is as likely as not to be a book's side
_CLARITY_SOFTNESS = 0.05
_PATIENCE = 0.4  # in widths of a spine: the evidence against it that is taken for a shelf or open space
_USUAL_WIDTH = 1.5  # of a spine, in heights of its line of text
_OUTSIDE, _FREE, _FRINGE, _LETTERS, _CLAIMED = range(5)


@dataclass(frozen=True, eq=False)
class Strip:
    """The space between two nearly parallel lines. Places along it are pixels from `middle`, towards `axis`."""

    middle: np.ndarray
    axis: np.ndarray
    width: float
    taper: float  # the width gained for each pixel along
    start: float
    end: float
    clarity: float  # of the fainter side, from 0 to 1, less for an edge that runs between them

    @property
    def length(self) -> float:
        return self.end - self.start

    @cached_property
    def across(self) -> np.ndarray:
        return -quarter_turn(self.axis)

    @cached_property
    def centre(self) -> np.ndarray:
        return self.middle + self.axis * (self.start + self.end) / 2

    @property
    def quad(self) -> np.ndarray:
        places = np.array([[self.start], [self.start], [self.end], [self.end]])
        offsets = np.array([[-0.5], [0.5], [0.5], [-0.5]]) * (self.width + self.taper * places)
        return self.middle + places * self.axis + offsets * self.across

    def holds(self, point: np.ndarray) -> bool:
        offset = point - self.centre
        return bool(abs(offset @ self.across) < self.width / 2 and abs(offset @ self.axis) < self.length / 2)


@dataclass(frozen=True, eq=False)
class Stops:
    """The places where one end of a strip may be, and how well each suits, in pixels of clear edge."""

    places: np.ndarray
    scores: np.ndarray

    def best(self, costs: np.ndarray | float = 0.0) -> float:
        return float(self.places[(self.scores - costs).argmax()])


class Extent(NamedTuple):
    """A strip with its likeliest ends, and the others that it could have."""

    strip: Strip
    starts: Stops
    ends: Stops


class EdgeMap:
    """A photo's colours, with marks for where its lettering is and what has been claimed for a book."""

    def __init__(self, pixels: np.ndarray, boxes: list[TextBox]) -> None:
        gain = _COLOUR_GAIN
        stronger_colour = np.array([[1, 0, 0, 0], [0, gain, 0, 128 * (1 - gain)], [0, 0, gain, 128 * (1 - gain)]])
        self._lab = cv2.transform(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab), stronger_colour)
        self._marks: np.ndarray = np.full(pixels.shape[:2], _FREE, np.uint8)
        for box in boxes:
            self._mark(box.grown(-0.05 * box.height).quad, _FRINGE)
        for box in boxes:
            self._mark(box.grown(-0.3 * box.height).quad, _LETTERS)

    def claim(self, quad: np.ndarray) -> None:
        self._mark(quad, _CLAIMED)

    def is_claimed(self, point: np.ndarray) -> bool:
        height, width = self._marks.shape
        x, y = min(max(int(point[0]), 0), width - 1), min(max(int(point[1]), 0), height - 1)
        return bool(self._marks[y, x] == _CLAIMED)

    def claimed_share(self, quad: np.ndarray) -> float:
        return float((self._sample(quad, 8, 8)[1] == _CLAIMED).mean())

    def is_empty(self, strip: Strip) -> bool:
        """Whether it is the gap that a book has left: the same inside as just beyond an end, with nothing printed."""
        longer = replace(
            strip,
            width=0.5 * strip.width,
            taper=0.0,
            start=strip.start - 0.1 * strip.length,
            end=strip.end + 0.1 * strip.length,
        )
        colours = self._sample(longer.quad, 4, 12)[0].mean(axis=1)
        steps = np.linalg.norm(colours[2:] - colours[:-2], axis=1)
        return bool(min(steps[:12].max(), steps[-12:].max()) < 12 and steps[12:-12].max() < 12)

    def sides(self, text: TextBox, span: float, reach: float, max_slope: float) -> Strip:
        """The nearest straight edges on either hand of the text, judged over `span` and up to `reach` away."""
        step = max(1.0, reach / _MAX_HALF_WIDTH_PX)
        half, rows = int(reach / step) + 2, min(max(int(span / step / _ROW_PX), 6), 48)
        window = Strip(text.centre, text.along, 2 * half * step, 0.0, -span / 2, span / 2, 0.0)
        lab, marks = self._sample(window.quad, 2 * half, rows)
        profile, drift = _line_profile(lab, marks, max(max_slope * span / step / 2, 1))
        barred = (marks[rows // 2] == _OUTSIDE) | (marks[rows // 2] == _CLAIMED)
        height = text.height / step
        nearest = min(int(0.35 * height), half - 2)
        left, left_odds, left_clarity = _first_edges(profile[half - 1 :: -1], barred[half - 1 :: -1], nearest)
        right, right_odds, right_clarity = _first_edges(profile[half:], barred[half:], nearest)
        widths = left[:, None] + right + 1
        lopsided = np.abs(left[:, None] - right) / widths
        odds = left_odds[:, None] + right_odds - 4 * lopsided - np.log(widths / height / _USUAL_WIDTH) ** 2
        i, j = np.unravel_index(odds.argmax(), odds.shape)
        a, b = half - 1 - left[i], half + right[j]
        lean, spread = (drift[a] + drift[b]) / 2, drift[b] - drift[a]
        if abs(spread) > 0.23 * (b - a):  # they converge too fast to be one book's: trust the clearer
            lean, spread = drift[a if profile[a] > profile[b] else b], 0.0
        axis = text.along * span / 2 + window.across * lean * step
        middle = text.centre + window.across * step * ((a + b + 1) / 2 - half)
        rim = max(3, (b - a) // 5)
        within = profile[a + rim : b - rim + 1].max(initial=0.0)
        clarity = float(min(left_clarity[i], right_clarity[j]) - max(within - 0.35, 0.0))
        return Strip(
            middle, axis / np.hypot(*axis), (b - a) * step, 2 * spread * step / span, -span / 2, span / 2, clarity
        )

    def ends(self, strip: Strip, text: TextBox) -> Extent:
        """The strip, lengthened or shortened to where its sides fade and its colour changes."""
        reach = max(45 * strip.width, 2 * text.length)
        corners = (rectangle(self._marks.shape[1], self._marks.shape[0]) - strip.middle) @ strip.axis
        first, last = max(-reach, corners.min()), min(reach, corners.max())
        most = 0.3 * strip.width / max(-first, last)
        strip = replace(strip, taper=min(max(strip.taper, -most), most), start=first, end=last)
        inner = min(max(int(strip.width), 6), 24)
        rows = max(int(strip.length / max(_ROW_PX, strip.width / 10)), 4)
        row_px, widening = strip.length / rows, 1 + 2 * _RIM / inner
        window = replace(strip, width=strip.width * widening, taper=strip.taper * widening)
        lab, marks = self._sample(window.quad, inner + 2 * _RIM, rows)
        centre, half = (
            (text.centre - strip.middle) @ strip.axis,
            (text.length - 0.3 * min(text.height, text.length)) / 2,
        )
        top, bottom = (min(max(int((place - first) / row_px), 0), rows - 1) for place in (centre - half, centre + half))
        going_on, stopping = _along_profiles(lab, marks, slice(max(top - 2, 0), bottom + 3))
        going_on *= row_px
        stopping *= max(strip.width / 2, text.length / 16)
        patience = _PATIENCE * max(strip.width, text.length / 12)
        places = first + row_px * (np.arange(rows) + 0.5)
        starts = Stops(places[top::-1] - row_px / 2, _walk(going_on[top::-1], patience) + stopping[top::-1])
        ends = Stops(places[bottom:] + row_px / 2, _walk(going_on[bottom:], patience) + stopping[bottom:])
        return Extent(replace(strip, start=starts.best(), end=ends.best()), starts, ends)

    def _sample(self, quad: np.ndarray, columns: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """The quad's colours, `_ROW_PX` to a row, and its marks, one to a row."""
        size = (columns, rows * _ROW_PX)
        fine = cv2.getPerspectiveTransform(rectangle(*size) - 0.5, quad.astype(np.float32) - 0.5)
        coarse = fine @ np.array([[1, 0, 0], [0, _ROW_PX, (_ROW_PX - 1) / 2], [0, 0, 1]])
        smooth, exact = (flag | cv2.WARP_INVERSE_MAP for flag in (cv2.INTER_LINEAR, cv2.INTER_NEAREST))
        lab = cv2.warpPerspective(self._lab, fine, size, flags=smooth, borderMode=cv2.BORDER_REPLICATE)
        return lab, cv2.warpPerspective(self._marks, coarse, (columns, rows), flags=exact)

    def _mark(self, quad: np.ndarray, mark: int) -> None:
        cv2.fillConvexPoly(self._marks, np.rint(quad - 0.5).astype(np.int32), mark)


def _edge_strength(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row and column, from 0 to 1: how surely an edge runs down there, rather than lettering or a picture.

    Also whether it gets lighter (up to 1) or darker (down to -1) to the right.
    """
    size = (lab.shape[1], lab.shape[0] // _ROW_PX)
    pixels = lab.astype(np.float32)
    across = cv2.Sobel(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), -1, 1, 0, ksize=1)
    along = cv2.resize(np.abs(cv2.Sobel(pixels, -1, 0, 1, ksize=1)), size, interpolation=cv2.INTER_AREA)
    total = np.ones((1, 3), np.float32)
    step, texture = cv2.transform(np.abs(across), total), cv2.transform(along, total)
    lightening = across[..., 0] / (np.abs(across[..., 0]) + _FAINT_STEP + 0.3 * texture)
    return step / (step + _FAINT_STEP + _TEXTURE_WEIGHT * texture), lightening


def _line_profile(lab: np.ndarray, marks: np.ndarray, max_drift: float) -> tuple[np.ndarray, np.ndarray]:
    """For each column: how clear its best straight edge is, and how far that drifts from the middle row to the last."""
    strength, lightening = _edge_strength(lab)
    strength[marks == _LETTERS] = -0.8
    lightening[marks == _LETTERS] = 0
    seen = np.flatnonzero((marks != _OUTSIDE).any(axis=1) | (np.arange(len(marks)) == len(marks) // 2))
    leans = np.linspace(-1, 1, 2 * min(int(max_drift) + 1, _MAX_DRIFTS) + 1)
    shifts = np.rint(np.outer(leans * max_drift, seen * 2 / (len(marks) - 1) - 1)).astype(int)
    pad, columns = int(max_drift) + 1, marks.shape[1]
    padded = np.zeros((3, len(marks), columns + 2 * pad), np.float32)
    padded[2] = 1
    weights = np.where(marks == _FRINGE, 0.3, 1)  # the feet of the letters make a line too
    padded[:, :, pad:-pad] = strength * weights, lightening * weights, weights
    sums = sliding_window_view(padded, columns, axis=2)[:, seen, shifts + pad].sum(axis=2)
    clear, steady = sums[:2] / sums[2]
    lines = 0.7 * clear + 0.3 * np.abs(steady) - 0.03 * np.abs(leans)[:, None]
    return lines.max(axis=0), max_drift * leans[lines.argmax(axis=0)]


def _first_edges(profile: np.ndarray, barred: np.ndarray, nearest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Peaks of a profile that leads away from the text, the log-probability that each is the first true edge, and
    their heights. Another book, or the photo's border, is an edge that cannot be passed."""
    if barred[nearest:].any():
        limit = nearest + int(barred[nearest:].argmax())
        profile = np.append(profile[:limit], max(profile[max(limit - 1, 0) : limit + 1].max(), 0.5))
    padded = np.concatenate([[-1], profile[nearest:], [-1]])
    peaks = nearest + np.flatnonzero((padded[1:-1] >= padded[:-2]) & (padded[1:-1] > padded[2:]))
    odds = (profile[peaks] - _EDGE_CLARITY) / _CLARITY_SOFTNESS
    return peaks, odds - np.cumsum(np.logaddexp(0, odds)), profile[peaks]


def _walk(gains: np.ndarray, patience: float) -> np.ndarray:
    """Running totals. Once they have fallen that far from their peak, what follows is another book and adds nothing."""
    totals = np.cumsum(gains)
    given_up = np.maximum.accumulate(np.maximum.accumulate(totals) - totals > patience)
    return np.cumsum(np.where(given_up, np.minimum(gains, -0.1 * np.abs(gains)), gains))


def _along_profiles(lab: np.ndarray, marks: np.ndarray, lettered_rows: slice) -> tuple[np.ndarray, np.ndarray]:
    """For each row of a strip: the evidence that the book goes on through it, and that it stops there."""
    strength = _edge_strength(lab)[0]
    left, right = strength[:, _RIM - 3 : _RIM + 2].max(axis=1), strength[:, -_RIM - 2 : -_RIM + 3].max(axis=1)
    sides = 0.8 * np.minimum(left, right) + 0.2 * np.maximum(left, right)  # one side alone may be a taller neighbour's
    body = slice(_RIM + 1, -_RIM - 1)
    inside = np.sort(lab[1::_ROW_PX, body], axis=1)
    colours = inside[:, inside.shape[1] // 2].astype(np.float32)
    lettered_colours = np.sort(colours[lettered_rows], axis=0)
    own = lettered_colours[len(lettered_colours) // 2]
    alike = np.exp(-((colours - own) ** 2).sum(axis=1) / (2 * 14**2))
    lettered = (marks[:, body] == _LETTERS).any(axis=1)
    crossed = (marks[:, _RIM - 1] == _LETTERS) | (marks[:, -_RIM] == _LETTERS)
    going_on = sides - _EDGE_CLARITY + 0.3 * alike + lettered * np.where(crossed, -1.0, 0.4)
    going_on -= 0.3 * np.clip(1 - colours[:, 0] / 60, 0, 1) * ~lettered  # the shadow above the books
    going_on[going_on < 0] *= 1.7
    going_on[((marks[:, body] == _OUTSIDE) | (marks[:, body] == _CLAIMED)).mean(axis=1) > 0.6] = -2
    padded = np.concatenate([colours[:1], colours, colours[-1:]])
    change = np.linalg.norm(padded[2:] - padded[:-2], axis=1)
    return going_on, change / (change + 14)
