"""The pictures in a folder."""

import os
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from coverfinder.photos.decoding import SUFFIXES


def images_under(
    folder: Path, on_error: Callable[[OSError], None], suffixes: Container[str] = SUFFIXES
) -> Iterator[Path]:
    """The pictures in a folder and those below it, in order of name. Hidden ones and NAS thumbnails are left out."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in ("@eaDir", "__MACOSX"))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in suffixes)
