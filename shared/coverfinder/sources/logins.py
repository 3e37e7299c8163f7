"""Sources' user names and passwords. They lie outside the catalogue, so that no backup or reply holds them."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from coverfinder.base.address_keys import kept_address, write_secret
from coverfinder.base.settings import DataFolder


@dataclass(frozen=True)
class Login:
    username: str = field(repr=False)
    password: str = field(repr=False)


def read_login(folder: DataFolder, location: str) -> Login | None:
    path = _path(folder, location)
    return Login(**json.loads(path.read_bytes())) if path.exists() else None


def has_login(folder: DataFolder, location: str) -> bool:
    return _path(folder, location).exists()


def write_login(folder: DataFolder, location: str, login: Login | None) -> None:
    """None forgets the login."""
    path = _path(folder, location)
    if login is None:
        path.unlink(missing_ok=True)
        return
    write_secret(path, json.dumps(asdict(login)).encode())


def _path(folder: DataFolder, location: str) -> Path:
    # Named for the address, not the source's id, which a restored catalogue may give to another server.
    return folder.logins / f"{hashlib.sha256(kept_address(folder, location).encode()).hexdigest()}.json"
