"""Reading the lines on a book. Each is read once, quickly and the likeliest way up; only a doubtful one costs more."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coverfinder.base.threads import in_threads
from coverfinder.photos.areas import overlap, share_inside
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import side_lengths
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.reading.detection import SQUARISH, cropped, find_lines, with_spaced_letters_joined
from coverfinder.recognition.reading.lettering import Face, Line, Word, best_of, from_top
from coverfinder.recognition.reading.letters import Letters
from coverfinder.recognition.reading.networks import LINE_HEIGHT_PX, Networks
from coverfinder.recognition.reading.stacked import side_by_side

# A line is given to the reader this high, and this wide for each of its own heights. It reads one letter to 8 px.
_QUICK, _CAREFUL = (32, 40), (LINE_HEIGHT_PX, 54)
_SPINE_SEARCH_PX, _CLOSER_SEARCH_PX, _COVER_SEARCH_PX = 576, 900, 512  # the book's length when lines are looked for
_CERTAIN = 0.93  # a line read upside down stays under this
_LEGIBLE = 0.6
_MIN_HEIGHT_PX = 8
_MAX_LINE_PX = 2400
_LINES_A_PHOTO = 2000  # a wall of books has about a thousand
_LINES_A_BOOK = 40
_TEACHERS = 4
_DOWN, _RIGHT = np.array([0.0, 1.0]), np.array([1.0, 0.0])


class FaceReader:
    """Reads the books of one photo, and learns from them which way the next are likely to run."""

    def __init__(self, networks: Networks, pyramid: Pyramid) -> None:
        self._networks, self._pyramid = networks, pyramid
        self._habit = _DOWN + 2 * _RIGHT

    def read_all(self, quads: Sequence[np.ndarray]) -> list[Face]:
        """In batches that teach the habit and share the threads, so the result never depends on their number."""
        most_lines = min(_LINES_A_BOOK, _LINES_A_PHOTO // max(len(quads), 1) + 1)
        faces: list[Face] = []
        while batch := quads[len(faces) : 2 * len(faces) + _TEACHERS]:
            read = list(in_threads(lambda quad: self._read(quad, most_lines), batch, threads=self._networks.threads))
            for quad, lines in zip(batch, read, strict=True):
                if lines and lines[0].box.elongation > 3 and lines[0].is_clear:
                    self._habit = 0.8 * self._habit + lines[0].box.along
                faces.append(Face.of(quad, lines))
        return faces

    def read_closely(self, parts: Sequence[np.ndarray], length_px: float) -> list[list[Line]]:
        """The small print in upright parts of spines, which are searched at that length."""
        return list(in_threads(lambda part: self._small_print(part, length_px), parts, threads=self._networks.threads))

    def _small_print(self, part: np.ndarray, length_px: float) -> list[Line]:
        width, length = side_lengths(part)
        boxes = find_lines(self._networks, self._pyramid, part, length_px * width / length)
        level = -quarter_turn(axis_of(part))
        across = [box.running(level) for box in boxes if box.elongation < SQUARISH or abs(box.along @ level) > 0.9]
        lines = [_line_of(box, self._letters(box, _CAREFUL)) for box in across if box.elongation > 0.9]
        along = [box for box in boxes if box.elongation > 3 and abs(box.along @ level) < 0.5]
        return [line for line in lines if line] + self._lines(along, axis_of(part), [])

    def _read(self, quad: np.ndarray, most_lines: int) -> list[Line]:
        quad = from_top(quad)
        axis = axis_of(quad)
        width, length = side_lengths(quad)
        if Face(quad, ()).kind == "cover":
            boxes = find_lines(self._networks, self._pyramid, quad, _COVER_SEARCH_PX * width / length)
            return self._lines(sorted(boxes, key=lambda box: -box.height)[:most_lines], axis, [])
        boxes = self._spine_boxes(quad, _SPINE_SEARCH_PX)[:most_lines]
        lines = self._lines(boxes, axis, [])
        if width >= 2 * _MIN_HEIGHT_PX and _is_poor(lines, boxes):
            done = [line.box.grown(0.2 * line.box.height) for line in lines if line.is_clear]
            again = [box for box in self._spine_boxes(quad, _CLOSER_SEARCH_PX) if not _is_among(box, boxes, done)]
            lines = best_of(lines, self._lines(again[:most_lines], axis, lines))
            if length > 5 * width and _is_poor(lines, boxes):
                lines = best_of(lines, self._whole_spine(TextBox(quad.mean(axis=0), axis, length, width), lines))
        return lines

    def _spine_boxes(self, quad: np.ndarray, length_px: float) -> list[TextBox]:
        boxes = find_lines(self._networks, self._pyramid, np.roll(quad, -1, axis=0), length_px)
        return with_spaced_letters_joined(boxes, axis_of(quad))

    def _lines(self, boxes: Sequence[TextBox], axis: np.ndarray, known: Sequence[Line]) -> list[Line]:
        """Longest first, since a long line shows best which way the others run."""
        tallest = max((box.height for box in boxes if box.elongation > 2), default=0.0)
        lines: list[Line] = []
        for box in sorted(boxes, key=lambda box: -box.length):
            prominent = box.height > 0.55 * tallest
            if box.height >= _MIN_HEIGHT_PX and (line := self._line(box, axis, [*known, *lines], prominent)):
                lines.append(line)
        return lines

    def _line(self, box: TextBox, axis: np.ndarray, lines: Sequence[Line], prominent: bool) -> Line | None:
        way, other_way = self._ways(box, axis, lines)
        letters = self._letters(way, _QUICK)
        sure = [line for line in lines if line.is_clear and line.legible_letters > 5]
        known = any(line.box.along @ way.along > 0.9 for line in sure)
        upright = way.along @ _RIGHT > 0.9 and any(abs(line.box.along @ _DOWN) > 0.9 for line in sure)
        settled = box.elongation >= SQUARISH and (known or upright) and (letters.certainty > _LEGIBLE or not prominent)
        if not (_is_sure(letters, way) or settled):
            turned = self._letters(other_way, _QUICK)
            if _merit(turned) > _merit(letters):
                way, letters = other_way, turned
        if prominent and box.elongation > 2 and not _is_sure(letters, way):
            if stacked := self._stacked(way):
                way, letters = max((way, letters), stacked, key=lambda reading: _merit(reading[1]))
            if letters.certainty > _LEGIBLE and not _is_sure(letters, way):
                letters = max(letters, self._letters(way, _CAREFUL), key=_merit)
        return _line_of(way, letters)

    def _ways(self, box: TextBox, axis: np.ndarray, lines: Sequence[Line]) -> tuple[TextBox, TextBox]:
        """The two likeliest directions for the box, by the book's other lines and the photo's other books."""
        habit = self._habit / np.hypot(*self._habit) + sum(line.box.along * line.legible_letters / 4 for line in lines)
        if box.elongation >= SQUARISH:
            return (box, box.reversed()) if box.along @ habit >= 0 else (box.reversed(), box)
        level = max((axis, -axis, quarter_turn(axis), -quarter_turn(axis)), key=lambda way: way @ _RIGHT)
        steep = quarter_turn(level)
        return box.running(level), box.running(steep if steep @ habit >= 0 else -steep)

    def _stacked(self, box: TextBox) -> tuple[TextBox, Letters] | None:
        if abs(box.along @ _DOWN) < 0.7:
            return None
        box = box if box.along @ _DOWN > 0 else box.reversed()
        width = min(round(box.elongation * LINE_HEIGHT_PX), _MAX_LINE_PX)
        line = side_by_side(cropped(self._pyramid, box.quad, (width, LINE_HEIGHT_PX)))
        return None if line is None else (box, self._networks.read(line))

    def _whole_spine(self, spine: TextBox, lines: Sequence[Line]) -> list[Line]:
        """Detection misses faint, ornate and widely spaced lettering, which often reads well as one long line."""
        way, other_way = self._ways(spine, spine.along, lines)
        letters = self._letters(way, _QUICK)
        if letters.certainty < 0.8 and not any(line.is_clear and line.box.along @ way.along > 0.9 for line in lines):
            turned = self._letters(other_way, _QUICK)
            way, letters = (other_way, turned) if _merit(turned) > _merit(letters) else (way, letters)
        if len(letters.text) < 3 or letters.certainty < 0.75:
            return []
        line, margin = _line_of(replace(way, height=0.8 * way.height), letters), 0.4 / spine.elongation
        return [line.between(line.words[0].start - margin, line.words[-1].end + margin, line.words)] if line else []

    def _letters(self, box: TextBox, size: tuple[int, int]) -> Letters:
        height, width_a_height = size
        width = int(np.clip(box.elongation * width_a_height, 32, _MAX_LINE_PX))
        return self._networks.read(cropped(self._pyramid, box.quad, (width, height)))


def _line_of(box: TextBox, letters: Letters) -> Line | None:
    """None if nothing is legible."""
    words = _words(letters)
    if letters.certainty < (_LEGIBLE if len(letters.text) > 3 else _LEGIBLE + 0.1):
        words = tuple(word for word in words if word.certainty > _LEGIBLE + 0.1)
    return Line(box, words, letters.lattice) if words else None


def _is_sure(letters: Letters, box: TextBox) -> bool:
    """Certain, and with neither too few letters for so long a box nor more than the reader has room for."""
    return letters.certainty >= _CERTAIN and 0.5 * box.elongation < len(letters.text) < 3.2 * box.elongation + 1


def _is_poor(lines: Sequence[Line], boxes: Sequence[TextBox]) -> bool:
    """Whether little was read clearly, or much that looked like lettering was not."""
    clear = [line for line in lines if line.is_clear]
    ink = sum(box.length * box.height for box in boxes if box.elongation > SQUARISH)
    read = sum(line.box.length * line.box.height for line in clear)
    return sum(line.legible_letters for line in clear) < 14 or read < 0.6 * ink


def _is_among(box: TextBox, tried: Sequence[TextBox], done: Sequence[TextBox]) -> bool:
    """Whether nearly the same box was read already, or it lies inside a line that was read well."""
    same = any(overlap(box.quad, other.quad) > 0.75 for other in tried)
    return same or sum(share_inside(box.quad, other.quad) for other in done) > 0.85


def _merit(letters: Letters) -> float:
    return float((letters.certainties - _LEGIBLE) @ [letter != " " for letter in letters.text])


def _words(letters: Letters) -> tuple[Word, ...]:
    steps = np.diff(letters.places)
    pitch = float(np.median(steps)) if len(steps) else 1.0
    words = []
    previous = None
    for run in re.finditer(r"\S+", letters.text):
        start, end = run.span()
        gap = 0.0 if previous is None else float(letters.places[start] - letters.places[previous]) / pitch - 1
        words.append(
            Word(run[0], float(letters.certainties[start:end].mean()), gap, *letters.places[[start, end - 1]].tolist())
        )
        previous = end - 1
    return tuple(words)
