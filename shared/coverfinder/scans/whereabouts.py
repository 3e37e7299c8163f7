"""Books together with their copies, and where each copy was last seen."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from coverfinder.books.records import Book
from coverfinder.catalogue.books import as_book, edition_row
from coverfinder.catalogue.copies import Copy, copies_of
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.catalogue.pictures import PictureRecord, pictures_of
from coverfinder.recognition.results import Corners
from coverfinder.scans.store.sightings import last_sightings

_BATCH = 2000


@dataclass(frozen=True)
class Seen:
    seen_at: str
    photo_id: int
    width: int
    height: int
    corners: Corners


@dataclass(frozen=True)
class SeenCopy(Copy):
    seen: Seen | None


@dataclass(frozen=True, kw_only=True)
class ListedBook(Book):
    publisher: str | None
    year: int | None
    series: str | None
    tags: list[str]
    notes: str | None
    added_at: str
    copies: list[SeenCopy]


@dataclass(frozen=True, kw_only=True)
class BookPage(ListedBook):
    pictures: list[PictureRecord]
    editions: list[Book]  # the work's others


def listed_books(catalogue: Catalogue, ids: Sequence[int], *, with_sightings: bool = True) -> Iterator[ListedBook]:
    """In the order given. Ids that name no book are left out."""
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        copies = copies_of(catalogue, batch)
        seen = _seen(catalogue, [copy.id for held in copies.values() for copy in held]) if with_sightings else {}
        query = "SELECT editions.* FROM json_each(?) CROSS JOIN editions ON editions.id = value"
        for row in catalogue.execute(query, (json_list(batch),)).fetchall():
            yield ListedBook(
                **vars(as_book(row)),
                **{name: row[name] for name in ("publisher", "year", "series", "notes", "added_at")},
                tags=json.loads(row["tags"]),
                copies=[SeenCopy(**vars(copy), seen=seen.get(copy.id)) for copy in copies[row["id"]]],
            )


def every_book(catalogue: Catalogue) -> Iterator[ListedBook]:
    """The oldest first, and without the sightings, which no export carries."""
    return listed_books(catalogue, catalogue.column("SELECT id FROM editions ORDER BY id"), with_sightings=False)


def book_page(catalogue: Catalogue, book_id: int) -> BookPage:
    with catalogue.snapshot():
        work_id = edition_row(catalogue, book_id)["work_id"]
        others = catalogue.execute("SELECT * FROM editions WHERE work_id = ? AND id <> ? LIMIT 100", (work_id, book_id))
        return BookPage(
            **vars(next(listed_books(catalogue, [book_id]))),
            pictures=pictures_of(catalogue, book_id),
            editions=[as_book(row) for row in others],
        )


def _seen(catalogue: Catalogue, copy_ids: Sequence[int]) -> dict[int, Seen]:
    return {
        copy_id: Seen(last.photo.taken_at, last.photo.id, last.photo.width, last.photo.height, last.observed.corners)
        for copy_id, last in last_sightings(catalogue, copy_ids).items()
    }
