"""The backup file: a zip of the catalogue, the pictures and the scans' photos. It holds no token or login."""

import io
import zipfile
from collections.abc import Generator
from contextlib import suppress
from datetime import datetime
from typing import Any

from coverfinder.backup.snapshots import picture_digests, write_snapshot
from coverfinder.base.progress import Progress, unreported
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.snapshots import scratch_folder

CATALOGUE_MEMBER = "catalogue.sqlite"

_CHUNK_BYTES = 1 << 20


class _Pipe(io.RawIOBase):
    """Holds what the zip has written until it is sent. It cannot seek, so neither does `zipfile`."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, written: Any) -> int:
        self._held += written
        return len(written)

    def take(self) -> bytes:
        taken, self._held = bytes(self._held), bytearray()
        return taken


def backup_name() -> str:
    return f"coverfinder-{datetime.now():%Y-%m-%d-%H%M%S}.zip"


def backup_chunks(folder: DataFolder, progress: Progress = unreported) -> Generator[bytes, None, None]:
    """The file's bytes, piece by piece. It shows the catalogue at one moment, while others go on writing."""
    pipe = _Pipe()
    with scratch_folder(folder.create()) as scratch:
        snapshot = scratch / CATALOGUE_MEMBER
        with Catalogue(folder) as catalogue:
            write_snapshot(catalogue, snapshot)
        pictures = [*map(folder.picture, sorted(picture_digests(snapshot))), *sorted(folder.photos.rglob("*.jpg"))]
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            with snapshot.open("rb") as source, archive.open(CATALOGUE_MEMBER, "w", force_zip64=True) as member:
                while chunk := source.read(_CHUNK_BYTES):
                    member.write(chunk)
                    yield pipe.take()
            for done, path in enumerate(pictures, 1):
                with suppress(FileNotFoundError):  # its scan was discarded meanwhile
                    archive.write(path, path.relative_to(folder.root).as_posix(), zipfile.ZIP_STORED)
                yield pipe.take()
                progress("Backing up pictures", done, len(pictures))
    yield pipe.take()
