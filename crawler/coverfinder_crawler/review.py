"""What Open Library does for somebody who is scanning: it names bare ISBNs, and proposes records for unknown books."""

from functools import partial

from coverfinder.base.errors import CoverfinderError
from coverfinder.books.isbn import parse_isbn
from coverfinder.sources.records import OPEN_LIBRARY, Source
from coverfinder.sources.store import lookups, sources
from coverfinder.sources.store.crawls import incomplete_books
from coverfinder.sources.store.lookups import ProposedBook
from coverfinder_crawler.crawling import Crawler
from coverfinder_crawler.errors import quotable
from coverfinder_crawler.kinds.open_library import crawl_open_library
from coverfinder_crawler.network.open_library import OpenLibrary

MAX_PROPOSALS = 10


def answer_lookups(crawler: Crawler) -> None:
    """Answers every waiting question. After a failure the others are not sent either."""
    catalogue = crawler.catalogue
    while (lookup := lookups.next_lookup(catalogue)) and (source := _switched_on(crawler)):
        try:
            with crawler.fetcher_for(source) as fetcher:
                proposals = _proposals(OpenLibrary(crawler.settings, fetcher), lookup.question)
        except CoverfinderError as error:
            lookups.fail_waiting_lookups(catalogue, quotable(str(error)))
        else:
            lookups.answer_lookup(catalogue, lookup.id, proposals)


def complete_scanned_isbns(crawler: Crawler) -> None:
    """Gives a title, authors and a cover to each book that has only an ISBN. Hold the crawl lock."""
    source = _switched_on(crawler)
    if source and not source.queued and any(book.provisional for book in incomplete_books(crawler.catalogue)):
        crawler.crawl(source, partial(crawl_open_library, only_untitled=True))


def _switched_on(crawler: Crawler) -> Source | None:
    source = sources.source_at(crawler.catalogue, OPEN_LIBRARY)
    return source if source and source.enabled else None


def _proposals(library: OpenLibrary, question: str) -> list[ProposedBook]:
    isbn = parse_isbn(question)
    records = list(library.by_isbn([isbn]).values()) if isbn else library.search(question)
    books = [(record.details, record.readers) for record in records[:MAX_PROPOSALS]]
    return [ProposedBook(book.title, list(book.authors), book.isbn, book.year, readers) for book, readers in books]
