"""A note, outside each data folder, of where it was last seen. Only that can tell a folder that is away from a new one.

A folder that was deleted, on a drive that is still there, leaves no doubt: its path may be used afresh.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_state_path

from coverfinder.base.files import replacing

_MARK = "user.coverfinder"


@dataclass(frozen=True)
class _Note:
    folder_id: str
    mount_point: str
    inode: int
    mark: str | None  # Linux gives a deleted folder's inode to the next one, but not its extended attributes


def remember(root: Path, folder_id: str) -> None:
    """Where nothing can be written, nothing is remembered."""
    with suppress(OSError, AttributeError):  # macOS has no `setxattr`
        if _mark_of(root) != folder_id:
            os.setxattr(root, _MARK, folder_id.encode())
    with suppress(OSError):
        if (note := _Note(folder_id, _mount_point(root), root.stat().st_ino, _mark_of(root))) != _recalled(root):
            with replacing(_note_file(root), durable=False) as file:
                file.write(json.dumps(asdict(note)).encode())


def what_became_of(root: Path, id_in: Callable[[Path], str | None]) -> str | None:
    """For a path that holds no library: why the one that it held may only be away. None if there is no such sign."""
    note = _recalled(root)
    if note is None:
        return None
    if note.mount_point != _mount_point(root):
        return f"its drive is not mounted at {note.mount_point}"
    real = root.resolve()
    for folder in real.parent.glob("*"):
        with suppress(OSError):
            if (folder.lstat().st_ino, _mark_of(folder)) == (note.inode, note.mark):
                if folder == real:
                    return "it has been emptied"
                if id_in(folder) == note.folder_id:
                    return f"it is now {folder}"
    return None


def _mark_of(root: Path) -> str | None:
    with suppress(OSError, AttributeError):
        return os.getxattr(root, _MARK).decode()
    return None


def _mount_point(root: Path) -> str:
    real = root.resolve()
    return str(next(path for path in (real, *real.parents) if os.path.ismount(path)))


def _recalled(root: Path) -> _Note | None:
    with suppress(OSError, ValueError, TypeError):
        return _Note(**json.loads(_note_file(root).read_bytes()))
    return None


def _note_file(root: Path) -> Path:
    # Not under "coverfinder": on macOS that is the default data folder itself.
    return user_state_path("coverfinder-folders") / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:32]}.json"
