"""Where each field of a book came from, and who stands behind a book that a scan has seen."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, get_args

from coverfinder.catalogue.database import Catalogue, json_list

FieldOrigin = Literal["read", "reference", "imported", "typed"]  # `reference` is any source that is crawled, too
Origins = Mapping[str, FieldOrigin]  # a field that was never given has none; one that was emptied is typed

_WEAKEST_FIRST = get_args(FieldOrigin)

# Conditions on a row of `editions`.
UNCHECKED = "json_extract(origins, '$.title') IS 'read'"
HAS_OWN_FIELDS = "EXISTS (SELECT 1 FROM json_each(origins) WHERE value <> 'reference')"


def origins_of(row: sqlite3.Row) -> dict[str, FieldOrigin]:
    return json.loads(row["origins"])


def origins_as_json(origins: Origins) -> str:
    return _as_json(tuple(origins.items()))


def strength(origin: FieldOrigin | None) -> int:
    return _WEAKEST_FIRST.index(origin) if origin else -1


def replaces(offered: FieldOrigin, held: FieldOrigin | None) -> bool:
    """A stronger origin does. Of two that are equal the first stays, except that a source may correct itself."""
    return strength(offered) > strength(held) or offered == held == "reference"


def is_unchecked(origins: Origins) -> bool:
    """Its title was only ever read from a photo. Tags or notes do not say that anyone has checked that."""
    return origins.get("title") == "read"


def is_persons(origin: FieldOrigin | None) -> bool:
    return origin in ("imported", "typed")


def vouch_for(catalogue: Catalogue, book_ids: Iterable[int]) -> None:
    """Someone has edited, imported, merged or lent these, so they outlive the scans that showed them.

    It counts, so that undoing one such action leaves the others standing.
    """
    catalogue.execute(
        """UPDATE editions SET vouched = vouched + 1
           WHERE id IN (SELECT value FROM json_each(?)) AND (found_by_scan OR NOT flags & 2)""",
        (json_list(book_ids),),
    )


@lru_cache(maxsize=1024)  # a long list has few combinations
def _as_json(origins: tuple[tuple[str, FieldOrigin], ...]) -> str:
    return json.dumps(dict(origins), separators=(",", ":"))
