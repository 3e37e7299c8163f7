"""The words by which books are searched for, and the mending of mistyped ones."""

import re
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from coverfinder.books.details import Details
from coverfinder.books.titles import UNSPACED, fold
from coverfinder.catalogue.database import Catalogue, json_list

MAX_RESPELLINGS = 64
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_INITIALS = re.compile(r"\b[a-z](?: [a-z])+\b")


def searchable(folded: str) -> str:
    return folded if folded.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", folded)


def index_words(catalogue: Catalogue, books: Mapping[int, Details]) -> None:
    rows = [
        (
            book_id,
            searchable(details.folded_title),
            _with_joined_initials(searchable(fold(" ".join(details.authors)))),
            searchable(fold(" ".join(filter(None, [details.series, details.publisher, *details.tags])))),
        )
        for book_id, details in sorted(books.items())
    ]
    catalogue.executemany("INSERT OR REPLACE INTO search_text (rowid, title, authors, rest) VALUES (?, ?, ?, ?)", rows)
    words = set(" ".join(text for row in rows for text in row[1:]).split())
    catalogue.execute(
        "INSERT OR IGNORE INTO search_words SELECT length(value), value FROM json_each(?)",
        (json_list(sorted(word for word in words if len(word) >= 3 and not word.isdigit())),),
    )


def respellings(catalogue: Catalogue, word: str) -> list[str]:
    """The catalogue's words within one slip of this one, or two if it is long; the nearest first."""
    if len(word) < 3 or word.isdigit():
        return []
    slips = 1 if len(word) < 7 else 2
    known = catalogue.value(
        "SELECT group_concat(word, ' ') FROM search_words WHERE length BETWEEN ? AND ?",
        (len(word) - slips, len(word) + slips),
    )
    near = process.extract(word, (known or "").split(), scorer=OSA.distance, score_cutoff=slips, limit=MAX_RESPELLINGS)
    return [respelt for respelt, _, _ in near]


def _with_joined_initials(names: str) -> str:
    """So that "JRR" finds "J. R. R."."""
    return " ".join([names, *(initials.replace(" ", "") for initials in _INITIALS.findall(names))])
