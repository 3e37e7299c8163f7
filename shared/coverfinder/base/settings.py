"""What the environment says, read once at start-up, and the layout of the data folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class DataFolder:
    """The one folder that holds everything stored. Nothing in it records the folder's own path."""

    root: Path

    def create(self) -> "DataFolder":
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self

    @property
    def catalogue(self) -> Path:
        return self.root / "catalogue.sqlite"

    @property
    def pictures(self) -> Path:
        """Covers and confirmed spine crops."""
        return self.root / "pictures"

    @property
    def photos(self) -> Path:
        """The photos of recorded scans."""
        return self.root / "photos"

    @property
    def index(self) -> Path:
        """Derived from the catalogue and the pictures, so never backed up."""
        return self.root / "index"

    @property
    def reference(self) -> Path:
        """Made from Open Library's dumps, so never backed up."""
        return self.root / "reference"

    @property
    def uploads(self) -> Path:
        return self.root / "uploads"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def service(self) -> Path:
        """The running service's own state: Redis files, locks, the schedule."""
        return self.root / "service"

    @property
    def logins(self) -> Path:
        """Sources' passwords, apart from the catalogue so that no backup or reply holds them."""
        return self.root / "logins"

    def picture(self, digest: str) -> Path:
        return self.pictures / digest[:2] / f"{digest}.jpg"


@dataclass(frozen=True)
class Settings:
    folder: DataFolder
    token: str | None = field(default=None, repr=False)
    redis_url: str | None = field(default=None, repr=False)
    ocr_models: Path | None = None
    open_library_url: str = "https://openlibrary.org"
    open_library_covers_url: str = "https://covers.openlibrary.org"

    @classmethod
    def from_environment(cls) -> "Settings":
        def read(name: str) -> str | None:
            return os.environ.get(f"COVERFINDER_{name}") or None

        root = Path(read("DATA") or user_data_path("coverfinder")).expanduser().absolute()
        models = read("OCR_MODELS")
        return cls(
            folder=DataFolder(root),
            token=read("TOKEN"),
            redis_url=read("REDIS_URL"),
            ocr_models=Path(models).expanduser() if models else None,
            open_library_url=read("OPEN_LIBRARY_URL") or cls.open_library_url,
            open_library_covers_url=read("OPEN_LIBRARY_COVERS_URL") or cls.open_library_covers_url,
        )
