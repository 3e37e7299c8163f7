"""A scan and a shelf, each with all that its page shows."""

from dataclasses import dataclass

from coverfinder.books.records import Book
from coverfinder.catalogue.books import read_books
from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.corners import Corners
from coverfinder.scans.records import Change, Place, Scan, ScanPhoto, Spot, SpotState
from coverfinder.scans.store.places import get_place, unseen_copies
from coverfinder.scans.store.scans import get_scan, photos_of_scan, reference_photos
from coverfinder.scans.store.sightings import sightings_in_photo
from coverfinder.scans.store.spots import count_unchecked, spots_at_place, spots_in_scan
from coverfinder.scans.store.stocktake import changes_of_scan


@dataclass(frozen=True)
class SpotOutline:
    spot_id: int
    corners: Corners
    state: SpotState
    book: Book | None
    title: str | None  # of its book or, for a doubt, as it was read


@dataclass(frozen=True)
class OutlinedPhoto(ScanPhoto):
    outlines: list[SpotOutline]


@dataclass(frozen=True)
class ScanReport(Scan):
    photos: list[OutlinedPhoto]
    books: int
    doubts: int
    unchecked: int  # books of the place that this scan has neither seen nor found missing
    changes: list[Change]


@dataclass(frozen=True)
class UnseenCopy:
    copy_id: int
    book: Book


@dataclass(frozen=True)
class PlaceReport:
    place: Place
    spots: list[Spot]  # by row, each from left to right
    unseen: list[UnseenCopy]  # put here by hand
    photos: list[ScanPhoto]  # those that still show how it looks, newest first


def report_scan(catalogue: Catalogue, scan_id: int) -> ScanReport:
    with catalogue.snapshot():
        scan = get_scan(catalogue, scan_id)
        spots = {spot.id: spot for spot in spots_in_scan(catalogue, scan_id) if spot.state in ("named", "doubt")}
        photos = [
            OutlinedPhoto(**vars(photo.shown()), outlines=_outlines(catalogue, photo.id, spots))
            for photo in photos_of_scan(catalogue, scan_id)
        ]
        books = sum(spot.state == "named" for spot in spots.values())
        return ScanReport(
            **vars(scan),
            photos=photos,
            books=books,
            doubts=len(spots) - books,
            unchecked=count_unchecked(catalogue, scan_id),
            changes=changes_of_scan(catalogue, scan_id),
        )


def browse_shelf(catalogue: Catalogue, place_id: int) -> PlaceReport:
    with catalogue.snapshot():
        unseen = unseen_copies(catalogue, place_id)
        books = {book.id: book for book in read_books(catalogue, [book_id for _, book_id in unseen])}
        return PlaceReport(
            place=get_place(catalogue, place_id),
            spots=[spot for spot in spots_at_place(catalogue, place_id) if spot.state != "dismissed"],
            unseen=[UnseenCopy(copy_id, books[book_id]) for copy_id, book_id in unseen],
            photos=[photo.shown() for photo in reversed(reference_photos(catalogue, place_id))],
        )


def _outlines(catalogue: Catalogue, photo_id: int, spots: dict[int, Spot]) -> list[SpotOutline]:
    return [
        SpotOutline(
            spot.id,
            sighting.observed.corners,
            spot.state,
            spot.book,
            spot.book.title if spot.book else spot.reading.title,
        )
        for sighting in sightings_in_photo(catalogue, photo_id)
        if (spot := spots.get(sighting.spot_id or 0))
    ]
