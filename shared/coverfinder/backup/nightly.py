"""Dated copies of the catalogue, and the clearing away of pictures that none of them needs."""

import shutil
import sqlite3
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from coverfinder.backup.snapshots import picture_digests
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.snapshots import SCRATCH_PREFIX, keep_snapshot

KEPT_NIGHTS = 14
KEPT_BEFORE_RESTORE = 3
_UNUSED_FOR_S = 24 * 3600  # a younger file may be just about to be given to a book


def back_up_nightly(folder: DataFolder) -> Path:
    """Gives the day's copy. A damaged catalogue fails here, so it never pushes the good copies out."""
    with backups_lock(folder):
        with Catalogue(folder) as catalogue, catalogue.explained():
            path = keep_snapshot(folder, "nightly", f"{datetime.now():%Y-%m-%d}", KEPT_NIGHTS)
        _clear_unused(folder)
    return path


def backups_lock(folder: DataFolder) -> FileLock:
    folder.create().backups.mkdir(exist_ok=True)
    return FileLock(folder.backups / ".lock")


def _clear_unused(folder: DataFolder) -> None:
    old = time.time() - _UNUSED_FOR_S
    for scratch in folder.backups.glob(f"{SCRATCH_PREFIX}*"):
        with suppress(FileNotFoundError):
            if scratch.stat().st_mtime < old:
                shutil.rmtree(scratch)
    try:
        needed = set().union(*map(picture_digests, folder.backups.glob("*.sqlite")))
    except sqlite3.DatabaseError:
        return  # what an unreadable copy needs is not known, so everything stays
    for path in folder.pictures.glob("*/*"):
        with suppress(FileNotFoundError):
            if path.name.partition(".")[0] not in needed and path.stat().st_mtime < old:
                path.unlink()
