"""The words in which entries say what was done."""

from collections.abc import Sequence

from coverfinder.catalogue.books import read_books
from coverfinder.catalogue.database import Catalogue


def counted(count: int, thing: str, things: str | None = None) -> str:
    return f"{count:,} {thing if count == 1 else things or f'{thing}s'}"


def named_books(catalogue: Catalogue, book_ids: Sequence[int]) -> str:
    """One or two by title, and more by their number."""
    titles = [book.full_title for book in read_books(catalogue, book_ids)]
    return " and ".join(f"“{title}”" for title in titles) if len(titles) in (1, 2) else counted(len(titles), "book")
