"""The words of a reading as a person would tap them into a title or an author."""

import re
from collections.abc import Sequence

from coverfinder.books.titles import fold
from coverfinder.recognition.naming.proposals.word_classes import SMALL_IN_ENGLISH

_MAX_WORDS = 30
_STRAY = re.compile(r"^[^\w(]+|[^\w.)+#!?]+$")


def tappable_words(text: str, title: str | None, authors: Sequence[str]) -> list[str]:
    """In the order read. Where the proposal has mended a word's spacing or case, its words stand in for that one."""
    proposed = _words(" ".join([title or "", *authors]))
    runs = {
        _letters(proposed[start:end]): proposed[start:end]
        for start in range(len(proposed))
        for end in range(start + 1, min(start + 8, len(proposed)) + 1)
    }
    words = [part for word in _words(text) for part in runs.get(_letters([word]), [_cased(word)])]
    shown = {fold(word) for word in words}
    return words[:_MAX_WORDS] + [word for word in proposed if fold(word) not in shown][:_MAX_WORDS]


def _words(text: str) -> list[str]:
    return [word if word == "&" else _STRAY.sub("", word) for word in text.split() if fold(word)]


def _letters(words: list[str]) -> str:
    return fold("".join(words)).replace(" ", "")


def _cased(word: str) -> str:
    if word.lower() in SMALL_IN_ENGLISH:
        return word.lower()
    return re.sub(r"[^\W\d_][\w'’]*", lambda part: part[0].capitalize(), word) if word.isupper() else word
