"""The files that came with a job. Their paths hold nothing that a client chose."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from coverfinder.base.files import replacing
from coverfinder.base.settings import DataFolder
from coverfinder.jobs.records import Job
from coverfinder.photos.previews import preview

SHOWN_SIDE_PX = 3000  # enough to read a spine when zoomed in, and below the canvas limit of phones
RESERVED_BYTES = 64 * 1024 * 1024  # uploads leave this much of the disk to the catalogue and to Redis


@dataclass(frozen=True)
class Upload:
    name: str  # as the client gave it: for messages and records, never for paths
    path: Path

    @property
    def shown(self) -> Path:
        """Where its copy for the page is kept."""
        return self.path.with_suffix(".jpg")

    @property
    def working_copy(self) -> Path:
        """Where the match worker leaves that of a costly photo, so that no other process need decode the original."""
        return self.path.with_suffix(".working")

    def store(self, stream: IO[bytes]) -> None:
        stream.seek(0)
        with replacing(self.path) as file:
            shutil.copyfileobj(stream, file)

    def picture(self) -> Path:
        """The working copy or the original or, once that has been cleared away, the copy for the page."""
        return next((path for path in (self.working_copy, self.path) if path.exists()), self.shown)

    def make_shown(self) -> Path:
        return preview(self.picture(), self.name, self.shown, SHOWN_SIDE_PX, quality=85)


def uploads_of(folder: DataFolder, job: Job) -> list[Upload]:
    return [Upload(name, folder.uploads / f"{job.id}-{number}") for number, name in enumerate(job.files)]


def job_id_of(path: Path) -> str:
    """Of any file among the uploads, half-written ones too."""
    return path.name.lstrip(".").partition("-")[0]


def has_room(folder: DataFolder, size_bytes: int = 0) -> bool:
    return shutil.disk_usage(folder.root).free >= size_bytes + RESERVED_BYTES
