"""A Calibre library folder, which is only ever read."""

from functools import partial
from pathlib import Path

from coverfinder.books.details import Details
from coverfinder.sources.calibre import CalibreBook, read_calibre_library
from coverfinder_crawler.errors import StopError
from coverfinder_crawler.formats.listing import details_of
from coverfinder_crawler.visit import Visit


def crawl_calibre(visit: Visit) -> None:
    root = Path(visit.source.location)
    if not (root / "metadata.db").is_file():
        raise StopError(f"{root}: the Calibre library is not there; is its disk connected?")
    books = read_calibre_library(root)
    visit.expect(len(books))
    for book in books:
        if book.cover is None:
            visit.note_no_cover(book.uuid)
        else:
            visit.take_file(book.uuid, book.cover, partial(_read, book, book.cover), repr(book))


def _read(book: CalibreBook, cover: Path) -> tuple[Details | None, Path]:
    return details_of(book.title, book.authors, book.isbns), cover
