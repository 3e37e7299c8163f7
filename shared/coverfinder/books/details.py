"""What is written down about an edition, and the limits on it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from coverfinder.base.errors import InvalidInputError, TooLargeError
from coverfinder.books.isbn import parse_isbn
from coverfinder.books.ordering import title_order
from coverfinder.books.records import with_volume
from coverfinder.books.titles import fold

MAX_LINE_LENGTH = 2000
MAX_NOTES_LENGTH = 50_000
MAX_LIST_LENGTH = 500
YEARS = range(-4000, 3001)
FIELDS = ("title", "authors", "isbn", "publisher", "year", "series", "volume", "tags", "notes")

_SHARED = 65536  # names, tags and publishers recur in a long list, whose rows can then share one string

# Control characters but the line break, and the lone surrogates that stand for undecodable bytes in file names.
_UNSTORABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


@dataclass(frozen=True, slots=True)  # a long list holds very many
class Details:
    """Tidied and checked as it is made. With an ISBN the title may be empty: the ISBN then stands in for it."""

    title: str = ""
    authors: Sequence[str] = ()
    isbn: str | None = None
    publisher: str | None = None
    year: int | None = None
    series: str | None = None  # "Discworld #3"
    tags: Sequence[str] = ()
    notes: str | None = None
    source: str | None = None
    provisional: bool = False
    volume: str | None = None  # of its title, or else of its series
    folded_title: str = field(init=False, repr=False, compare=False)  # with its volume

    def __post_init__(self) -> None:
        isbn = parse_isbn(self.isbn) if self.isbn else None
        if self.isbn and not isbn:
            raise InvalidInputError(f"{self.isbn[:40]!r} is not an ISBN: its length or check digit is wrong")
        title = one_line(self.title, "the title")
        if not (title or isbn):
            raise InvalidInputError("a book needs a title or an ISBN")
        if self.year is not None and self.year not in YEARS:
            raise InvalidInputError(f"{self.year} is not a year of publication")
        put = partial(object.__setattr__, self)
        put("title", title or isbn)
        put("authors", _names(tuple(self.authors), "authors"))
        put("isbn", isbn)
        put("publisher", shared_line(self.publisher, "the publisher") or None)
        put("year", self.year or None)
        put("series", one_line(self.series, "the series") or None)
        put("volume", one_line(self.volume, "the volume") or None)
        put("tags", _names(tuple(self.tags), "tags"))
        put("notes", _paragraphs(self.notes) if self.notes else None)
        put("source", _UNSTORABLE.sub("\ufffd", self.source) if self.source else None)
        put("provisional", self.provisional or not title)
        put("folded_title", fold(self.full_title) or self.title)

    @property
    def full_title(self) -> str:
        return with_volume(self.title, self.volume, self.series)

    @property
    def title_order(self) -> str:
        return title_order(self.folded_title)

    def given_fields(self) -> list[str]:
        return [name for name in FIELDS if getattr(self, name) and not (name == "title" and self.provisional)]


def one_line(text: str | None, what: str) -> str:
    """Composed accents, single spaces and no control characters. `what` names the text if it is too long."""
    if not text:
        return ""
    if len(text) > MAX_LINE_LENGTH:
        raise TooLargeError(f"{what} is over the limit of {MAX_LINE_LENGTH:,} characters")
    return " ".join(_storable(text).split())


shared_line = lru_cache(maxsize=_SHARED)(one_line)


def _storable(text: str) -> str:
    return unicodedata.normalize("NFC", text if text.isprintable() else _UNSTORABLE.sub(" ", text))


@lru_cache(maxsize=_SHARED)
def _names(names: tuple[str, ...], what: str) -> tuple[str, ...]:
    if len(names) > MAX_LIST_LENGTH:
        raise TooLargeError(f"a book can have at most {MAX_LIST_LENGTH} {what}")
    return tuple(dict.fromkeys(filter(None, [one_line(name, f"one of the {what}") for name in names]))) if names else ()


def _paragraphs(text: str) -> str | None:
    if len(text) > MAX_NOTES_LENGTH:
        raise TooLargeError(f"the notes are over the limit of {MAX_NOTES_LENGTH:,} characters")
    return _storable("\n".join(text.splitlines())).strip() or None
