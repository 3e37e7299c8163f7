"""How a list would be read, for the user to check before anything is stored."""

from dataclasses import dataclass

from coverfinder.catalogue.database import Catalogue
from coverfinder.lists.columns import Column
from coverfinder.lists.entries import ListOptions, RowProblem
from coverfinder.lists.owned_groups import ListShelf, shelves_of
from coverfinder.lists.reading import look_at_list

_BOOKS_SHOWN = 3
_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class PreviewBook:
    title: str  # with its volume
    authors: list[str]
    isbn: str | None


@dataclass(frozen=True)
class Preview:
    format: str
    rows: int
    ask: bool  # the user has not yet said of every shelf whether it is owned
    shelves: list[ListShelf]
    columns: list[Column]  # none for a list with a title or an ISBN on each line
    encoding: str | None  # null for a workbook
    encoding_inferred: bool  # from the text alone, so it may be wrong
    books: list[PreviewBook]  # the first few; where the encoding was inferred, those that would show a wrong one
    failed: int
    problems: list[RowProblem]  # the first few
    refusal: str | None  # why it cannot be imported until its columns are explained


def preview_list(catalogue: Catalogue, content: bytes, name: str, options: ListOptions | None = None) -> Preview:
    listed = look_at_list(content, name, options)
    shelves = shelves_of(catalogue, listed)
    shown = [entry.details for entry in listed.entries[:5000]]
    if listed.encoding_inferred or (options and options.encoding):
        shown.sort(key=lambda details: "".join([details.title, *details.authors]).isascii())
    return Preview(
        format=listed.format,
        rows=listed.rows,
        ask=not all(shelf.answered for shelf in shelves),
        shelves=shelves,
        columns=listed.columns,
        encoding=listed.encoding,
        encoding_inferred=listed.encoding_inferred,
        books=[PreviewBook(book.full_title, list(book.authors), book.isbn) for book in shown[:_BOOKS_SHOWN]],
        failed=listed.failed,
        problems=listed.problems[:_PROBLEMS_SHOWN],
        refusal=listed.refusal,
    )
