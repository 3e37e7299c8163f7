"""Applying the steps that a catalogue lacks: in order, all or none, and checked before they are kept."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from coverfinder.base.errors import StorageError

if TYPE_CHECKING:
    from coverfinder.catalogue.database import Catalogue

_FIRST_FORMAT, _FORMAT = 1, 2  # `user_version`. The first had no `migrations` table, and its programs refuse the second
_STEPS_OF_FIRST_FORMAT = frozenset({1, 2, 3, 4})


class NewerCatalogueError(StorageError):
    """It has had a step that this version does not know."""


@cache
def steps() -> dict[int, Path]:
    """Each step's file by its number, in order."""
    found = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9]_*"))
    return {int(path.name[:3]): path for path in found if path.suffix in (".sql", ".py")}


def applied_steps(catalogue: "Catalogue", schema: str = "main") -> frozenset[int]:
    """Of the catalogue, or of a database attached to it. A file that is not a catalogue has none."""
    version = catalogue.value(f"PRAGMA {schema}.user_version")
    if version == _FIRST_FORMAT:
        return _STEPS_OF_FIRST_FORMAT
    is_listed = version == _FORMAT and "migrations" in catalogue.tables(schema)
    applied = frozenset(catalogue.column(f"SELECT number FROM {schema}.migrations") if is_listed else ())
    if version > _FORMAT or not applied <= steps().keys():
        raise NewerCatalogueError(f"{catalogue.folder.catalogue}: made by a newer coverfinder; upgrade to open it")
    return applied


@contextmanager
def migrating(catalogue: "Catalogue") -> Iterator[None]:
    """A transaction with foreign keys off, which is kept only if the catalogue is sound at its end."""
    catalogue.execute("PRAGMA foreign_keys = OFF")  # else dropping a table to rebuild it would cascade
    try:
        with catalogue.transaction():
            yield
            if table := catalogue.value("PRAGMA main.foreign_key_check"):
                raise sqlite3.IntegrityError(f"{table} refers to rows that are not there")
            if (verdict := catalogue.value("PRAGMA main.quick_check(1)")) != "ok":
                raise sqlite3.IntegrityError(verdict)
    finally:
        catalogue.execute("PRAGMA foreign_keys = ON")


def apply_steps(catalogue: "Catalogue", only: Collection[int] | None = None) -> None:
    """Those that it lacks, of all steps or of `only`. Call it inside `migrating`."""
    applied = applied_steps(catalogue)
    catalogue.execute("DROP TABLE IF EXISTS main.schema_files")
    catalogue.execute("CREATE TABLE IF NOT EXISTS main.migrations (number INTEGER PRIMARY KEY, name TEXT NOT NULL)")
    catalogue.execute(f"PRAGMA main.user_version = {_FORMAT}")
    last_ids = catalogue.last_ids()
    for number, path in steps().items():
        if only is None or number in only:
            if number not in applied:
                _run(catalogue, path)
            catalogue.execute("INSERT OR IGNORE INTO main.migrations VALUES (?, ?)", (number, path.stem))
    catalogue.reserve_ids(last_ids)  # a rebuilt table has forgotten the ids of its deleted rows


def _run(catalogue: "Catalogue", step: Path) -> None:
    try:
        if step.suffix == ".py":
            import_module(f"{__package__}.{step.stem}").migrate(catalogue)
        else:
            for statement in _statements(step.read_text(encoding="utf-8")):
                catalogue.execute(statement)
    finally:
        catalogue.execute("PRAGMA legacy_alter_table = OFF")  # a step turns it on to rebuild a table that a view names


def _statements(script: str) -> Iterator[str]:
    """One at a time, since `executescript` would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement  # comments, or a last statement with no semicolon
