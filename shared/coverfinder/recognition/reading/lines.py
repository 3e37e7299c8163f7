"""Reading the lines of one book, whichever way they run."""

import re
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from coverfinder.base.threads import in_threads
from coverfinder.photos.areas import share_inside
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import project, rectangle, side_lengths
from coverfinder.photos.photo import rectify
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.reading.detection import mended
from coverfinder.recognition.reading.lettering import Face, Line, Word, best_of
from coverfinder.recognition.reading.networks import LINE_HEIGHT_PX, Letters, Networks

_CERTAIN = 0.95  # a line read upside down stays under this
_LEGIBLE = 0.6
_NARROWED = 0.75  # most lettering reads as well like this, and the network's time goes by width
_WIDENED = 1.2  # for condensed lettering, since the network gives at most one letter to 8 px
_MIN_HEIGHT_PX = 9
_MAX_LINE_PX = 2400
_SECOND_LOOK_WIDTH_PX = 48  # a narrower spine has no more detail to give
_SECOND_LOOK_HEIGHT_PX = 96
_SQUARISH = 1.5  # a shorter box does not show which way it runs
_TEACHERS = 4
_DOWN, _RIGHT = np.array([0.0, 1.0]), np.array([1.0, 0.0])


Unread = tuple[np.ndarray, Sequence[TextBox]]  # a book's quad, and the lines of text found on it


