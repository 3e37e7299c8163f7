"""What was read on a book, and the order in which a person would read it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from coverfinder.books.titles import fold
from coverfinder.photos.areas import share_inside
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import side_lengths
from coverfinder.recognition.results import Evidence

_MAX_COVER_ELONGATION = 2.2


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    certainty: float
    gap: float  # the space before it, in letter widths; 0 at the start of a line


@dataclass(frozen=True, eq=False)
class Line:
    box: TextBox  # runs the way it was read
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def legible_letters(self) -> float:
        """Counted in UTF-8, where a Chinese character is worth three."""
        return sum(len(word.text.encode()) * word.certainty**4 for word in self.words)

    @property
    def is_clear(self) -> bool:
        return self.legible_letters > max(2.5, 0.8 * sum(len(word.text.encode()) for word in self.words))


@dataclass(frozen=True, eq=False)
class Face:
    """The side of one book that the camera sees: a spine or a cover. In pixels of the full-size photo."""

    quad: np.ndarray  # (4, 2) clockwise from the book's own top-left
    lines: tuple[Line, ...]  # in reading order

    @classmethod
    def of(cls, quad: np.ndarray, lines: Sequence[Line]) -> "Face":
        """From a clockwise quad that starts anywhere, and lines in any order."""
        return cls(_from_own_top(quad, lines), _in_reading_order(lines))

    @property
    def legible_letters(self) -> float:
        return sum(line.legible_letters for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def kind(self) -> Evidence:
        short, long = sorted(side_lengths(self.quad))
        return "spine" if long > _MAX_COVER_ELONGATION * short else "cover"


def best_of(lines: Sequence[Line], again: Sequence[Line]) -> list[Line]:
    """From two readings of one face, the more legible version of each line."""
    kept = list(lines)
    for line in again:
        rivals = [held for held in kept if held in lines and _same_line(held, line)]
        if line.legible_letters > sum(rival.legible_letters for rival in rivals):
            kept = [held for held in kept if held not in rivals] + [line]
    return kept


def _same_line(a: Line, b: Line) -> bool:
    first, second = a.box.ink().quad, b.box.ink().quad
    shared = max(share_inside(first, second), share_inside(second, first))
    return shared > 0.4 or (len(a.text) > 4 and fuzz.ratio(fold(a.text), fold(b.text)) > 80)


def main_direction(lines: Sequence[Line]) -> np.ndarray:
    """The way that most of the lettering runs."""
    directions = np.array([line.box.along for line in lines])
    ink = np.array([line.box.length * line.box.height for line in lines])
    return directions[((directions @ directions.T > 0.9) @ ink + ink * 1e-3).argmax()]


def _from_own_top(quad: np.ndarray, lines: Sequence[Line]) -> np.ndarray:
    """Start a cover at the top-left of its lettering, and a spine at its upper end or, lying down, its left one."""
    turns = [np.roll(quad, -turn, axis=0) for turn in range(4)]
    if lines and Face(quad, ()).kind == "cover":
        down = quarter_turn(main_direction(lines))
    else:
        turns = [turn for turn in turns if np.subtract(*side_lengths(turn)) <= 0]
        down = np.array([0.5, 1.0])
    return max(turns, key=lambda turn: axis_of(turn) @ down)


def _in_reading_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    """Cut the lines in two at their widest gap, again and again (the XY-cut of Nagy and Seth, 1984)."""
    ordered: list[Line] = []
    pending = [list(lines)]
    while pending:
        group = pending.pop()
        if len(group) <= 1:
            ordered += group
            continue
        along = main_direction(group)
        columns, rows = _widest_gap(group, along), _widest_gap(group, quarter_turn(along))
        _, before, after = columns if columns[0] > rows[0] else rows
        pending += [after, before]
    return tuple(ordered)


def _widest_gap(lines: list[Line], direction: np.ndarray) -> tuple[float, list[Line], list[Line]]:
    places = np.array([line.box.ink().quad @ direction for line in lines])
    order = np.argsort(places.mean(axis=1))
    starts, ends = places.min(axis=1)[order], places.max(axis=1)[order]
    gaps = np.minimum.accumulate(starts[::-1])[::-1][1:] - np.maximum.accumulate(ends)[:-1]
    cut = int(gaps.argmax()) + 1
    return float(gaps.max()), [lines[i] for i in order[:cut]], [lines[i] for i in order[cut:]]
