"""A face's words and where its lines lie, free of the photo's own scale and turn."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from coverfinder.books.titles import UNSPACED, fold

_UNSPACED = re.compile(f"[{UNSPACED}]")


class Role(IntEnum):
    TITLE = 0
    SUBTITLE = 1
    AUTHOR = 2  # the first word of a name
    MORE_AUTHOR = 3
    SERIES = 4
    VOLUME = 5
    EDITION = 6
    IMPRINT = 7
    BLURB = 8
    LABEL = 9
    OTHER = 10  # "by", "and", a translator, a logo taken for a letter


class Way(IntEnum):
    """How a line runs on a book that stands upright."""

    DOWN = 0
    ACROSS = 1
    UP = 2


class Placing(NamedTuple):
    """A line's box, in widths of its face."""

    way: Way
    height: float
    length: float
    down: float  # its centre, from the head
    right: float  # its centre, from the middle


class Doubt(NamedTuple):
    """What the reader thought possible at one letter, each with log10 of its odds against."""

    instead: dict[str, float]  # in lower case; "" for nothing at all
    before: dict[str, float]  # letters and spaces that it may have missed


CERTAIN = Doubt({}, {})


class Token(NamedTuple):
    text: str
    line: int = 0
    certainty: float = 1.0
    gap: float = 1.0  # the space before it, in letter widths
    parted: bool = False  # it was read as one word with the token before
    doubts: tuple[Doubt, ...] = ()  # one for each character, or none if they were not kept

    def part(self, start: int, end: int) -> "Token":
        return self._replace(text=self.text[start:end], doubts=self.doubts[start:end])


@dataclass(frozen=True)
class Lettering:
    tokens: list[Token]  # in reading order
    placings: list[Placing]  # by `Token.line`; none for bare text
    elongation: float = 0.0  # the face's length, in widths
    labelled: bool = False  # it bears a library's label

    @classmethod
    def of_text(cls, text: str) -> "Lettering":
        return cls([Token(word) for word in text.split()], [])


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


@lru_cache(maxsize=4096)
def stem(text: str) -> str:
    """What a token is looked up by: the longest part of "L'Étranger", "Dragon's" or "Object-Oriented", folded."""
    return max(fold(re.sub("(?<!^O)['’]", " ", text)).split(), key=len, default="")
