"""Where each field came from, in place of `own_fields`, which took accept-all's readings for the user's own."""

import json
import sqlite3
from collections import defaultdict
from typing import Any

from coverfinder.catalogue.database import Catalogue

_FIELDS = ("title", "authors", "isbn", "publisher", "year", "series", "tags", "notes")
_READABLE = ("title", "authors", "isbn")
_COLUMNS = (
    "origins TEXT NOT NULL DEFAULT '{}'",  # by field: read, reference, imported or typed
    "found_by_scan INTEGER NOT NULL DEFAULT 0",  # the record was made to name a spot
    "vouched INTEGER NOT NULL DEFAULT 0",  # how often anyone has edited, imported, merged or lent it since a scan
)
_SIGHTINGS = """SELECT edition_id, made_book, title, authors, isbn FROM spots JOIN copies ON copies.id = spots.copy_id
                JOIN sightings ON spot_id = spots.id"""
_HANDLED = """SELECT edition_id FROM former_names UNION SELECT edition_id FROM copies WHERE lent_to IS NOT NULL
              UNION SELECT edition_id FROM pictures WHERE origin = 'user'"""


def migrate(catalogue: Catalogue) -> None:
    for column in _COLUMNS:
        catalogue.execute(f"ALTER TABLE editions ADD COLUMN {column}")
    sightings, former_names = defaultdict(list), defaultdict(list)
    for sighting in catalogue.execute(_SIGHTINGS):
        sightings[sighting["edition_id"]].append(sighting)
    for former in catalogue.execute("SELECT * FROM former_names"):
        former_names[former["edition_id"]].append(former)
    handled = set(catalogue.column(_HANDLED))
    inferred = []
    for book in catalogue.execute("SELECT * FROM editions"):
        seen = sightings.get(book["id"], [])
        found = book["source"] is None and any(sighting["made_book"] for sighting in seen)
        origins = _origins(book, seen if found else [], former_names.get(book["id"], []))
        vouched = bool(seen) and (book["id"] in handled or (found and _says_more_than_one_answer(book, origins)))
        inferred.append((json.dumps(origins, separators=(",", ":")), found, vouched, book["id"]))
    catalogue.executemany("UPDATE editions SET origins = ?, found_by_scan = ?, vouched = ? WHERE id = ?", inferred)
    catalogue.execute("ALTER TABLE editions DROP COLUMN own_fields")
    catalogue.execute("ALTER TABLE spots DROP COLUMN made_book")


def _origins(book: sqlite3.Row, sightings: list[sqlite3.Row], former_names: list[sqlite3.Row]) -> dict[str, str]:
    own, origins = book["own_fields"].split(), {}
    for name in _FIELDS:
        value = _value(book, name)
        if name not in own:
            if value and not (name == "title" and book["provisional"]):
                origins[name] = "reference"
        elif value and name in _READABLE and any(_value(sighting, name) == value for sighting in sightings):
            origins[name] = "read"
        elif not value or book["source"] is None or _was_edited(book, name, former_names):
            origins[name] = "typed"
        else:
            origins[name] = "imported"  # or typed over an import, which left no trace; no list replaces either
    return origins


def _was_edited(book: sqlite3.Row, name: str, former_names: list[sqlite3.Row]) -> bool:
    return name in ("title", "authors", "series") and any(former[name] != book[name] for former in former_names)


def _says_more_than_one_answer(book: sqlite3.Row, origins: dict[str, str]) -> bool:
    """An answer in review gives a title, authors and an ISBN, which are all read or all typed."""
    own = {name: origins[name] for name in book["own_fields"].split() if name in origins}
    return len(set(own.values())) > 1 or not own.keys() <= set(_READABLE)


def _value(row: sqlite3.Row, name: str) -> Any:
    return json.loads(row[name]) if name in ("authors", "tags") else row[name]
