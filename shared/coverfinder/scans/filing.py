"""The record that an answer in review stands for: a known one, or a new one."""

from collections.abc import Sequence
from dataclasses import replace

from coverfinder.books.details import Details
from coverfinder.books.likeness import foreign_words, holds, may_be_one_title, share_an_author
from coverfinder.books.records import Book
from coverfinder.books.titles import fold, surname, work_key
from coverfinder.catalogue.books import add_book, complete_book, editions_with_key, find_or_add_book, get_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.identity import find_book
from coverfinder.recognition.naming.proposals.word_classes import IMPRINTS, PUBLISHER_WORDS
from coverfinder.scans.records import Reading
from coverfinder.scans.store.claims import mark_found_by_scan

_TEXTS = """SELECT text FROM copies CROSS JOIN spots ON copy_id = copies.id CROSS JOIN sightings ON spot_id = spots.id
            WHERE edition_id = ?"""


def as_proposed(read: Reading) -> Details:
    return Details(read.title or "", read.authors, read.isbn, year=read.year)


def record_for(catalogue: Catalogue, read: Reading, answer: Details) -> int:
    """Taking the proposal as it stands is not typing it."""
    dated = replace(answer, year=answer.year or read.year)
    if (read.title or read.isbn) and dated == as_proposed(read):
        book_id, is_new = _file_proposal(catalogue, read, dated)
    else:
        is_barcode = read.isbn and answer == Details(isbn=read.isbn)
        book_id, is_new = find_or_add_book(catalogue, answer, origin="read" if is_barcode else "typed")
    if is_new:
        mark_found_by_scan(catalogue, book_id)
    return book_id


def _file_proposal(catalogue: Catalogue, read: Reading, proposed: Details) -> tuple[int, bool]:
    book_id = find_book(catalogue, proposed) or _by_surname(catalogue, proposed)
    if book_id is None or _is_namesake(catalogue, get_book(catalogue, book_id), read):
        return add_book(catalogue, proposed, origin=read.origin), True
    complete_book(catalogue, book_id, proposed, origin=read.origin)
    return book_id, False


def _by_surname(catalogue: Catalogue, proposed: Details) -> int | None:
    """A spine often has the surname alone, and seldom the subtitle."""
    if proposed.isbn or not proposed.authors:
        return None
    for book in editions_with_key(catalogue, work_key(proposed.full_title, proposed.authors)):
        if share_an_author(book.authors, proposed.authors) and may_be_one_title(book.full_title, proposed.full_title):
            return book.id
    return None


def _is_namesake(catalogue: Catalogue, known: Book, read: Reading) -> bool:
    """Where one of the two names no author, the lettering says whether it is someone else's book."""
    if (read.isbn and read.isbn == known.isbn) or bool(known.authors) == bool(read.authors):
        return False
    if known.authors:
        return _credits_another(read.text, known.full_title, known.authors)
    texts = [text for text in catalogue.column(_TEXTS, (known.id,)) if text]
    return bool(texts) and all(_credits_another(text, known.full_title, read.authors) for text in texts)


def _credits_another(text: str, title: str, authors: Sequence[str]) -> bool:
    if any(holds(fold(text), surname(author)) for author in authors):
        return False
    others = set(foreign_words(text, " ".join([title, *authors]))) - IMPRINTS - PUBLISHER_WORDS
    return any(len(word) > 3 and word.isalpha() for word in others)
