"""Finding the library's pictures and photos that are damaged or missing."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from coverfinder.backup.needed_files import files_in_view
from coverfinder.base.checksums import holds_sound
from coverfinder.base.settings import DataFolder

MOST_LISTED = 20
REMEDY = "Add those pictures again, or restore a backup that holds them."


@dataclass(frozen=True)
class BadFile:
    path: Path
    what: str
    missing: bool

    @property
    def summary(self) -> str:
        return f"{self.what} is {'missing' if self.missing else 'damaged'}"

    def __str__(self) -> str:
        return f"{self.path}: {self.summary}"


def bad_files(
    connection: sqlite3.Connection, folder: DataFolder, known_sound: Callable[[Path], bool] = lambda _: False
) -> list[BadFile]:
    """Reads every file in view, but for those that are `known_sound`."""
    return [
        BadFile(path, what, not path.exists())
        for path, what in sorted(dict(files_in_view(connection, folder)).items())
        if not (known_sound(path) or holds_sound(folder, path))
    ]
