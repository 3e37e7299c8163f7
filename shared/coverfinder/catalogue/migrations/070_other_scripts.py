"""Titles and names in other scripts than Latin are folded, sorted and numbered by rules of their own."""

import json
import sqlite3

from coverfinder.books.details import Details
from coverfinder.books.names import name_order
from coverfinder.books.ordering import title_order
from coverfinder.books.titles import fold, work_key
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.words import index_words

_FIRST_AFFECTED = "\u0370"  # Greek


def migrate(catalogue: Catalogue) -> None:
    rows = catalogue.execute(
        "SELECT id, work_id, title, authors, series, volume, publisher, tags, provisional FROM editions"
    )
    books = [(row, details) for row in rows.fetchall() if (details := _if_affected(row))]
    for row, details in books:
        work_id = row["work_id"] if row["provisional"] else _work_id(catalogue, row["work_id"], details)
        # Setting the work, even to what it was, tells the index to take the book again.
        catalogue.execute(
            "UPDATE editions SET work_id = ?, title_order = ?, author_order = coalesce(?, author_order) WHERE id = ?",
            (work_id, details.title_order, name_order(details.authors[0]) if details.authors else None, row["id"]),
        )
    index_words(catalogue, {row["id"]: details for row, details in books})
    catalogue.connection.create_function("title_order", 1, lambda title: title_order(fold(title) or title))
    catalogue.connection.create_function("folded", 1, lambda name: fold(name) or name)
    catalogue.execute("UPDATE former_names SET title_order = title_order(title) WHERE title GLOB '*[^ -ͯ]*'")
    catalogue.execute("UPDATE OR REPLACE import_shelves SET name = folded(name) WHERE name <> folded(name)")


def _if_affected(row: sqlite3.Row) -> Details | None:
    authors, tags = json.loads(row["authors"]), json.loads(row["tags"])
    plain = {name: row[name] for name in ("title", "series", "volume", "publisher")}
    if max("".join(filter(None, [*plain.values(), *authors, *tags])), default="") < _FIRST_AFFECTED:
        return None
    return Details(authors=authors, tags=tags, **plain)


def _work_id(catalogue: Catalogue, former: int, details: Details) -> int:
    """A work keeps its id, unless its editions now part or join another's."""
    key = work_key(details.full_title, details.authors)
    if known := catalogue.value("SELECT id FROM works WHERE key = ?", (key,)):
        return known
    if catalogue.value("SELECT count(*) FROM editions WHERE work_id = ?", (former,)) == 1:
        return catalogue.value("UPDATE works SET key = ? WHERE id = ? RETURNING id", (key, former))
    return catalogue.value("INSERT INTO works (key) VALUES (?) RETURNING id", (key,))
