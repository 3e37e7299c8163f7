"""The sample that an empty library offers: a few books, and a photo in which to find them."""

from dataclasses import dataclass

from coverfinder.base.settings import DataFolder
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, delete_books, edition_row
from coverfinder.catalogue.copies import add_copy, copies_of
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history.recording import recorded
from coverfinder.catalogue.identity import find_book
from coverfinder.catalogue.origins import is_persons, origins_of
from coverfinder.catalogue.pictures import add_picture, delete_picture, pictures_of, store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS, SampleBook
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import SamplePhoto, bookcase_photo

SOURCE = "sample"
BOOKS = CLASSICS[:12]


@dataclass(frozen=True)
class Removal:
    removed: int
    kept: int  # placed, lent, edited or imported since, and so the user's own by now


def sample_photo() -> SamplePhoto:
    """Every sample book, by its cover or its spine, and one spine that is not among them."""
    covers = [(book, True) for book in BOOKS[:3]]
    spines = [(book, False) for book in (*BOOKS[4:], CLASSICS[15])]
    return bookcase_photo([covers, [*spines, (BOOKS[3], True)]], size=(1700, 1700), seed=3)


def add_sample(catalogue: Catalogue, folder: DataFolder) -> None:
    """A title that the library already has is left as it is."""
    digests = [store_picture(folder, PictureFile(as_jpeg(draw_cover(book)))) for book in BOOKS]
    with recorded(catalogue, "import", "Added the sample"):
        for book, digest in zip(BOOKS, digests, strict=True):
            if find_book(catalogue, _details(book)) is None:
                book_id = add_book(catalogue, _details(book), origin="reference")
                add_picture(catalogue, book_id, digest, "cover", "user", SOURCE)
                add_copy(catalogue, book_id)


def sample_pictures(catalogue: Catalogue) -> dict[int, int]:
    """The id of each drawn cover that is in the library, by its book's id."""
    book_ids = filter(None, (find_book(catalogue, _details(book)) for book in BOOKS))
    pictures = (picture for book_id in book_ids for picture in pictures_of(catalogue, book_id))
    return {picture.book_id: picture.id for picture in pictures if picture.source == SOURCE}


def remove_sample(catalogue: Catalogue) -> Removal:
    """A book that the user has made their own only loses its drawn cover."""
    with recorded(catalogue, "delete", "Removed the sample"):
        pictures = sample_pictures(catalogue)
        for picture_id in pictures.values():
            delete_picture(catalogue, picture_id)
        removed = delete_books(catalogue, [book_id for book_id in pictures if not _is_used(catalogue, book_id)])
    return Removal(removed, len(pictures) - removed)


def _details(book: SampleBook) -> Details:
    return Details(title=book.title, authors=(book.author,), source=SOURCE)


def _is_used(catalogue: Catalogue, book_id: int) -> bool:
    copies = copies_of(catalogue, [book_id])[book_id]
    return bool(
        any(map(is_persons, origins_of(edition_row(catalogue, book_id)).values()))
        or any(picture.origin != "crawler" for picture in pictures_of(catalogue, book_id))
        or len(copies) > 1
        or any(copy.place_id or copy.lent_to for copy in copies)
    )
