"""What there is of the reference on disk."""

from dataclasses import dataclass

from coverfinder.base.errors import DamagedFileError
from coverfinder.base.settings import DataFolder
from coverfinder.reference.location import downloaded_bytes, reference_file
from coverfinder.reference.store import Reference, ReferenceSummary


@dataclass(frozen=True)
class ReferenceStatus:
    built: ReferenceSummary | None
    size_bytes: int
    damage: str | None  # why a reference that is there cannot be used
    downloaded_bytes: int  # of dumps that are yet to be built from


def reference_status(folder: DataFolder) -> ReferenceStatus:
    path, downloaded = reference_file(folder), downloaded_bytes(folder)
    try:
        return ReferenceStatus(Reference(path).summary, path.stat().st_size, None, downloaded)
    except FileNotFoundError:
        return ReferenceStatus(None, 0, None, downloaded)
    except DamagedFileError as error:
        return ReferenceStatus(None, path.stat().st_size, str(error), downloaded)
