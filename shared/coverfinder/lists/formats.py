"""The columns of each program's export. Programs add and drop columns, so all are found by name."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

from coverfinder.books.titles import fold
from coverfinder.lists.cells import (
    given_name_first,
    items_of,
    listed_names,
    names_in,
    split_series,
)

Row = Mapping[str, str]  # by field; "" for a column that the list lacks

# Each field's columns, folded and without spaces; the first that a list has is used.
COLUMNS = {
    "title": ("title", "booktitle", "titles", "titel", "titre", "titulo", "titolo", "书名", "book", "bookname", "name"),
    "authors": (
        *("author", "authors", "primaryauthor", "creators", "authorname", "writer", "by"),
        *("autor", "auteur", "autore", "作者", "authorlf"),
    ),
    "more_authors": ("additionalauthors", "secondaryauthor"),
    "isbn13": ("isbn13", "eanisbn13", "ean"),
    "isbn": ("isbn", "isbnuid", "isbnnumber", "isbn10", "upcisbn10"),
    "isbns": ("isbns", "identifiers"),
    "publisher": ("publisher", "publication"),
    "year": ("yearpublished", "year", "publishdate", "pubdate", "published", "publicationyear"),
    "date": ("date",),
    "series": ("series",),
    "series_number": ("seriesindex",),
    "tags": ("tags", "bookshelves"),
    "notes": ("notes", "privatenotes", "privatecomment"),
    "record": ("coverfinderid", "bookid", "uuid", "id"),
    "shelf": ("exclusiveshelf", "readstatus", "collections", "collection"),
    "owned": ("ownedcopies", "owned"),
    "copies": ("copies", "quantity", "ownedcopies"),
    "item_type": ("itemtype",),
    "place": ("place", "location"),
    "lent_to": ("lentto",),
    "lent_since": ("lentsince",),
    "source": ("addedfrom",),
    "provisional": ("provisionaltitle",),
}
ISBN_FIELDS = ("isbn13", "isbn", "isbns")
KNOWN_COLUMNS = frozenset(column for columns in COLUMNS.values() for column in columns)
NAMING_COLUMNS = frozenset(column for name in ("title", *ISBN_FIELDS) for column in COLUMNS[name])

_AFTER_PUBLISHER = re.compile(r" ?\(\d{4}\).*|, .*")


def _title_and_series(row: Row) -> tuple[str, str | None]:
    number = row["series_number"].removesuffix(".0").removesuffix(",0")
    return row["title"], f"{row['series']} #{number}" if row["series"] and number else row["series"]


def _any_authors(row: Row) -> list[str]:
    return names_in(row["authors"]) + listed_names(row["more_authors"])


def without_subjects(content: bytes) -> bytes:
    """LibraryThing's Subjects column, which is not read, holds bytes of library catalogues amid its UTF-8."""
    before, found, _ = content[:4096].partition(b"\n")[0].partition(b"\tSubjects\t")
    if not found:
        return content
    subjects = re.compile(rb"^((?:[^\t\n]*+\t){%d})([^\t\n]*)" % (before.count(b"\t") + 1), re.MULTILINE)
    return subjects.sub(lambda line: line[1] + line[2].translate(None, bytes(range(128, 256))), content)


def _librarything_shelf(row: Row) -> str:
    """A book is in several collections at once, and these say whether it is owned."""
    collections = {fold(name): name for name in items_of(row["shelf"])}
    telling = (collections[name] for name in ("your library", "read but unowned", "wishlist") if name in collections)
    return next(telling, None) or next(iter(collections.values()), "")


@dataclass(frozen=True)
class Format:
    name: str
    marks: tuple[str, ...] = ()  # a list with any of these columns is of this format
    title_and_series: Callable[[Row], tuple[str, str | None]] = _title_and_series
    authors: Callable[[Row], list[str]] = _any_authors
    publisher: Callable[[Row], str] = lambda row: row["publisher"]
    year: Callable[[Row], str] = lambda row: row["year"]
    shelf: Callable[[Row], str] = lambda row: row["shelf"]
    other_ids: bool = False  # its ISBN column also holds ids that are not meant as ISBNs


OWN = Format("coverfinder", ("coverfinderid",), authors=lambda row: [row["authors"], *items_of(row["more_authors"])])
_FORMATS = (
    OWN,
    Format(
        "Goodreads",
        ("exclusiveshelf", "authorlf", "bookshelveswithpositions"),
        title_and_series=lambda row: split_series(row["title"]),
        authors=lambda row: [row["authors"], *listed_names(row["more_authors"])],
    ),
    Format(
        "LibraryThing",
        ("primaryauthor", "sortcharacter"),
        authors=lambda row: [given_name_first(name) for name in (row["authors"], *row["more_authors"].split("|"))],
        publisher=lambda row: _AFTER_PUBLISHER.sub("", row["publisher"]),
        year=lambda row: row["date"],
        shelf=_librarything_shelf,
    ),
    Format("StoryGraph", ("isbnuid",), authors=lambda row: listed_names(row["authors"]), other_ids=True),
    Format("Libib", ("eanisbn13", "upcisbn10"), authors=lambda row: listed_names(row["authors"])),
    Format(
        "Calibre",
        ("authorsort", "titlesort", "libraryname", "identifiers", "seriesindex"),
        authors=lambda row: [name for name in row["authors"].split(" & ") if name != "Unknown"],
    ),
)


def format_of(columns: Container[str]) -> Format:
    return next((known for known in _FORMATS if any(mark in columns for mark in known.marks)), Format("CSV"))
