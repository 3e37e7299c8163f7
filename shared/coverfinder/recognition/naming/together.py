"""Several views of the same spines: their lines are pooled, and their verdicts weighted by certainty."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from coverfinder.index.title_index import TitleIndex
from coverfinder.photos.areas import overlap
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import project
from coverfinder.recognition.fusion import fuse
from coverfinder.recognition.naming.choosing import Naming, judge
from coverfinder.recognition.reading.lettering import Face, Line, best_of
from coverfinder.recognition.results import Candidate

Homographies = Callable[[int, int], np.ndarray | None]  # from the first view's pixels to the second's
NamingByView = dict[int, Naming]  # of one book, by view

_MIN_OVERLAP = 0.4


def combine(views: Sequence[Sequence[Naming]], titles: TitleIndex, homography: Homographies) -> list[NamingByView]:
    """The books of all views. A book's namings keep their own outlines, and share their text and candidates."""
    combined = []
    for namings in _associate(views, homography):
        if len(namings) > 1:
            pooled = judge(_pool(namings, homography), titles)
            candidates = _fused([*namings.values(), pooled])
            namings = {
                view: Naming(replace(pooled.face, quad=own.face.quad), pooled.tokens, candidates)
                for view, own in namings.items()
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
        lines = best_of(
            lines, [Line(TextBox.from_quad(q), line.words) for q, line in zip(quads, face.lines, strict=True)]
        )
    return Face.of(quad, lines)


def _fused(verdicts: Sequence[Naming]) -> list[Candidate]:
    """The last verdict is that of the pooled lines.

    A view that read only part of them has no right to say "none of these": that share of its doubt is spread evenly,
    which raises its entropy and so lowers its weight. Nor can it name a book that the pooled lines speak against.
    """
    books = {candidate.book.work_id: candidate.book for verdict in verdicts for candidate in verdict.candidates}
    rows = []
    for verdict in verdicts:
        scores = {candidate.book.work_id: candidate.score for candidate in verdict.candidates}
        doubt = max(1 - sum(scores.values()), 0.0)
        standing = min(verdict.face.legible_letters / max(verdicts[-1].face.legible_letters, 1), 1) ** 4
        row = np.array([*(scores.get(work, 0.0) for work in books), doubt * standing])
        rows.append(row + doubt * (1 - standing) / len(row))
    fused = [Candidate(book, float(p)) for book, p in zip(books.values(), fuse(np.array(rows))[:-1], strict=True)]
    plausible = {candidate.book.work_id for candidate in verdicts[-1].candidates if candidate.score > 0.25}
    fused = [c if c.book.work_id in plausible else Candidate(c.book, min(c.score, 0.5)) for c in fused]
    return sorted(fused, key=lambda candidate: -candidate.score)
