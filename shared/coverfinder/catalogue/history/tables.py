"""The tables that the history follows. They are read from the schema, so a new table or column is followed too."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from coverfinder.catalogue.database import Catalogue, json_list

Key = int | str  # a primary key; a JSON array if it has several columns
Row = dict[str, Any]

# Derived from other tables, or the program's own notes. So is every table whose name starts with a prefix.
UNTRACKED = {"works", "changes", "cover_hashes", "lookups", "source_pages", "former_place_names"}
_UNTRACKED_PREFIXES = ("sqlite_", "search_", "history", "migrations", "library", "mending")
_KEPT_BY_TRIGGERS = {("editions", "flags")}


@dataclass(frozen=True)
class ForeignKey:
    table: str
    column: str
    parent: str
    optional: bool  # it is emptied when its parent is deleted


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    key_columns: tuple[str, ...]
    references: tuple[ForeignKey, ...]  # to tables that are followed

    def key_of(self, row: str) -> str:
        """SQL for the key of `row`, which is a table's name, `old` or `new`."""
        columns = ", ".join(f'{row}."{column}"' for column in self.key_columns)
        return columns if len(self.key_columns) == 1 else f"json_array({columns})"

    @property
    def among_keys(self) -> str:
        """An SQL condition whose parameter is a JSON list of keys."""
        count = len(self.key_columns)
        parts = "value" if count == 1 else ", ".join(f"json_extract(value, '$[{n}]')" for n in range(count))
        return f"({quoted(self.key_columns)}) IN (SELECT {parts} FROM json_each(?))"

    def key_values(self, key: Key) -> list[Any]:
        return [key] if len(self.key_columns) == 1 else json.loads(str(key))

    def rows(self, catalogue: Catalogue, keys: Collection[Key], columns: Collection[str] = ()) -> dict[Key, Row]:
        """Those that exist, with all their columns unless some are named."""
        names = tuple(columns) or self.columns
        query = f"SELECT {self.key_of(self.name)}, {quoted(names)} FROM {self.name} WHERE {self.among_keys}"
        return {key: dict(zip(names, rest, strict=True)) for key, *rest in catalogue.execute(query, (json_list(keys),))}


_by_schema: dict[str, dict[str, Table]] = {}


def tracked_tables(catalogue: Catalogue) -> dict[str, Table]:
    """By name, each after the tables that it refers to."""
    schema = catalogue.value("SELECT group_concat(sql) FROM main.sqlite_master WHERE type = 'table'")
    if schema not in _by_schema:
        names = [name for name in catalogue.tables() if not name.startswith(_UNTRACKED_PREFIXES)]
        tracked = sorted(set(names) - UNTRACKED)
        tables = {name: _describe(catalogue, name, tracked) for name in tracked}
        parents = {name: sorted({ref.parent for ref in table.references} - {name}) for name, table in tables.items()}
        _by_schema[schema] = {name: tables[name] for name in TopologicalSorter(parents).static_order()}
    return _by_schema[schema]


def quoted(columns: Collection[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _describe(catalogue: Catalogue, name: str, tracked: Collection[str]) -> Table:
    columns = catalogue.column("SELECT name FROM pragma_table_info(?)", (name,))
    keys = catalogue.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (name,))
    links = catalogue.execute('SELECT "from", "table", on_delete FROM pragma_foreign_key_list(?)', (name,))
    return Table(
        name,
        tuple(column for column in columns if (name, column) not in _KEPT_BY_TRIGGERS),
        tuple(keys) or ("rowid",),
        tuple(ForeignKey(name, column, to, action == "SET NULL") for column, to, action in links if to in tracked),
    )
