"""Keys written into web addresses. Like a password, each opens somebody's server, so none is stored or shown."""

import hashlib
import re
from pathlib import Path

from coverfinder.base.files import replacing
from coverfinder.base.settings import DataFolder

HIDDEN = re.compile(r"\(hidden-[0-9a-f]{4}\)")

_IN_QUERY = (
    r"[?&;](?:[\w.-]{0,40}(?:api[-_]?key|auth[-_]?key|access[-_]?key|token|secret|password|passwd|passkey|signature"
    r"|credential|sessionid)|key|auth|pass|pwd|sig|jwt)=((?:(?!: )[^\s&#\"<>\\])+)"
)
_IN_KAVITAS_PATH = r"/api/opds/([\w-]{8,})"
_IN_PATH = r"/(?:opds|kobo|feeds?)/([0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32,})\b"
_KEY = re.compile(f"{_IN_QUERY}|{_IN_KAVITAS_PATH}|{_IN_PATH}", re.IGNORECASE)


def without_keys(text: str) -> str:
    """Of an address, or a message that quotes some. Different keys leave different marks, so addresses stay apart."""
    return _KEY.sub(_hidden, text) if "/" in text else text


def with_keys_of(address: str, text: str) -> str:
    """Puts the keys of `address` back where `without_keys` took them out of the text."""
    keys = {_mark(key): key for key in map("".join, _KEY.findall(address))}
    return HIDDEN.sub(lambda found: keys.get(found[0], found[0]), text)


def keep_address(folder: DataFolder, address: str) -> str:
    """Gives the address without its keys. The whole of it is kept with the logins, which no backup holds."""
    location = without_keys(address)
    if location != address:
        write_secret(_path(folder, location), address.encode())
    return location


def kept_address(folder: DataFolder, location: str) -> str:
    """The whole address, if it was kept in this folder; else the location itself."""
    path = _path(folder, location)
    return path.read_text(encoding="utf-8") if path.exists() else location


def forget_address(folder: DataFolder, location: str) -> None:
    _path(folder, location).unlink(missing_ok=True)


def write_secret(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with replacing(path) as file:
        Path(file.name).chmod(0o600)
        file.write(content)


def _hidden(found: re.Match[str]) -> str:
    key = "".join(found.groups(""))
    return found[0].removesuffix(key) + _mark(key)


def _mark(key: str) -> str:
    return key if HIDDEN.fullmatch(key) else f"(hidden-{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:4]})"


def _path(folder: DataFolder, location: str) -> Path:
    # Named for the whole location, so that a restored catalogue cannot have a key sent to another server.
    return folder.logins / f"{hashlib.sha256(location.encode()).hexdigest()}.address"