class FaceReader:
    """Reads the books of one photo, and learns from them which way the next are likely to run."""

    def __init__(self, networks: Networks, pyramid: Pyramid) -> None:
        self._networks, self._pyramid = networks, pyramid
        self._habit = _DOWN + 2 * _RIGHT

    def read_all(self, books: Sequence[Unread]) -> list[Face]:
        """The first few teach the habit and the rest share the threads, so the result never depends on their number."""
        faces: list[Face] = []
        for batch in (books[:_TEACHERS], books[_TEACHERS:]):
            read = in_threads(lambda book: self._read(*book), batch, threads=self._networks.threads)
            for (quad, _), lines in zip(batch, list(read), strict=True):
                if lines and lines[0].box.elongation > 3:
                    self._habit = 0.8 * self._habit + lines[0].box.along
                faces.append(Face.of(quad, lines))
        return faces

    def _read(self, quad: np.ndarray, boxes: Sequence[TextBox]) -> list[Line]:
        axis = axis_of(quad)
        lines = self._lines(boxes, axis, [])
        width, length = side_lengths(quad)
        if length > 4 * width:
            spine = TextBox(quad.mean(axis=0), axis, length, width)
            if width >= _SECOND_LOOK_WIDTH_PX and _is_poor(lines, boxes):
                lines = best_of(lines, self._lines(self._look_again(spine, lines), axis, lines))
            lettered = sum(line.box.running(axis).length for line in lines if line.legible_letters > 2)
            if width >= 2 * _MIN_HEIGHT_PX and lettered < 0.3 * length:
                lines += self._missed_lines(spine, lines)
        return lines

    def _lines(self, boxes: Sequence[TextBox], axis: np.ndarray, known: Sequence[Line]) -> list[Line]:
        """Longest first, since a long line shows best which way the others run."""
        tallest = max((box.height for box in boxes if box.elongation > 2), default=0.0)
        lines: list[Line] = []
        for box in sorted(boxes, key=lambda box: -box.length):
            prominent = box.height > 0.6 * tallest
            if box.height >= _MIN_HEIGHT_PX and (line := self._line(box, axis, [*known, *lines], prominent)):
                lines.append(line)
        return lines

    def _look_again(self, spine: TextBox, lines: Sequence[Line]) -> list[TextBox]:
        """Lines that are not yet read well, from the spine alone: straightened, larger and in its own contrast."""
        spine = self._ways(spine, spine.along, lines)[0].grown(0.15 * spine.height)
        size = (min(round(spine.elongation * _SECOND_LOOK_HEIGHT_PX), _MAX_LINE_PX), _SECOND_LOOK_HEIGHT_PX)
        photo_from_crop = cv2.getPerspectiveTransform(rectangle(*size), spine.quad.astype(np.float32))
        found = mended(self._networks.detect(self._crop(spine, size), 1.0))
        boxes = [TextBox.around(project(photo_from_crop, box.quad)) for box in found]
        done = [line.box.quad for line in lines if line.is_clear]
        return [
            box
            for box in boxes
            if box.elongation > _SQUARISH
            and abs((box.centre - spine.centre) @ quarter_turn(spine.along)) < 0.33 * spine.height
            and sum(share_inside(box.ink().quad, quad) for quad in done) < 0.85
        ]

    def _line(self, box: TextBox, axis: np.ndarray, lines: Sequence[Line], prominent: bool) -> Line | None:
        way, other_way = self._ways(box, axis, lines)
        stretch = _NARROWED if box.elongation > 3 else 1.0
        letters = self._letters(way, stretch)
        sure = [line for line in lines if line.is_clear and line.legible_letters > 5]
        known = any(line.box.along @ way.along > 0.9 for line in sure)
        upright = way.along @ _RIGHT > 0.9 and any(abs(line.box.along @ _DOWN) > 0.9 for line in sure)
        worth_turning = prominent or not any(line.box.along @ way.along > 0.9 for line in lines)
        if letters.certainty < _CERTAIN and worth_turning and (box.elongation < _SQUARISH or not (known or upright)):
            turned = self._letters(other_way, stretch)
            if _merit(turned) > _merit(letters):
                way, letters = other_way, turned
        crowded = len(letters.text) > 3 * way.elongation
        if stretch < 1 and letters.certainty < 0.99 and (crowded or (prominent and 0.5 < letters.certainty < 0.93)):
            letters = max(letters, self._letters(way, _WIDENED), key=_merit)
        words = _words(letters)
        if letters.certainty < _LEGIBLE + 0.1:
            words = tuple(word for word in words if word.certainty > _LEGIBLE + 0.1)
        return Line(way, words) if words else None

    def _ways(self, box: TextBox, axis: np.ndarray, lines: Sequence[Line]) -> tuple[TextBox, TextBox]:
        """The two likeliest directions for the box, by the book's other lines and the photo's other books."""
        habit = self._habit / np.hypot(*self._habit) + sum(line.box.along * line.legible_letters / 4 for line in lines)
        if box.elongation >= _SQUARISH:
            return (box, box.reversed()) if box.along @ habit >= 0 else (box.reversed(), box)
        level = max((axis, -axis, quarter_turn(axis), -quarter_turn(axis)), key=lambda way: way @ _RIGHT)
        steep = quarter_turn(level)
        return box.running(level), box.running(steep if steep @ habit >= 0 else -steep)

    def _missed_lines(self, spine: TextBox, lines: Sequence[Line]) -> list[Line]:
        """Detection misses faint, ornate and widely spaced lettering, which often reads well as one long line."""
        spine = self._ways(spine, spine.along, lines)[0]
        letters = self._letters(spine, 1.0)
        margin = 0.4 / spine.elongation
        missed = []
        for run, word in zip(re.finditer(r"\S+", letters.text), _words(letters), strict=True):
            part = spine.part(letters.places[run.start()] - margin, letters.places[run.end() - 1] + margin)
            free = all(
                abs((line.box.centre - part.centre) @ spine.along)
                > (line.box.running(spine.along).length + part.length) / 2 - 0.6 * spine.height
                for line in lines
                if line.legible_letters > 2
            )
            if free and word.certainty > 0.9 and len(word.text.encode()) >= 3:
                missed.append(Line(replace(part, height=0.8 * part.height), (replace(word, gap=0.0),)))
        return missed

    def _letters(self, box: TextBox, stretch: float) -> Letters:
        width = int(np.clip(box.elongation * LINE_HEIGHT_PX * stretch, 32, _MAX_LINE_PX))
        return self._networks.read(self._crop(box, (width, LINE_HEIGHT_PX)))

    def _crop(self, box: TextBox, size: tuple[int, int]) -> np.ndarray:
        pixels, scale = self._pyramid.at_least(0.8 * size[1] / box.height)
        return cv2.normalize(rectify(pixels, box.quad * scale, size), None, 0, 255, cv2.NORM_MINMAX)


def _is_poor(lines: Sequence[Line], boxes: Sequence[TextBox]) -> bool:
    """Whether little was read clearly, or much that looked like lettering was not."""
    clear = [line for line in lines if line.is_clear]
    ink = sum(box.length * box.height for box in boxes if box.elongation > _SQUARISH)
    read = sum(line.box.length * line.box.height for line in clear)
    return sum(line.legible_letters for line in clear) < 20 or read < 0.8 * ink


def _merit(letters: Letters) -> float:
    return float((letters.certainties - _LEGIBLE).sum())


def _words(letters: Letters) -> tuple[Word, ...]:
    steps = np.diff(letters.places)
    pitch = float(np.median(steps)) if len(steps) else 1.0
    words = []
    previous = None
    for run in re.finditer(r"\S+", letters.text):
        start, end = run.span()
        gap = 0.0 if previous is None else float(letters.places[start] - letters.places[previous]) / pitch - 1
        words.append(Word(run[0], float(letters.certainties[start:end].mean()), gap))
        previous = end - 1
    return tuple(words)
