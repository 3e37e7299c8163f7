"""What earlier imports said, so that a list that comes again undoes nothing that was done since."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.catalogue.identity import author_key, number_of
from coverfinder.lists.entries import Entry
from coverfinder.lists.rows import stable_hash


class ListedRow(NamedTuple):
    id: int | None  # None until it is stored
    name_key: int
    variant: int
    book_id: int | None  # None once the book has been deleted
    copies: int
    whereabouts: str | None  # JSON

    @property
    def said(self) -> list[str]:
        return json.loads(self.whereabouts) if self.whereabouts else []


def name_key(entry: Entry, exact: bool) -> int:
    """The same for a row in a later export of its list, which may have other columns, spacing or accents."""
    details = entry.details
    name = details.isbn or f"{details.folded_title}|{author_key(details.authors)}"
    number = details.volume or ("" if details.isbn else number_of(None, details.series))
    return stable_hash(f"{name}|{number}|{entry.record if exact else ''}")


def earlier_rows(catalogue: Catalogue, entries: Sequence[Entry]) -> dict[tuple[int, int], ListedRow]:
    """By name key and variant, for those entries that have come before. A row may have been changed in its details."""
    if not catalogue.value("SELECT 1 FROM listed_rows LIMIT 1"):
        return {}
    wanted = dict.fromkeys((entry.name_key, entry.variant) for entry in entries)
    keys = {key for key, _ in wanted}
    found: dict[tuple[int, int], ListedRow] = {}
    others: dict[int, list[ListedRow]] = {}
    select = "SELECT id, name_key, variant, edition_id, copies, whereabouts FROM listed_rows"
    for row in map(ListedRow._make, catalogue.rows_among(select, "name_key", list(keys))):
        if (row.name_key, row.variant) in wanted:
            found[row.name_key, row.variant] = row
        else:
            others.setdefault(row.name_key, []).append(row)
    for key, variant in reversed(wanted) if others else ():
        if (key, variant) not in found and others.get(key):
            found[key, variant] = others[key].pop()
    return found


def save_rows(catalogue: Catalogue, rows: Iterable[ListedRow]) -> None:
    new, changed = [], []
    for row in rows:
        if row.id:
            changed.append((row.book_id, row.copies, row.whereabouts, row.id))
        else:
            new.append(row[1:])
    catalogue.insert_rows("listed_rows", ("name_key", "variant", "edition_id", "copies", "whereabouts"), new)
    catalogue.executemany("UPDATE listed_rows SET edition_id = ?, copies = ?, whereabouts = ? WHERE id = ?", changed)


def as_whereabouts(said: Iterable[str]) -> str | None:
    return json_list(unique) if (unique := sorted(set(said))) else None
