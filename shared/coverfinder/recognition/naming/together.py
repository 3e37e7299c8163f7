"""Several views of the same spines: their lines are pooled, and named again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from coverfinder.books.records import Book
from coverfinder.index.title_index import TitleIndex
from coverfinder.photos.areas import overlap
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import project
from coverfinder.recognition.naming.choosing import Naming
from coverfinder.recognition.naming.recutting import Piece
from coverfinder.recognition.naming.sources import CatalogueSource
from coverfinder.recognition.naming.weighing import Weighed, among_neighbours
from coverfinder.recognition.reading.lettering import Face, best_of
from coverfinder.recognition.results import Candidate

Homographies = Callable[[int, int], np.ndarray | None]  # from the first view's pixels to the second's
NamingByView = dict[int, Naming]  # of one book, by view

_MIN_OVERLAP = 0.4
_PLAUSIBLE = 0.25


def combine(views: Sequence[Sequence[Naming]], titles: TitleIndex, homography: Homographies) -> list[NamingByView]:
    """The books of all views. A book's namings keep their own outlines, and share their text and candidates."""
    books = _associate(views, homography)
    pooled = [Piece.of(_pool(namings, homography), CatalogueSource(titles)) for namings in books]
    weighed = among_neighbours([piece.face for piece in pooled], [piece.candidates for piece in pooled])
    combined = []
    for namings, piece, found in zip(books, pooled, weighed, strict=True):
        if len(namings) > 1:
            candidates = _fused(list(namings.values()), piece.face, found)
            namings = {
                view: Naming(replace(piece.face, quad=own.face.quad), candidates) for view, own in namings.items()
            }
        combined.append(namings)
    return combined


def _associate(views: Sequence[Sequence[Naming]], homography: Homographies) -> list[NamingByView]:
    """Best overlaps first, never two faces of one view, and never two that are surely different books."""
    links = []
    for i, j in combinations(range(len(views)), 2):
        if (j_from_i := homography(i, j)) is not None:
            for a in views[i]:
                there = project(j_from_i, a.face.quad)
                links += [(share, a, b) for b in views[j] if (share := overlap(there, b.face.quad)) > _MIN_OVERLAP]
    books = {verdict: {view: verdict} for view, verdicts in enumerate(views) for verdict in verdicts}
    for _, a, b in sorted(links, key=lambda link: -link[0]):
        both = books[a] | books[b]
        works = {verdict.book.work_id for verdict in both.values() if verdict.book and verdict.probability > 0.99}
        if len(both) == len(books[a]) + len(books[b]) and len(works) < 2:
            books.update(dict.fromkeys(both.values(), both))
    return list({id(namings): namings for namings in books.values()}.values())


def _pool(namings: NamingByView, homography: Homographies) -> Face:
    """In the most legible view's frame, the best reading that any view has of each line."""
    best, *others = sorted(namings, key=lambda view: -namings[view].face.legible_letters)
    quad, lines = namings[best].face.quad, list(namings[best].face.lines)
    across = quarter_turn(axis_of(quad))
    for view in others:
        if (best_from_view := homography(view, best)) is None:
            continue
        face = namings[view].face
        parallax = across * ((quad - project(best_from_view, face.quad)).mean(axis=0) @ across)
        quads = [project(best_from_view, line.box.quad) + parallax for line in face.lines]
        moved = [replace(line, box=TextBox.from_quad(there)) for there, line in zip(quads, face.lines, strict=True)]
        lines = best_of(lines, moved)
    labelled = max((one.face for one in namings.values()), key=lambda face: len(face.call_number or ""))
    return replace(Face.of(quad, lines), label=labelled.label, call_number=labelled.call_number)


def _fused(views: Sequence[Naming], pooled: Face, weighed: Sequence[Weighed[Book]]) -> list[Candidate]:
    """The verdict that is surest of a book stands, so that more views never lose a name by reading worse.

    Only what the others add can take a view's name away: another author or volume, or a title that runs on.
    """
    refuted = {
        one.listing.work
        for one in weighed
        if one.probability < _PLAUSIBLE and (one.fit.contradicts or one.fit.features.title_share > 0.7)
    }
    upheld = [
        view
        for view in views
        if view.book and not (view.book.work_id in refuted and pooled.legible_letters > view.face.legible_letters)
    ]
    return max([Naming.of(pooled, weighed), *upheld], key=lambda naming: naming.probability).candidates
