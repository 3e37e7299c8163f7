"""What the owner has chosen about the reference, and what they are told before choosing."""

import shutil
from dataclasses import asdict, dataclass, replace

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from coverfinder.base.files import replacing
from coverfinder.base.settings import DataFolder

_GB = 10**9
_WORKING_SPACE_A_DUMP_BYTE = {"works": 3.0, "editions": 0.25}  # the new reference, and its spools while it is built


@dataclass(frozen=True)
class Choices:
    offered: bool = False  # the owner has answered the offer that a new library makes
    downloading: bool = False
    editions: bool = False


@dataclass(frozen=True)
class DownloadSize:
    download_bytes: int
    disk_bytes: int  # at the most, while it is built; the dumps are deleted afterwards

    @classmethod
    def of(cls, dump_bytes: dict[str, int]) -> "DownloadSize":
        total = sum(dump_bytes.values())
        working = sum(share * dump_bytes.get(kind, 0) for kind, share in _WORKING_SPACE_A_DUMP_BYTE.items())
        return cls(total, total + int(working))


def usual_dump_bytes(editions: bool) -> dict[str, int]:
    """The dumps to fetch, and about how large they are. Asking would already tell Open Library of this machine."""
    sizes = {"reading-log": 0.065, "ratings": 0.009, "authors": 0.5, "works": 2.9, "editions": 9.2}
    return {kind: int(size * _GB) for kind, size in sizes.items() if editions or kind != "editions"}


def free_bytes(folder: DataFolder) -> int:
    return shutil.disk_usage(folder.create().root).free


def read_choices(folder: DataFolder) -> Choices:
    try:
        return TypeAdapter(Choices).validate_json((folder.reference / "choices.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return Choices()


def choose(folder: DataFolder, **changes: bool) -> None:
    """Any choice answers the offer."""
    choices = replace(read_choices(folder), offered=True, **changes)
    with replacing(folder.create().reference / "choices.json") as file:
        file.write(to_json(asdict(choices)))
