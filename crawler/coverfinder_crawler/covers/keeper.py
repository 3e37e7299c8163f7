"""Puts a source's covers into the catalogue. It adds, and takes away only a placeholder that it put there itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal

from coverfinder.books.details import Details
from coverfinder.books.records import Book
from coverfinder.books.titles import work_key
from coverfinder.catalogue.books import add_book, complete_book, delete_books, get_book, read_books
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import add_picture, books_with_picture, delete_picture, pictures_of
from coverfinder.sources.records import Item
from coverfinder.sources.store import crawls
from coverfinder_crawler.covers.likeness import HeldCovers
from coverfinder_crawler.covers.ownership import book_for

Tally = Literal["new_books", "new_covers", "unchanged", "duplicates", "no_cover", "failed"]  # fields of `Counts`

_THUMBNAIL_SIDE_PX = 300


@dataclass(frozen=True)
class Offer:
    """A picture that has passed for a cover and been stored, and what its source says it is."""

    details: Details
    origin: str  # the file or URL
    digest: str
    bits: bytes  # its perceptual hash
    side_px: int
    book_id: int | None = None  # where the source was asked about one book


class Keeper:
    """Call it inside a transaction, and `prepare` it before."""

    def __init__(self, catalogue: Catalogue, source_id: int) -> None:
        self._catalogue, self._source_id = catalogue, source_id
        self._twins: dict[str, dict[str, int]] = {}  # by the digests of the prepared offers

    @cached_property
    def _held(self) -> HeldCovers:
        return HeldCovers(self._catalogue)

    def prepare(self, offers: Sequence[Offer]) -> None:
        """All the work on pictures that keeping these will need. The first call may read every cover's file."""
        held, arriving = self._held, dict[str, bytes]()
        self._twins = {}
        for offer in offers:
            is_held = books_with_picture(self._catalogue, offer.digest)
            self._twins[offer.digest] = {} if is_held else held.twins_of(offer.digest, offer.bits, arriving)
            arriving[offer.digest] = offer.bits

    def keep(self, earlier: Item, offer: Offer) -> list[tuple[Item, Tally]]:
        """What became of the item, last; before it, any others that this one shows to have been placeholders."""
        details = offer.details
        work = None if details.provisional else work_key(details.title, details.authors)
        item = replace(earlier, outcome="cover", digest=offer.digest, work=work)
        same_art = earlier.digest == offer.digest
        # A file or an id that now holds other art under another title is another book.
        if not same_art and (work is None or work != earlier.work):
            item = replace(item, book_id=None, made_book=False)
        book = self._book(offer.book_id or item.book_id)
        if book and item.made_book:
            complete_book(self._catalogue, book.id, details, origin="reference")
        was_deleted = book is None and (item.made_book or offer.book_id)
        if same_art or was_deleted:  # what the user has taken out does not come back
            return [(item, "unchanged")]
        book = book or self._book(book_for(self._catalogue, details))
        if book and book.provisional and book.isbn and book.isbn == details.isbn:
            complete_book(self._catalogue, book.id, details, origin="reference")
        if book and not book.provisional and work is None:
            item = replace(item, work=work_key(book.full_title, book.authors))
        if twin := self._twin_of(offer):
            return self._keep_repeat(item, offer, book, twin)
        book_id = (
            book.id if book else add_book(self._catalogue, replace(details, source=offer.origin), origin="reference")
        )
        self._add(book_id, offer)
        item = replace(item, picture=offer.digest, book_id=book_id, made_book=item.made_book or book is None)
        return [(item, "new_covers" if book else "new_books")]

    def _twin_of(self, offer: Offer) -> str | None:
        twins = chain([offer.digest], self._twins[offer.digest])
        return next((twin for twin in twins if books_with_picture(self._catalogue, twin)), None)

    def _keep_repeat(self, item: Item, offer: Offer, book: Book | None, twin: str) -> list[tuple[Item, Tally]]:
        item = replace(item, picture=twin, book_id=book.id if book else None)
        others = [
            other for other in crawls.items_showing(self._catalogue, self._source_id, twin) if other.key != item.key
        ]
        if are_different_books([other.work for other in (*others, item) if other.work]):
            return [(self._take_back(shown), "no_cover") for shown in (*others, item)]
        holder = get_book(self._catalogue, books_with_picture(self._catalogue, twin)[0])
        if book and book.cover is None and book.work_id == holder.work_id:  # editions can share their art
            self._add(book.id, offer)
            return [(replace(item, picture=offer.digest), "new_covers")]
        if (book is None or book.id == holder.id) and self._outgrows(offer, twin):
            self._add(holder.id, offer)
            return [(replace(item, picture=offer.digest, book_id=holder.id), "new_covers")]
        return [(item, "duplicates")]

    def _outgrows(self, offer: Offer, twin: str) -> bool:
        """Whether the library has only a thumbnail of this art."""
        side_px = self._twins[offer.digest].get(twin)
        return side_px is not None and side_px < min(_THUMBNAIL_SIDE_PX, offer.side_px / 2)

    def _take_back(self, item: Item) -> Item:
        if book := self._book(item.book_id):
            for picture in pictures_of(self._catalogue, book.id):
                if picture.digest == item.picture and picture.origin == "crawler":
                    delete_picture(self._catalogue, picture.id)
            is_bare = not pictures_of(self._catalogue, book.id) and not crawls.is_users_book(self._catalogue, book.id)
            if item.made_book and is_bare:
                delete_books(self._catalogue, [book.id])
        return replace(item, outcome="placeholder", picture=None, book_id=None, made_book=False)

    def _add(self, book_id: int, offer: Offer) -> None:
        add_picture(self._catalogue, book_id, offer.digest, "cover", "crawler", offer.origin)
        self._held.add(offer.digest, offer.bits)

    def _book(self, book_id: int | None) -> Book | None:
        return next(read_books(self._catalogue, [book_id]), None) if book_id else None


def are_different_books(works: Sequence[str]) -> bool:
    """Whether one picture cannot be the cover of all these work keys: three titles, or two by different authors.

    Two titles alone may be one book, renamed or translated, and so is a title that merely goes on from another.
    """
    titles: list[str] = []
    for title in sorted({work.rpartition("|")[0] for work in works}):
        if not (titles and title.startswith(titles[-1])):
            titles.append(title)
    authors = {work.rpartition("|")[2] for work in works} - {""}
    return len(titles) > 2 or (len(titles) == 2 and len(authors) > 1)
