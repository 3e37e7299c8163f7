"""The library as CSV: a row a copy, under column names that Goodreads knows."""

import csv
import io
from collections.abc import Iterable, Iterator

from coverfinder.books.isbn import as_isbn10
from coverfinder.catalogue.copies import Copy
from coverfinder.catalogue.listing import DetailedBook
from coverfinder.lists.cells import guarded, joined

# Excel needs the byte-order mark to read UTF-8. A reader that does not expect one spoils only the first heading.
_HEADINGS = (
    *("\ufeffCoverfinder Id", "Title", "Author", "Additional Authors", "ISBN", "ISBN13", "Publisher", "Year Published"),
    *("Series", "Bookshelves", "Private Notes", "Owned Copies", "Place", "Lent To", "Lent Since", "Date Added"),
    *("Added From", "Provisional Title"),
)
_CHUNK_LENGTH = 1 << 16


def csv_chunks(books: Iterable[DetailedBook]) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_HEADINGS)
    for book in books:
        copies: list[Copy | None] = [*book.copies] or [None]
        writer.writerows([guarded(cell) if cell else "" for cell in _cells(book, copy)] for copy in copies)
        if text.tell() > _CHUNK_LENGTH:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def _cells(book: DetailedBook, copy: Copy | None) -> tuple[str | None, ...]:
    return (
        str(book.id),
        book.title,
        book.authors[0] if book.authors else None,
        joined(book.authors[1:]),
        book.isbn and (as_isbn10(book.isbn) or book.isbn),  # a spreadsheet rounds thirteen digits, but not ten
        book.isbn,
        book.publisher,
        str(book.year) if book.year else None,
        book.series,
        joined(book.tags),
        book.notes,
        *(("1", copy.place, copy.lent_to, copy.lent_since) if copy else ("0", None, None, None)),
        book.added_at[:10],
        book.source,
        "yes" if book.provisional else None,
    )
