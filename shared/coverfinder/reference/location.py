"""Where the reference is kept, and who may change it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from coverfinder.base.errors import ConflictError
from coverfinder.base.settings import DataFolder


def reference_file(folder: DataFolder) -> Path:
    return folder.reference / "works.bin"


def downloads_folder(folder: DataFolder) -> Path:
    return folder.reference / "downloads"


def downloaded_bytes(folder: DataFolder) -> int:
    total = 0
    for path in downloads_folder(folder).glob("ol_dump_*"):
        with suppress(FileNotFoundError):  # a download that is running renames and deletes them
            total += path.stat().st_size
    return total


@contextmanager
def changing_reference(folder: DataFolder) -> Iterator[None]:
    """One download, build or removal at a time. Readers need no lock."""
    folder.create().reference.mkdir(exist_ok=True)
    try:
        held = FileLock(folder.reference / "lock", is_singleton=True).acquire(timeout=1)
    except Timeout:
        raise ConflictError("the reference is being downloaded or built just now; wait for that, or stop it") from None
    with held:
        for leftover in folder.reference.glob(f".{reference_file(folder).name}.*.part"):  # of a build that was killed
            leftover.unlink()
        yield


def remove_reference(folder: DataFolder) -> int:
    """With any dumps that were downloaded for it. Returns the bytes that this frees."""
    with changing_reference(folder):
        path = reference_file(folder)
        freed = downloaded_bytes(folder) + (path.stat().st_size if path.exists() else 0)
        path.unlink(missing_ok=True)
        shutil.rmtree(downloads_folder(folder), ignore_errors=True)
    return freed
