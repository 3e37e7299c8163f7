"""Reading a stored picture and the book that matched it side by side, line for line.

The picture is the proof, not the book's record: a title may be a file name or a person's correction, and a misreading
is the same in both.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import cv2
import numpy as np
from rapidfuzz import fuzz

from coverfinder.books.records import Book
from coverfinder.books.titles import fold, number, stated_volume
from coverfinder.photos.areas import share_inside
from coverfinder.photos.boxes import TextBox, quarter_turn
from coverfinder.photos.photo import rectify
from coverfinder.recognition.covers.differences import numbers_in_title
from coverfinder.recognition.reading.detection import SQUARISH
from coverfinder.recognition.reading.letters import Letters
from coverfinder.recognition.reading.networks import LINE_HEIGHT_PX, Networks

_COVER_SEARCH_PX, _SPINE_SEARCH_PX = 416, 640  # the picture's length when lines are looked for
_MAX_LINES = 16
_CLEAR = 0.9
_SAME_WORDS, _OTHER_WORDS = 85, 60  # in per cent of the letters
_LARGE = 0.035  # of the side of a square as large as the book; a price or a printer's code is smaller
_SAME_LOOK = 0.85  # correlation
_PROMINENT = 0.5  # of the tallest line
_TOKEN = re.compile(r"\d+|[^\W\d]+")
_OF_THE_PRINTING = re.compile(r"[$£€¥%]|\d[.,:]\d\d|\d{5}|dition|uflage", re.IGNORECASE)


class Proof(Enum):
    SAME = "the lines that were read are the same in both"
    UNCLEAR = "some could not be read in one of them"
    NUMBER_HIDDEN = "the number that tells it from the rest of its series does not show"
    OTHER = "it has another number, title or author"


@dataclass(frozen=True)
class _Print:
    """One line as it was read in one of the two."""

    text: str
    certainty: float
    least_certainty: float

    @classmethod
    def of(cls, letters: Letters) -> "_Print":
        inked = letters.certainties[[letter.isalnum() for letter in letters.text]]
        return cls(letters.text, letters.certainty, float(inked.min()) if len(inked) else 0.0)

    @cached_property
    def numbers(self) -> list[str]:
        """Among the words of a line, "I" and "one" are seldom numbers."""
        tokens = _TOKEN.findall(fold(self.text))
        figures = [value for token in tokens if (value := number(token)) and (token.isdigit() or token == tokens[-1])]
        return [volume] if (volume := stated_volume(self.text)) and not figures else figures

    @cached_property
    def words(self) -> str:
        return "".join(token for token in _TOKEN.findall(fold(self.text)) if not number(token))


class Proofreader:
    """For one book. `stored` and `seen` are grey, of one size, and lie exactly on each other."""

    def __init__(self, networks: Networks, book: Book, stored: np.ndarray, seen: np.ndarray) -> None:
        self._networks, self._book = networks, book
        self._stored, self._seen = (cv2.cvtColor(_stretched(one), cv2.COLOR_GRAY2RGB) for one in (stored, seen))
        self._is_spine = max(stored.shape) > 3 * min(stored.shape)
        self._read: dict[TextBox, tuple[_Print, _Print]] = {}

    def proof(self, is_suspect: Callable[[TextBox], bool]) -> Proof:
        """The worst that any of the suspect lines shows."""
        proofs = {self._proof_of(box) for box in self._lines if is_suspect(box)}
        return next((proof for proof in reversed(Proof) if proof in proofs), Proof.SAME)

    def _proof_of(self, box: TextBox) -> Proof:
        stored, seen = self._both(box)
        same_words = fuzz.ratio(stored.words, seen.words) >= _SAME_WORDS
        if stored.numbers != seen.numbers and (proof := self._by_numbers(box, stored, seen)):
            return proof
        if max(stored.certainty, seen.certainty) < _CLEAR or (same_words and stored.numbers == seen.numbers):
            return Proof.SAME
        return Proof.OTHER if self._has_other_words(box, stored, seen) else Proof.UNCLEAR

    def _by_numbers(self, box: TextBox, stored: _Print, seen: _Print) -> Proof | None:
        own = numbers_in_title(self._book) & {*stored.numbers}
        is_large = box.height > _LARGE * np.sqrt(self._stored.size / 3) and len(stored.words) < 25
        if not (own or is_large) or _OF_THE_PRINTING.search(f"{stored.text} {seen.text}"):
            return None
        clear = (
            min(stored.least_certainty, seen.least_certainty) > 0.5 and min(stored.certainty, seen.certainty) > _CLEAR
        )
        if clear and seen.numbers and fuzz.ratio(stored.words, seen.words) >= _OTHER_WORDS:
            partly_hidden = "".join(seen.numbers) in "".join(stored.numbers)
            if not partly_hidden and (stored.numbers or self._is_telling(box, stored)):
                return Proof.OTHER
            if partly_hidden and not stored.words:
                return Proof.NUMBER_HIDDEN
        is_lost = own - {*seen.numbers} and (self._is_spine or seen.numbers or not self._looks_the_same(box))
        return Proof.NUMBER_HIDDEN if is_lost else None

    def _looks_the_same(self, box: TextBox) -> bool:
        """A cover's number may be too small or soft to read, and yet plainly be there."""
        size = (round(12 * box.elongation), 12)
        ours, theirs = (
            cv2.resize(_line(pixels, box), size, interpolation=cv2.INTER_AREA) for pixels in (self._stored, self._seen)
        )
        return bool(cv2.matchTemplate(ours, theirs, cv2.TM_CCOEFF_NORMED).max() > _SAME_LOOK)

    def _has_other_words(self, box: TextBox, stored: _Print, seen: _Print) -> bool:
        """Another printing may set the same words elsewhere, and has other praise."""
        if min(stored.certainty, seen.certainty) < _CLEAR or min(len(stored.words), len(seen.words)) < 3:
            return False
        if _is_among(stored.words, seen.words) or _is_among(seen.words, stored.words):
            return False
        if not self._is_telling(box, stored):
            return False
        all_stored, all_seen = (
            "".join(one.words for one in side) for side in zip(*map(self._both, self._lines), strict=True)
        )
        return not _is_among(stored.words, all_seen) and not _is_among(seen.words, all_stored)

    def _is_telling(self, box: TextBox, stored: _Print) -> bool:
        """Whether the line is the title or an author. A spine has little else."""
        if len(stored.words) < 3:
            return False
        record = fold(" ".join((self._book.title, *self._book.authors))).replace(" ", "")
        tallest = max(line.height for line in self._lines)
        unlisted = self._is_spine or self._book.provisional
        return _is_among(stored.words, record) or (unlisted and box.height > _PROMINENT * tallest)

    @cached_property
    def _lines(self) -> list[TextBox]:
        """Where either has lettering, tallest first. One line's box in the two is taken as one."""
        lines: list[TextBox] = []
        for box in (box for pixels in (self._stored, self._seen) for box in self._detect(pixels)):
            shares = [max(share_inside(box.quad, line.quad), share_inside(line.quad, box.quad)) for line in lines]
            twin = int(np.argmax(shares)) if max(shares, default=0) > 0.6 else None
            if twin is None:
                lines.append(box)
            elif (both := TextBox.around(np.concatenate([box.quad, lines[twin].quad]))).height < 1.5 * lines[
                twin
            ].height:
                lines[twin] = both
        return sorted(lines, key=lambda box: -box.height)[:_MAX_LINES]

    def _detect(self, pixels: np.ndarray) -> list[TextBox]:
        search_px = _SPINE_SEARCH_PX if self._is_spine else _COVER_SEARCH_PX
        scale = search_px / max(pixels.shape)
        return self._networks.detect(cv2.GaussianBlur(pixels, (0, 0), 0.4 / scale) if scale < 0.8 else pixels, scale)

    def _both(self, box: TextBox) -> tuple[_Print, _Print]:
        """Read the first way up that is clear in the stored picture, or else the best."""
        if box not in self._read:
            tried = []
            for way in self._ways(box):
                tried.append((way, self._print(self._stored, way)))
                if tried[-1][1].certainty > 0.95:
                    break
            way, stored = max(tried, key=lambda attempt: attempt[1].certainty)
            self._read[box] = stored, self._print(self._seen, way)
        return self._read[box]

    def _ways(self, box: TextBox) -> Iterator[TextBox]:
        level = np.array([1.0, 0.0])
        if box.elongation < 1.5 * SQUARISH:
            yield box.running(level)
        if box.elongation >= SQUARISH:
            yield from (box, box.reversed())
        elif self._is_spine:
            yield box.running(quarter_turn(level))

    def _print(self, pixels: np.ndarray, box: TextBox) -> _Print:
        return _Print.of(self._networks.read(_line(pixels, box)))


def _line(pixels: np.ndarray, box: TextBox) -> np.ndarray:
    width = int(np.clip(box.elongation * LINE_HEIGHT_PX, 32, 1600))
    return _stretched(rectify(pixels, box.quad, (width, LINE_HEIGHT_PX)))


def _stretched(pixels: np.ndarray) -> np.ndarray:
    return cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def _is_among(words: str, text: str) -> bool:
    likeness = fuzz.partial_ratio if len(words) <= len(text) else fuzz.ratio
    return likeness(words, text) > (_SAME_WORDS + _OTHER_WORDS) / 2
