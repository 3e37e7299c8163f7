"""Whole copies of the catalogue as single files, and the dated ones that are kept in the data folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from coverfinder.base.files import flush_to_disk
from coverfinder.base.settings import DataFolder

SCRATCH_PREFIX = ".scratch-"


def stamp_now() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"


@contextmanager
def scratch_folder(folder: DataFolder) -> Iterator[Path]:
    """On the library's own disk. One that a kill leaves behind is cleared away at night."""
    folder.backups.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder.backups) as scratch:
        yield Path(scratch)


def keep_snapshot(folder: DataFolder, kind: str, stamp: str, most: int) -> Path:
    """Write what is committed as KIND-STAMP.sqlite among the backups, and leave the `most` latest of that kind."""
    path = folder.backups / f"{kind}-{stamp}.sqlite"
    uri = f"{folder.catalogue.absolute().as_uri()}?mode=rw"
    with scratch_folder(folder) as scratch, closing(sqlite3.connect(uri, uri=True)) as connection:
        aside = scratch / path.name
        connection.execute("VACUUM INTO ?", (str(aside),))
        flush_to_disk(aside)
        aside.replace(path)
    for old in sorted(path.parent.glob(f"{kind}-*.sqlite"))[:-most]:
        if old != path:
            old.unlink()
    return path
