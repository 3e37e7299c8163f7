"""The connection to the catalogue, its transactions and its schema."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from filelock import FileLock

from coverfinder.base.errors import StorageError
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.migrations.runner import applied_steps, apply_steps, migrating, steps
from coverfinder.catalogue.snapshots import keep_snapshot, stamp_now

KEPT_BEFORE_UPGRADE = 3
WAIT_FOR_WRITER_S = 60

Parameters = Sequence[Any] | Mapping[str, Any]

_MAX_BOUND_VALUES = 32_766  # SQLite's default limit for one statement
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class DamagedCatalogueError(StorageError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "damaged_catalogue")


class Catalogue:
    """One connection, for one thread. Rows can be read by position or by name."""

    def __init__(self, folder: DataFolder, *, bare: bool = False) -> None:
        """Brings the schema up to date, unless `bare`."""
        self.folder = folder.create()
        with self.explained():
            self.connection = sqlite3.connect(
                folder.catalogue.absolute().as_uri(), timeout=WAIT_FOR_WRITER_S, isolation_level=None, uri=True
            )
        try:
            self.connection.row_factory = sqlite3.Row
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA cache_size = -262144")  # KiB; a large import then writes each index page once
            # `temp_store` stays on disk: in memory, a statement's journal makes a long nested transaction quadratic.
            if not bare:
                self._bring_schema_up_to_date()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Catalogue":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        try:
            return self.connection.execute(sql, parameters)
        except sqlite3.DatabaseError:
            with self.explained():
                raise

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> sqlite3.Cursor:
        with self.explained():
            return self.connection.executemany(sql, rows)

    def insert_rows(self, into: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Many to a statement. On a table with triggers, each statement costs a journal of the pages it touches."""
        remaining, row_of_marks = iter(rows), f"({', '.join('?' * len(columns))})"
        while batch := list(islice(remaining, _MAX_BOUND_VALUES // len(columns))):
            marks = ", ".join([row_of_marks] * len(batch))
            self.execute(f"INSERT INTO {into} ({', '.join(columns)}) VALUES {marks}", list(chain.from_iterable(batch)))

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def last_id(self, table: str) -> int:
        """The highest that has been given out, even if its row is gone; 0 before the first."""
        return self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)) or 0

    def last_ids(self) -> dict[str, int]:
        """`last_id` of each table that has given one out."""
        counted = "sqlite_sequence" in self.tables()
        return dict(self.execute("SELECT name, seq FROM main.sqlite_sequence").fetchall()) if counted else {}

    def reserve_ids(self, last_ids: Mapping[str, int]) -> None:
        """No id up to these is given out again."""
        for table, last_id in last_ids.items():
            if last_id > self.last_id(table):
                self.execute("DELETE FROM main.sqlite_sequence WHERE name = ?", (table,))
                self.execute("INSERT INTO main.sqlite_sequence VALUES (?, ?)", (table, last_id))

    def tables(self, schema: str = "main") -> list[str]:
        """Without views and virtual tables."""
        return self.column(f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table' AND rootpage > 0")

    def rows_among(self, select: str, column: str, ids: Sequence[int] | None) -> sqlite3.Cursor:
        """The rows whose `column` is one of `ids`, or all of them for None, in order of id."""
        if ids is None:
            return self.execute(f"{select} ORDER BY id")
        among = f"{select} WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY id"
        return self.execute(among, (json_list(map(int, ids)),))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none. Inside another transaction it commits nothing itself."""
        if self.connection.in_transaction:
            begin, end, undo = "SAVEPOINT nested", "RELEASE nested", ["ROLLBACK TO nested", "RELEASE nested"]
        else:
            begin, end, undo = "BEGIN IMMEDIATE", "COMMIT", ["ROLLBACK"]
        self.execute(begin)
        try:
            with self.explained():
                yield
            self.execute(end)
        except BaseException:
            if self.connection.in_transaction:  # on a full disk SQLite has rolled back by itself
                for statement in undo:
                    self.execute(statement)
            raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The block's reads see one state of the catalogue, and hold up no writer."""
        self.execute("SAVEPOINT reading")
        try:
            with self.explained():
                yield
        finally:
            if self.connection.in_transaction:
                self.execute("RELEASE reading")

    def _bring_schema_up_to_date(self) -> None:
        if applied_steps(self) == steps().keys():
            return
        # Switching to WAL does not wait for other connections, so processes that start together take turns.
        with FileLock(self.folder.catalogue.with_suffix(".lock")):
            if (applied := applied_steps(self)) == steps().keys():
                return
            self.execute("PRAGMA journal_mode = WAL")
            with migrating(self):
                if applied:
                    keep_snapshot(self.folder, "before-upgrade", stamp_now(), KEPT_BEFORE_UPGRADE)
                apply_steps(self)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns the failures of storage into errors that say what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            path = self.folder.catalogue
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    raise StorageError(
                        f"{path}: the disk is full; free some space and try again", "disk_full"
                    ) from error
                case sqlite3.SQLITE_BUSY:
                    raise StorageError(f"{path}: another program is still writing to it; try again", "busy") from error
                case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                    raise StorageError(f"{path}: {error}; check the disk's free space and permissions") from error
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    raise DamagedCatalogueError(
                        f"{path}: the catalogue is damaged; `coverfinder restore` a file from {self.folder.backups}"
                    ) from error
            raise


def json_list(values: Iterable[Any]) -> str:
    """For a list column, or for `IN (SELECT value FROM json_each(?))`, which takes any number of values."""
    listed = list(values)
    if len(listed) == 1 and isinstance(listed[0], str):  # one author: the encoder is far quicker at a bare string
        return f"[{_as_json(listed[0])}]"
    return _as_json(listed) if listed else "[]"
