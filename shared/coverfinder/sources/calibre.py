"""The books in a Calibre library's `metadata.db`. Its views need Calibre's own functions, so only tables are read."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from coverfinder.base.errors import DamagedFileError


@dataclass(frozen=True)
class CalibreBook:
    uuid: str
    title: str
    authors: list[str]
    isbns: list[str]  # as typed
    cover: Path | None


def read_calibre_library(library: Path) -> list[CalibreBook]:
    database = library / "metadata.db"
    authors, isbns = defaultdict(list), defaultdict(list)
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            for book, name in connection.execute(
                "SELECT book, name FROM books_authors_link AS link JOIN authors ON authors.id = author ORDER BY link.id"
            ):
                authors[book].append(str(name).replace("|", ","))
            for book, isbn in connection.execute("SELECT book, val FROM identifiers WHERE type = 'isbn'"):
                isbns[book].append(isbn)
            rows = connection.execute("SELECT id, uuid, title, path, has_cover FROM books ORDER BY id").fetchall()
    except sqlite3.Error as error:
        raise DamagedFileError(f"{database}: cannot be read as a Calibre library") from error
    return [
        CalibreBook(str(uuid or book), title, authors[book], isbns[book], _cover(library, path) if has_cover else None)
        for book, uuid, title, path, has_cover in rows
    ]


def _cover(library: Path, folder: object) -> Path | None:
    relative = Path(str(folder))
    return None if relative.is_absolute() or ".." in relative.parts else library / relative / "cover.jpg"
