"""Where an edge was missed or imagined, the names that result decide how the faces are cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from coverfinder.photos.areas import area, share_inside, shared_area
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import side_lengths
from coverfinder.recognition.naming.sources import ListingSource, Record
from coverfinder.recognition.naming.weighing import Weighed, by_itself, fitted
from coverfinder.recognition.reading.lettering import Face, Line, main_direction
from coverfinder.recognition.results import SURE

_ALL_BUT = 0.8  # of a face's lettering: what is left is no second book
_PROBABLE = 0.6
_LIKELY = 0.3  # by itself; its neighbours may then make it a name


@dataclass(frozen=True, eq=False)
class Piece(Generic[Record]):
    face: Face
    candidates: list[Weighed[Record]]  # by itself

    @classmethod
    def of(cls, face: Face, source: ListingSource[Record]) -> "Piece[Record]":
        return cls(face, by_itself(fitted(face, source)))

    @property
    def probability(self) -> float:
        return self.candidates[0].probability if self.candidates else 0.0


def recut(faces: Sequence[Face], source: ListingSource[Record]) -> list[Piece[Record]]:
    kept: list[Piece[Record]] = []
    pieces = [part for face in faces for part in _split(Piece.of(face, source), source)]
    for piece in sorted(pieces, key=lambda piece: -area(piece.face.quad)):
        for i, other in enumerate(kept):
            if both := _as_one(other, piece, source):
                kept[i] = both
                break
        else:
            kept.append(piece)
    return kept


def one_book(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether two outlines with the same name are parts of one book. Copies are alike, and stand side by side."""
    if max(share_inside(a, b), share_inside(b, a)) > 0.5:
        return True
    small, large = sorted((area(a), area(b)))
    return small < 0.4 * large and _touch(a, b)


def _split(whole: Piece[Record], source: ListingSource[Record]) -> list[Piece[Record]]:
    """Two books, if each side of some clear lane down the spine names one."""
    face = whole.face
    long_words = [word for word in face.text.lower().split() if len(word) > 3]
    repeats = len(set(long_words)) <= 0.7 * len(long_words)
    whole_titles = sum(one.fit.features.title_share > 0.8 for one in whole.candidates)
    if face.kind != "spine" or whole_titles < 2 - repeats:
        return [whole]
    if whole.candidates[0].fit.features.explained > _ALL_BUT and not repeats:
        return [whole]
    across = -quarter_turn(axis_of(face.quad))
    lengthwise = [line.box.ink().quad for line in face.lines if abs(line.box.along @ across) < 0.5]
    lanes = sorted((min(quad @ across), max(quad @ across)) for quad in lengthwise)
    for cut in range(1, len(lanes)):
        start, end = max(lane[1] for lane in lanes[:cut]), lanes[cut][0]
        if start >= end:
            continue
        before = [line for line in face.lines if line.box.centre @ across < (start + end) / 2]
        after = [line for line in face.lines if line not in before]
        a, b, c, d = face.quad
        share = ((start + end) / 2 - (a + d) @ across / 2) / side_lengths(face.quad)[0]
        top, bottom = a + share * (b - a), d + share * (c - d)
        left = Piece.of(_part(face, np.array([a, top, bottom, d]), before), source)
        if left.probability > _PROBABLE:
            right = Piece.of(_part(face, np.array([top, b, c, bottom]), after), source)
            if right.probability > _PROBABLE:
                return [left, right]
    return [whole]


def _part(face: Face, quad: np.ndarray, lines: Sequence[Line]) -> Face:
    part = Face.of(quad, lines)
    has_label = face.label and share_inside(face.label[0].box.quad, quad) > 0.5
    return replace(part, label=face.label, call_number=face.call_number) if has_label else part


def _as_one(large: Piece[Record], small: Piece[Record], source: ListingSource[Record]) -> Piece[Record] | None:
    """One book, if two faces that touch show the same one from two sides, or each a part of its lettering."""
    if not (large.candidates and small.face.lines) and not (small.candidates and large.face.lines):
        return None
    if large.face.call_number and small.face.call_number:
        return None
    likeliest = max(large, small, key=lambda piece: piece.probability).candidates[0]
    least = min(large.probability, small.probability)
    same = least > 0 and large.candidates[0].listing.title == small.candidates[0].listing.title
    if not (same or (least < _LIKELY and likeliest.probability > 0.001)) or not _touch(
        large.face.quad, small.face.quad
    ):
        return None
    if same and least > _LIKELY and _two_sides(large.face, small.face):
        return replace(large, candidates=max(large, small, key=lambda piece: piece.probability).candidates)
    if same and _read_twice(large.candidates[0], small.candidates[0]):
        return None
    if not same and likeliest.probability > SURE:
        return None
    quad = TextBox.around(np.concatenate([large.face.quad, small.face.quad])).quad
    if area(quad) > 1.5 * (area(large.face.quad) + area(small.face.quad)):
        return None
    labelled = large.face if large.face.label else small.face
    face = Face.of(quad, large.face.lines + small.face.lines)
    both = Piece.of(replace(face, label=labelled.label, call_number=labelled.call_number), source)
    if both.probability < SURE:
        return None
    return both if both.candidates[0].fit.features.title_share > likeliest.fit.features.title_share + 0.1 else None


def _read_twice(a: Weighed[Record], b: Weighed[Record]) -> bool:
    """Whether the same words of the title stand on both, as on two copies."""
    return any(min(pair) > 0.5 for pair in zip(a.fit.title_found, b.fit.title_found, strict=False))


def _two_sides(a: Face, b: Face) -> bool:
    """Copies that touch are lettered the same way; a book's spine and its cover are not."""
    crosswise = abs(main_direction(a.lines) @ main_direction(b.lines)) < 0.8
    return one_book(a.quad, b.quad) or crosswise or a.kind != b.kind


def _touch(a: np.ndarray, b: np.ndarray) -> bool:
    if np.abs(a[0] - b[0]).max() > np.ptp(a, axis=0).max() + 2 * np.ptp(b, axis=0).max():
        return False
    margin = 0.2 * min(*side_lengths(a), *side_lengths(b))
    return shared_area(TextBox.around(a).grown(margin).quad, b) > 0
