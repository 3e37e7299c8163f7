"""Telling a correction of a spot's book from the answer that it is another book."""

from collections.abc import Collection
from dataclasses import replace

from coverfinder.books.details import Details
from coverfinder.books.titles import fold
from coverfinder.catalogue.books import edit_book
from coverfinder.catalogue.copies import get_copy
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.identity import find_book
from coverfinder.catalogue.merging import merge_books
from coverfinder.scans.records import Spot
from coverfinder.scans.store.claims import has_own_record


def correct_in_place(catalogue: Catalogue, spot: Spot, answer: int | Details, emptied: Collection[str]) -> bool:
    """Mend the record, which keeps its id, notes and loan, if the answer is about it. Tells whether it was."""
    if spot.book is None or spot.copy_id is None:
        return False
    same_title = isinstance(answer, Details) and fold(answer.title) == fold(spot.book.title)
    if isinstance(answer, Details) and same_title:  # the form has no field for these
        answer = replace(answer, volume=spot.book.volume, series=spot.book.series)
    meant = answer if isinstance(answer, int) else find_book(catalogue, answer)
    is_own = has_own_record(catalogue, spot.id)
    if meant not in (None, spot.book.id):
        # The loan was of the book that stands here, whatever it was taken for.
        if follows := is_own and get_copy(catalogue, spot.copy_id).lent_to is not None:
            merge_books(catalogue, [spot.book.id], into=meant)
        return follows
    if isinstance(answer, int):
        return True
    shares_names = same_title and set(answer.authors) & set(spot.book.authors)
    if not (meant or is_own or (shares_names and not (answer.isbn and spot.book.isbn))):
        return False
    edit_book(catalogue, spot.book.id, {name: getattr(answer, name) for name in (*answer.given_fields(), *emptied)})
    return True
