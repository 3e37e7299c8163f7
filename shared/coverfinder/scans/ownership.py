"""Do I own this? The answers come from the catalogue as it is, and nothing is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from coverfinder.books.details import Details
from coverfinder.books.records import Book
from coverfinder.catalogue.books import editions_of
from coverfinder.catalogue.copies import copies_of
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.identity import find_book
from coverfinder.photos.corners import Corners
from coverfinder.recognition.results import SURE, Match, PhotoResult, Unknown
from coverfinder.scans.records import PlaceRef
from coverfinder.scans.store.scans import as_place

Verdict = Literal["yes", "other_edition", "no", "unsure"]

_WORTH_A_LOOK = 0.4  # a candidate's score


@dataclass(frozen=True)
class OwnedCopy:
    id: int
    book: Book
    place: PlaceRef | None
    lent_to: str | None


@dataclass(frozen=True)
class Ownership:
    photo: int | None  # its number in the job
    corners: Corners | None
    verdict: Verdict
    book: Book | None  # if unsure, the one that it may be
    title: str | None
    isbn: str | None
    copies: list[OwnedCopy]  # of any edition


def owned_in_photos(catalogue: Catalogue, results: Sequence[PhotoResult]) -> list[Ownership]:
    answers = []
    for number, result in enumerate(results):
        answers += [_of_match(catalogue, number, match) for match in result.matches]
        answers += [_of_unknown(catalogue, number, unknown) for unknown in result.unknown]
    return answers


def owned_by_isbn(
    catalogue: Catalogue, isbn: str, photo: int | None = None, corners: Corners | None = None
) -> Ownership:
    """An ISBN names one edition. Books that were entered without theirs cannot be found by it."""
    details = Details(isbn=isbn)
    book, copies = _holdings(catalogue, find_book(catalogue, details))
    return Ownership(
        photo, corners, _edition_verdict(book, copies), book, book.title if book else None, details.isbn, copies
    )


def _of_match(catalogue: Catalogue, photo: int, match: Match) -> Ownership:
    book, copies = _holdings(catalogue, match.book.id)
    verdict: Verdict = "no" if not copies else "yes" if match.confidence >= SURE else "unsure"
    if match.by == "barcode":
        verdict = _edition_verdict(book, copies)
    return Ownership(photo, match.corners, verdict, book, match.book.title, match.book.isbn, copies)


def _of_unknown(catalogue: Catalogue, photo: int, unknown: Unknown) -> Ownership:
    if unknown.isbn:
        return owned_by_isbn(catalogue, unknown.isbn, photo, unknown.corners)
    for candidate in unknown.candidates:
        book, copies = _holdings(catalogue, candidate.book.id)
        if copies and candidate.score >= _WORTH_A_LOOK:
            return Ownership(photo, unknown.corners, "unsure", book, unknown.title, None, copies)
    return Ownership(photo, unknown.corners, "no" if unknown.title else "unsure", None, unknown.title, None, [])


def _edition_verdict(book: Book | None, copies: list[OwnedCopy]) -> Verdict:
    return "no" if not copies else "yes" if any(copy.book == book for copy in copies) else "other_edition"


def _holdings(catalogue: Catalogue, book_id: int | None) -> tuple[Book | None, list[OwnedCopy]]:
    """The book, unless it has been deleted, and the copies of its work."""
    editions = {book.id: book for book in editions_of(catalogue, book_id or 0)}
    copies = [
        OwnedCopy(copy.id, editions[copy.book_id], as_place(copy.place_id, copy.place or ""), copy.lent_to)
        for own in copies_of(catalogue, list(editions)).values()
        for copy in own
    ]
    return editions.get(book_id or 0), copies
