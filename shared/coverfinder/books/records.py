"""The catalogue's records, as the index and the recognisers see them."""

from dataclasses import dataclass
from typing import Literal

PictureKind = Literal["cover", "spine"]


@dataclass(frozen=True)
class Book:
    """One edition of a work."""

    id: int  # never reused
    work_id: int
    title: str
    authors: tuple[str, ...] = ()
    isbn: str | None = None  # ISBN-13
    source: str | None = None  # the file or URL that it came from
    provisional: bool = False  # the title is only a file name, and never names a spine
    cover: str | None = None  # digest of the picture that stands for it


@dataclass(frozen=True)
class Picture:
    """A stored picture by which a book is known. Its file, `DataFolder.picture(digest)`, never changes."""

    id: int  # never reused
    book_id: int
    kind: PictureKind
    digest: str
