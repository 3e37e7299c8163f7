"""What is found in a photo. `dataclasses.asdict` of a result is its JSON."""

from dataclasses import dataclass, field
from typing import Literal

from coverfinder.books.records import Book
from coverfinder.photos.corners import Corners

Evidence = Literal["cover", "spine", "barcode"]
ProposalOrigin = Literal["read", "reference"]  # the book's own lettering, or Open Library's list of books

SURE = 0.9  # a match of this confidence is recorded without asking
SURE_PROPOSAL = 0.75  # accept-all takes a proposal of this sureness; about a tenth of those are wrong


@dataclass(frozen=True)
class Candidate:
    book: Book
    score: float


@dataclass(frozen=True)
class Match:
    """One physical book that the product stands behind."""

    book: Book
    by: Evidence
    confidence: float
    corners: Corners
    row: int = 0  # its shelf in the photo, from 1 at the top; 0 only until the result is put together
    position: int = 0  # from 1 at the left of that row, and from the top of a stack
    call_number: str | None = None  # the text of a library's label on it
    text: str = ""  # its lettering, if that was read
    isbn: str | None = None  # a barcode on it that no book of the catalogue has


@dataclass(frozen=True)
class Unknown:
    """Something that looks like a book, but cannot be named for certain."""

    corners: Corners
    text: str = ""
    title: str | None = None
    authors: tuple[str, ...] = ()
    candidates: list[Candidate] = field(default_factory=list)  # best first, scores from 0 to 1
    kind: Evidence = "spine"
    isbn: str | None = None
    sureness: float = 0.0  # the probability that `title` is right and `authors` names nobody else
    year: int | None = None
    origin: ProposalOrigin = "read"
    row: int = 0  # as for a match
    position: int = 0
    call_number: str | None = None
    unread_script: bool = False  # it is lettered in a script that cannot be read, such as Thai


@dataclass(frozen=True)
class Findings:
    """What one recogniser, or all of them, made of a photo."""

    matches: list[Match] = field(default_factory=list)
    unknown: list[Unknown] = field(default_factory=list)


@dataclass(frozen=True)
class PhotoResult:
    photo: str
    width: int
    height: int
    elapsed_ms: float
    matches: list[Match]
    unknown: list[Unknown]
    ranking: list[Candidate] = field(default_factory=list)
    advice: str | None = None  # why the photo gave little, and what to do about it
