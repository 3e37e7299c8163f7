"""Open Library, asked only about the user's own books that lack a cover or a title, and about each only once."""

from rapidfuzz import fuzz

from coverfinder.books.records import Book
from coverfinder.books.titles import fold, surname, work_key
from coverfinder.catalogue.books import complete_book, read_books
from coverfinder.catalogue.database import Catalogue
from coverfinder.sources.searches import search_words
from coverfinder.sources.store.crawls import incomplete_books
from coverfinder_crawler.covers.ownership import is_same_title
from coverfinder_crawler.formats.listing import RemoteBook
from coverfinder_crawler.network.open_library import ISBNS_A_REQUEST, OpenLibrary, Record
from coverfinder_crawler.visit import Visit


def crawl_open_library(visit: Visit, *, only_untitled: bool = False) -> None:
    library = OpenLibrary(visit.settings, visit.fetcher)
    books = [book for book in incomplete_books(visit.catalogue) if book.provisional or not only_untitled]
    visit.expect(len(books))
    wanted = [book for book in books if visit.is_wanted(str(book.id), _version(book))]
    wanted.sort(key=lambda book: visit.has_failed(str(book.id)))  # so that one refused cover cannot block the rest
    for start in range(0, len(wanted), ISBNS_A_REQUEST):
        batch = wanted[start : start + ISBNS_A_REQUEST]
        isbns = [book.isbn for book in batch if book.isbn]
        visit.ledger.check_still_wanted()
        editions = library.by_isbn(isbns) if isbns else {}
        for listed in batch:
            edition = editions.get(listed.isbn or "")
            if book := _completed(visit.catalogue, listed.id, edition):
                visit.ledger.check_still_wanted()
                record = None if book.cover else _with_cover(library, book, edition)
                images = (record.cover_url,) if record and record.cover_url else ()
                if listed.isbn and not editions and not images:  # Open Library also answers with nothing on an error
                    visit.note_doubtful_miss(str(book.id), _version(book))
                    continue
                # A cover's id names a picture that never changes.
                listing = RemoteBook(str(book.id), record.details if record else None, images, updated="never")
                visit.take_listing(listing, _version(book), book.id)


def _completed(catalogue: Catalogue, book_id: int, edition: Record | None) -> Book | None:
    """The book as it now is, with the edition's title if it had none. None if it has been deleted meanwhile."""
    with catalogue.transaction():
        book = next(read_books(catalogue, [book_id]), None)
        if book and book.provisional and edition and edition.details.isbn == book.isbn:
            complete_book(catalogue, book_id, edition.details, origin="reference")
        return next(read_books(catalogue, [book_id]), None)


def _with_cover(library: OpenLibrary, book: Book, edition: Record | None) -> Record | None:
    if edition and edition.cover_url and _could_be(book, edition):
        return edition
    words = search_words(book.full_title, book.authors) if book.authors and not book.provisional else None
    works = library.search(words) if words else []  # a title alone fits too many books
    fitting = (
        work for work in works if is_same_title(book.full_title, work.details.title) and _shares_author(book, work)
    )
    return next((work for work in fitting if work.cover_url), None)


def _could_be(book: Book, edition: Record) -> bool:
    """A mistyped or reused ISBN would otherwise bring another book's cover."""
    return fuzz.token_set_ratio(fold(book.title), fold(edition.details.title)) >= 80


def _shares_author(book: Book, record: Record) -> bool:
    return not set(map(surname, book.authors)).isdisjoint(map(surname, record.details.authors))


def _version(book: Book) -> str:
    """A book is asked about again once the user corrects it."""
    return f"{book.isbn} {work_key(book.full_title, book.authors)}"
