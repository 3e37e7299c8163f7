"""Which book in the catalogue a source is speaking of."""

from dataclasses import replace

from coverfinder.books.details import Details
from coverfinder.books.titles import split_title, title_key, work_key
from coverfinder.catalogue.books import editions_with_key
from coverfinder.catalogue.cover_files import book_named_by
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.identity import find_book
from coverfinder_crawler.formats.series_titles import readings_without_series


def book_for(catalogue: Catalogue, details: Details) -> int | None:
    """That very edition; failing it, another edition of the work, for which its art is a further cover."""
    if details.provisional:
        return book_named_by(catalogue, details)
    readings = [details, *(readings_without_series(details) if details.authors else ())]
    return next(filter(None, (_book_named(catalogue, reading) for reading in readings)), None)


def _book_named(catalogue: Catalogue, details: Details) -> int | None:
    if book_id := find_book(catalogue, details):
        return book_id
    if not details.authors:
        return None
    works = editions_with_key(catalogue, work_key(details.title, details.authors))
    editions = [book for book in works if is_same_title(book.full_title, details.title)]
    if editions:
        return min(editions, key=lambda book: bool(book.cover)).id
    return find_book(catalogue, replace(details, isbn=None))  # also knows what a book was called before an edit


def is_same_title(first: str, second: str) -> bool:
    """A subtitle may be left out, but two that differ are two books: "Star Wars: Thrawn", "Star Wars: Ahsoka"."""
    subtitles = {split_title(title).subtitle for title in (first, second)} - {"", "a novel"}
    return title_key(first) == title_key(second) and len(subtitles) < 2
