"""The app's own files. Their address changes with their content, so a phone can keep them without asking again."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

KEPT_FOR_S = 365 * 24 * 3600
_FOLDER = Path(__file__).with_name("static")


@dataclass(frozen=True)
class Assets:
    url: str
    scripts: list[str]  # the page names them all, so that none waits to be found in another


def read_assets() -> Assets:
    paths = sorted(_FOLDER.rglob("*.*"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
    return Assets(f"/static/{digest}", [path.relative_to(_FOLDER).as_posix() for path in paths if path.suffix == ".js"])
