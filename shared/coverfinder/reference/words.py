"""The words under which a title is filed, and the fields that they can stand in."""

import re
from collections.abc import Iterable

import numpy as np

from coverfinder.books.titles import UNSPACED, fold
from coverfinder.reference.works import main_and_rest

TITLE, SUBTITLE, AUTHOR = FIELDS = range(3)
WORD = np.dtype("S16")  # longer words are filed under their first bytes

_MAX_TITLE_WORDS = 12
_MAX_SUBTITLE_WORDS = 6
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def words_of(folded: str) -> list[str]:
    """Scripts without spaces give each pair of neighbouring letters as a word."""
    return (folded if folded.isascii() else _UNSPACED_RUN.sub(_as_pairs, folded)).split()


def title_words(title: str, subtitle: str) -> tuple[list[str], list[str]]:
    """Those of the main title, and the first few of what follows it."""
    main, rest = main_and_rest(title)
    words = words_of(fold(main))[:_MAX_TITLE_WORDS]
    if not (rest or subtitle):
        return words, []
    telling = [word for word in words_of(fold(f"{rest} {subtitle}")) if len(word) > 3 or not word.isascii()]
    return words, telling[:_MAX_SUBTITLE_WORDS]


def name_words(authors: Iterable[str]) -> list[str]:
    return [word for word in words_of(fold(" ".join(authors))) if len(word) > 1 or not word.isascii()]


def as_keys(words: Iterable[str]) -> np.ndarray:
    return np.array([word.encode() for word in words], WORD)


def _as_pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join(letters[i : i + 2] for i in range(max(len(letters) - 1, 1)))} "
