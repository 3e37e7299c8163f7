"""Whole copies of the catalogue: taking one while others write, and putting one back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from coverfinder.base.errors import CoverfinderError, DamagedFileError, InvalidInputError
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.books import as_details
from coverfinder.catalogue.database import SCHEMA_VERSION, Catalogue, DamagedCatalogueError
from coverfinder.catalogue.words import index_words
from coverfinder.sources.store.sources import switch_all_off

_TABLES = "SELECT name FROM pragma_table_list WHERE schema = ? AND type = 'table'"  # no views or virtual tables
_MADE_AFRESH = ("changes", "schema_files", "search_", "sqlite_")


def write_snapshot(catalogue: Catalogue, path: Path) -> None:
    """One consistent state, as a single new file. Writers are not held up."""
    catalogue.execute("VACUUM INTO ?", (str(path),))


def picture_digests(database: Path) -> set[str]:
    """The pictures that one of our own snapshots needs."""
    with closing(sqlite3.connect(_read_only(database), uri=True)) as connection:
        return {digest for (digest,) in connection.execute("SELECT digest FROM pictures")}


def load_snapshot(empty: Catalogue, snapshot: Path, name: str) -> None:
    """Fill an empty catalogue with the snapshot's rows, checked against our own schema.

    Nothing but rows is taken, so none of the file's own triggers, views or functions is ever run.
    """
    try:
        empty.execute("PRAGMA foreign_keys = OFF")  # tables are filled in no special order, and checked at the end
        empty.execute("ATTACH ? AS snapshot", (_read_only(snapshot),))
        version = empty.value("PRAGMA snapshot.user_version")
        if version > SCHEMA_VERSION:
            raise InvalidInputError(f"{name}: made by a newer coverfinder; upgrade to restore it")
        if "editions" not in empty.column(_TABLES, ("snapshot",)):
            raise InvalidInputError(f"{name}: not a coverfinder backup")
        with empty.transaction():
            _copy_rows(empty)
            if empty.value("PRAGMA main.foreign_key_check"):
                raise sqlite3.IntegrityError("it refers to rows that it does not hold")
            _index_for_search(empty)
            switch_all_off(empty)
        empty.execute("DETACH snapshot")
    except (sqlite3.DatabaseError, DamagedCatalogueError) as error:
        raise DamagedFileError(f"{name}: the catalogue in it is damaged ({error.__cause__ or error})") from error


def overwrite(live: Catalogue, loaded: Catalogue) -> None:
    """In one transaction, so that other connections, and a kill, see the old library or the new one."""
    # Pages and job records may still hold ids of the old library. Those must not come to mean new books.
    for table, last_id in live.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
        if not loaded.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last_id, table)).rowcount:
            loaded.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last_id))
    with live.explained():
        loaded.connection.backup(live.connection)


def replace_damaged(folder: DataFolder, loaded: Catalogue, keep_as: Path) -> None:
    """For a catalogue that SQLite cannot read, and so cannot overwrite."""
    ready = loaded.folder.root / "ready.sqlite"
    loaded.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copyfile(loaded.folder.catalogue, ready)
    shutil.copyfile(folder.catalogue, keep_as)
    for companion in ("-wal", "-shm"):
        if (path := Path(f"{folder.catalogue}{companion}")).exists():
            path.replace(f"{keep_as}{companion}")
    ready.replace(folder.catalogue)


def _copy_rows(catalogue: Catalogue) -> None:
    triggers = catalogue.execute("SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger'").fetchall()
    for trigger, _ in triggers:
        catalogue.execute(f"DROP TRIGGER main.{trigger}")
    theirs = set(catalogue.column(_TABLES, ("snapshot",)))
    for table in catalogue.column(_TABLES, ("main",)):
        if table in theirs and not table.startswith(_MADE_AFRESH):
            # `table_info` leaves out generated columns, whose expressions would be run.
            shared = catalogue.column(
                """SELECT '"' || name || '"' FROM pragma_table_info(:table, 'main')
                   WHERE name IN (SELECT name FROM pragma_table_info(:table, 'snapshot'))""",
                {"table": table},
            )
            columns = ", ".join(shared)
            catalogue.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM snapshot.{table}")
    for _, definition in triggers:
        catalogue.execute(definition)


def _index_for_search(catalogue: Catalogue) -> None:
    try:
        books = {row["id"]: as_details(row) for row in catalogue.execute("SELECT * FROM main.editions")}
    except (CoverfinderError, TypeError, AttributeError) as error:  # SQLite lets a column hold any type
        raise sqlite3.IntegrityError(f"a book's details are not valid: {error}") from None
    index_words(catalogue, books)


def _read_only(database: Path) -> str:
    """A copy of a catalogue that was in use has its latest changes in a log beside it, which `immutable` would skip."""
    return f"{database.absolute().as_uri()}?mode=ro&immutable={int(not Path(f'{database}-wal').exists())}"
