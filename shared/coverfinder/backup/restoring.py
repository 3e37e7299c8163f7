"""Putting a backup back. Pictures are named by their content, so all can be added before the catalogue is swapped."""

import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from coverfinder.backup.archive import CATALOGUE_MEMBER
from coverfinder.backup.nightly import KEPT_BEFORE_RESTORE, backups_lock
from coverfinder.backup.snapshots import load_snapshot, overwrite, replace_damaged
from coverfinder.base.errors import DamagedFileError, InvalidInputError, StorageError, TooLargeError
from coverfinder.base.files import flush_to_disk, replacing
from coverfinder.base.progress import Progress, unreported
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue, DamagedCatalogueError
from coverfinder.catalogue.search import library_counts
from coverfinder.catalogue.snapshots import keep_snapshot, scratch_folder, stamp_now
from coverfinder.photos.decoding import MAX_BYTES
from coverfinder.sources.store.sources import list_sources

MAX_CATALOGUE_BYTES = 4 * 1024**3

_SQLITE_SIGNATURE = b"SQLite format 3\0"
_ZIP_SIGNATURE = b"PK\x03\x04"
_PICTURE_MEMBER = re.compile(r"(?:pictures|photos)(?:/[0-9a-z]{1,32}){1,3}/[0-9a-f]{16,64}(?:[.-][a-z]{1,16})?\.jpg")


@dataclass(frozen=True)
class Restored:
    books: int
    sources: int  # of covers; all are switched off, since they may be somebody else's choice
    previous: Path | None  # the catalogue as it was, unless it held no books


def restore_backup(folder: DataFolder, backup: Path, progress: Progress = unreported) -> Restored:
    """Replace the library by a backup file, or its catalogue by a nightly copy. A kill leaves one or the other."""
    with backup.open("rb") as file:
        signature = file.read(len(_SQLITE_SIGNATURE))
    if not signature.startswith((_SQLITE_SIGNATURE, _ZIP_SIGNATURE)):
        raise InvalidInputError(f"{backup}: not a coverfinder backup")
    with (
        backups_lock(folder),
        scratch_folder(folder) as scratch,
        Catalogue(DataFolder(scratch / "loaded"), bare=True) as loaded,
    ):
        if signature == _SQLITE_SIGNATURE:
            load_snapshot(loaded, backup, str(backup))
        else:
            try:
                _unpack(backup, loaded, folder, progress)
            except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
                raise DamagedFileError(f"{backup}: the backup is damaged or cut short ({error})") from error
        return Restored(library_counts(loaded).books, len(list_sources(loaded)), _swap(folder, loaded))


def _unpack(backup: Path, loaded: Catalogue, folder: DataFolder, progress: Progress) -> None:
    with zipfile.ZipFile(backup) as archive:
        pictures = _checked_pictures(archive, folder, str(backup))
        snapshot = Path(archive.extract(CATALOGUE_MEMBER, loaded.folder.root.parent))
        load_snapshot(loaded, snapshot, str(backup))
        for done, member in enumerate(pictures, 1):
            with archive.open(member) as source, replacing(folder.root / member.filename, durable=False) as file:
                shutil.copyfileobj(source, file)
            progress("Restoring pictures", done, len(pictures))
    for member in pictures:  # afterwards, when the disk has had time to take most of them
        flush_to_disk(folder.root / member.filename)


def _checked_pictures(archive: zipfile.ZipFile, folder: DataFolder, name: str) -> list[zipfile.ZipInfo]:
    """Those that the library lacks. `zipfile` unpacks no more of a member than its stated size."""
    members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
    catalogue = members.pop(CATALOGUE_MEMBER, None)
    if catalogue is None:
        raise InvalidInputError(f"{name}: not a coverfinder backup")
    if foreign := next((path for path in members if not _PICTURE_MEMBER.fullmatch(path)), None):
        raise InvalidInputError(f"{name}: a backup never holds {foreign[:80]!r}, so nothing was restored")
    if catalogue.file_size > MAX_CATALOGUE_BYTES or any(member.file_size > MAX_BYTES for member in members.values()):
        raise TooLargeError(f"{name}: a file in it is far larger than any that coverfinder writes")
    lacking = [member for path, member in members.items() if _size(folder.root / path) != member.file_size]
    needed = 4 * catalogue.file_size + sum(member.file_size for member in lacking)  # unpacked, loaded, logged, stored
    if needed > shutil.disk_usage(folder.root).free:
        raise StorageError(f"{name}: restoring it needs {needed >> 20:,} MB of free disk space", "disk_full")
    return lacking


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None


def _swap(folder: DataFolder, loaded: Catalogue) -> Path | None:
    stamp = stamp_now()
    try:
        with Catalogue(folder) as live, live.explained():
            holds_books = library_counts(live).books > 0
            previous = keep_snapshot(folder, "before-restore", stamp, KEPT_BEFORE_RESTORE) if holds_books else None
            overwrite(live, loaded)
    except DamagedCatalogueError:
        previous = folder.backups / f"catalogue-{stamp}.damaged"
        replace_damaged(folder, loaded, previous)
    return previous
