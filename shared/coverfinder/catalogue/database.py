"""The connection to the catalogue, its transactions and its schema."""

import errno
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from coverfinder.base.checksums import record_missing_checksums
from coverfinder.base.errors import StorageError
from coverfinder.base.files import flush_to_disk
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.migrations.runner import applied_steps, apply_steps, migrating, steps
from coverfinder.catalogue.snapshots import keep_snapshot, scratch_folder, stamp_now

KEPT_BEFORE_UPGRADE = 3
WAIT_FOR_WRITER_S = 60

Parameters = Sequence[Any] | Mapping[str, Any]

_ROWS_A_STATEMENT = 1024  # SQLite binds at most 32,766 values, so a table may have 31 columns
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)
_NOT_OURS = "is not the one that this folder held (to use it all the same, restore that very file)"
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class DamagedCatalogueError(StorageError):
    def __init__(self, folder: DataFolder, cause: str = "is damaged") -> None:
        remedy = f"`coverfinder restore` a backup, or a file from {folder.backups}"
        super().__init__(f"{folder.catalogue}: the catalogue {cause}; {remedy}", "damaged_catalogue")


class Catalogue:
    """One connection, for one thread. Rows can be read by position or by name.

    Opening it brings its schema up to date, and makes it only in a folder that has never held one. Where the disk is
    too full to open it, or read-only, it can still be read.
    """

    def __init__(self, folder: DataFolder, *, wait_s: float = WAIT_FOR_WRITER_S, bare: bool = False) -> None:
        """`wait_s` is how long a write waits for another. A `bare` one is a new file with no schema, to fill aside."""
        self.folder, self._wait_s = folder.create(), wait_s
        self._unwritable: StorageError | None = None
        if bare:
            self._connect(f"{folder.catalogue.absolute().as_uri()}?mode=rwc")
            self._inode = folder.catalogue.stat().st_ino
            self.execute("PRAGMA journal_mode = WAL")
            return
        if folder.is_new():
            _create(folder)
        self._inode = _inode_of_catalogue(folder)
        try:
            self._open()
        except StorageError as error:
            if type(error) is not StorageError or error.code == "busy":
                raise
            self._open_in_memory(error)
        except OSError as error:
            if error.errno not in _UNWRITABLE:
                raise
            remedy = "check the disk's free space and permissions"
            self._open_in_memory(StorageError(f"{folder.root}: {error.strerror}; {remedy}"))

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
        while batch := list(islice(remaining, _ROWS_A_STATEMENT)):
            while batch:  # in few sizes, since a long statement is slow to compile and large to cache
                size = 1 << (len(batch).bit_length() - 1)
                statement = f"INSERT INTO {into} ({', '.join(columns)}) VALUES {', '.join([row_of_marks] * size)}"
                self.execute(statement, list(chain.from_iterable(batch[:size])))
                del batch[:size]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self._rows(sql, parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self._rows(sql, parameters)]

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
            self.check_writable()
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

    def folder_id(self) -> str | None:
        """Of the data folder that it belongs in; None for one that 0.1.0 wrote."""
        rows = self.execute("SELECT * FROM library").fetchall() if "library" in self.tables() else []
        return (dict(rows[0]).get("folder_id") or rows[0]["id"]) if rows else None

    def check_sound(self) -> None:
        """Reads all of it."""
        if self.value("PRAGMA main.quick_check(1)") != "ok":
            raise DamagedCatalogueError(self.folder)

    def check_writable(self) -> None:
        if self._unwritable:
            raise self._unwritable
        if _inode_of_catalogue(self.folder) != self._inode:  # what is written to the open file would be lost
            raise StorageError(f"{self.folder.catalogue}: it was replaced while in use; try again")

    def write_snapshot(self, path: Path) -> None:
        """One consistent state, as a single new file that holds nothing deleted. Writers are not held up."""
        self.execute("PRAGMA query_only = OFF")
        try:
            self.connection.execute("VACUUM INTO ?", (str(path),))
        except sqlite3.DatabaseError:
            with self.explained(path.parent):
                raise
        finally:
            self.execute(f"PRAGMA query_only = {self._unwritable is not None}")

    def _rows(self, sql: str, parameters: Parameters) -> list[sqlite3.Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()  # a lone RETURNING commits only as it is read
        except sqlite3.DatabaseError:
            with self.explained():
                raise

    def _connect(self, uri: str) -> None:
        with self.explained():
            self.connection = sqlite3.connect(uri, timeout=self._wait_s, isolation_level=None, uri=True)
        self.connection.row_factory = sqlite3.Row
        with self._closed_on_failure():
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA cache_size = -262144")  # KiB; a large import then writes each index page once
            # `temp_store` stays on disk: in memory, a statement's journal makes a long nested transaction quadratic.

    def _open(self) -> None:
        expected_id = self.folder.check()  # read before the catalogue, since it is written after
        self._connect(f"{self.folder.catalogue.absolute().as_uri()}?mode=rw")
        with self._closed_on_failure():
            if not self._is_up_to_date(expected_id):
                self._upgrade()
            if not expected_id:
                with suppress(OSError):  # it can be read without, and the next opening tries again
                    self.folder.write_id(str(self.folder_id()))
                    record_missing_checksums(self.folder)

    def _open_in_memory(self, cause: StorageError) -> None:
        """A copy to read, for which nothing is written: no lock, no index of the log, no snapshot, no sorting file."""
        expected_id, path = self.folder.check(), self.folder.catalogue
        log = Path(f"{path}-wal")
        how = "vfs=unix-none" if log.exists() and log.stat().st_size else "immutable=1"  # which would skip the log
        self._connect(":memory:")
        with self._closed_on_failure(), self.explained():
            with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&{how}", uri=True)) as stored:
                stored.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
                stored.backup(self.connection)
            self.execute("PRAGMA temp_store = MEMORY")
            if not self._is_up_to_date(expected_id):
                with migrating(self):
                    apply_steps(self)
            self.execute("PRAGMA query_only = ON")
        self._unwritable = cause

    def _is_up_to_date(self, expected_id: str | None) -> bool:
        with self.snapshot():
            applied = applied_steps(self)
            if not applied:
                raise DamagedCatalogueError(self.folder, "has been emptied, or replaced by another kind of file")
            if expected_id and self.folder_id() != expected_id:
                raise DamagedCatalogueError(self.folder, _NOT_OURS)
        return applied == steps().keys()

    def _upgrade(self) -> None:
        # Switching to WAL does not wait for other connections, so processes that start together take turns.
        with self.explained(), schema_lock(self.folder):
            if self._is_up_to_date(None):
                return
            self.execute("PRAGMA journal_mode = WAL")
            kept = None
            try:
                with migrating(self):
                    kept = keep_snapshot(self.folder, "before-upgrade", stamp_now(), KEPT_BEFORE_UPGRADE)
                    apply_steps(self)
            except Exception as error:
                if kept:  # nothing has changed, and every further try would leave another
                    kept.unlink()
                if isinstance(error, sqlite3.IntegrityError):
                    raise DamagedCatalogueError(self.folder, f"could not be upgraded ({error})") from error
                raise

    @contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    @contextmanager
    def explained(self, writing_to: Path | None = None) -> Iterator[None]:
        """Turns the failures of storage into errors that say what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            path = writing_to or self.folder.catalogue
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
                    raise DamagedCatalogueError(self.folder) from error
            raise


def schema_lock(folder: DataFolder) -> FileLock:
    """Held while a catalogue is made, upgraded or replaced."""
    return FileLock(folder.catalogue.with_name("schema.lock"))


def _create(folder: DataFolder) -> None:
    """Aside, so that a catalogue with no schema is never one that was being made."""
    with schema_lock(folder):
        if not folder.catalogue.exists():
            with scratch_folder(folder) as scratch:
                aside = DataFolder(scratch)
                with Catalogue(aside, bare=True) as new:
                    with migrating(new):
                        apply_steps(new)
                    new.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing would too, but says nothing if it fails
                flush_to_disk(aside.catalogue)
                aside.catalogue.replace(folder.catalogue)


def _inode_of_catalogue(folder: DataFolder) -> int:
    """Looked at before SQLite is, which takes an empty file for a new database and deletes the log beside it."""
    try:
        found = folder.catalogue.stat()
    except FileNotFoundError:
        raise DamagedCatalogueError(folder, "is missing") from None
    if not found.st_size:
        raise DamagedCatalogueError(folder, "has been emptied")
    return found.st_ino


def json_list(values: Iterable[Any]) -> str:
    """For a list column, or for `IN (SELECT value FROM json_each(?))`, which takes any number of values."""
    listed = list(values)
    if len(listed) == 1 and isinstance(listed[0], str):  # one author: the encoder is far quicker at a bare string
        return f"[{_as_json(listed[0])}]"
    return _as_json(listed) if listed else "[]"
