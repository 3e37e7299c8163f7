"""The words by which books are searched for, and the mending of mistyped ones."""

import re
from bisect import bisect
from collections.abc import Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from coverfinder.books.details import Details
from coverfinder.books.titles import ARTICLES, UNSPACED, fold
from coverfinder.catalogue.database import Catalogue, json_list

# The offline page takes these rules, and each book's words, from here.
MAX_QUERY_WORDS = 16
FILLERS = ARTICLES | {"by", "and", "of"}  # left out of a search that finds nothing with them
SLIPS_FROM_LENGTH = (3, 7)  # a word of so many letters may have one slip, or two
MAX_RESPELLINGS = 64
SEARCHED_BY_LETTER = f"{UNSPACED}가-힣"  # Korean has spaces, but people differ in where

_UNSPACED_LETTER = re.compile(f"[{SEARCHED_BY_LETTER}]")
_AFTER_ARTICLE = re.compile(r"\b(?:[وب]?ال|ה)(\w{3,})")  # Arabic and Hebrew join theirs to the word
_INITIALS = re.compile(r"\b[a-z](?: [a-z])+\b")


def searchable(folded: str) -> str:
    return folded if folded.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", folded)


def words_of(details: Details) -> tuple[str, str, str]:
    """Those of its title, its authors and the rest."""
    rest = [details.series, details.volume, details.publisher, *details.tags]
    return (
        _with_bare_words(searchable(details.folded_title)),
        _words_of_names(" ".join(details.authors)),
        _folded_words(" ".join(filter(None, rest))),
    )


def index_words(catalogue: Catalogue, books: Mapping[int, Details]) -> None:
    rows = [(book_id, *words_of(details)) for book_id, details in sorted(books.items())]
    catalogue.executemany("INSERT OR REPLACE INTO search_text (rowid, title, authors, rest) VALUES (?, ?, ?, ?)", rows)
    words = set(" ".join(text for row in rows for text in row[1:]).split())
    catalogue.execute(
        "INSERT OR IGNORE INTO search_words SELECT length(value), value FROM json_each(?)",
        (json_list(sorted(word for word in words if len(word) >= SLIPS_FROM_LENGTH[0] and not word.isdigit())),),
    )


def slips_in(word: str) -> int:
    """How many are forgiven."""
    return 0 if word.isdigit() else bisect(SLIPS_FROM_LENGTH, len(word))


def respellings(catalogue: Catalogue, word: str) -> list[str]:
    """The catalogue's words within one slip of this one, or two if it is long; the nearest first."""
    if not (slips := slips_in(word)):
        return []
    known = catalogue.value(
        "SELECT group_concat(word, ' ') FROM search_words WHERE length BETWEEN ? AND ?",
        (len(word) - slips, len(word) + slips),
    )
    near = process.extract(word, (known or "").split(), scorer=OSA.distance, score_cutoff=slips, limit=MAX_RESPELLINGS)
    return [respelt for respelt, _, _ in near]


def _with_bare_words(words: str) -> str:
    return words if words.isascii() else " ".join([words, *_AFTER_ARTICLE.findall(words)])


@lru_cache(maxsize=4096)
def _folded_words(text: str) -> str:
    return searchable(fold(text))


@lru_cache(maxsize=32768)
def _words_of_names(text: str) -> str:
    """With the initials also joined, so that "JRR" finds "J. R. R."."""
    names = _with_bare_words(searchable(fold(text)))
    return " ".join([names, *(initials.replace(" ", "") for initials in _INITIALS.findall(names))])
