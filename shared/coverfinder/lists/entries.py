"""What a book list says, whichever program wrote it."""

from dataclasses import dataclass, field
from datetime import date

from coverfinder.books.details import Details


@dataclass(frozen=True, slots=True)
class Entry:
    """One row."""

    line: int
    details: Details
    record: str = ""  # the other program's id: rows for one book with different ids are different copies
    shelf: str = ""
    owned: bool = False  # the row says so itself, whatever its shelf
    copies: int = 1
    place: str | None = None
    lent_to: str | None = None
    lent_since: date | None = None


@dataclass(frozen=True)
class RowProblem:
    line: int
    message: str
    left_out: bool  # otherwise the row was taken without the faulty cell


@dataclass
class BookList:
    format: str
    entries: list[Entry] = field(default_factory=list)
    problems: list[RowProblem] = field(default_factory=list)
    not_books: int = 0  # films, music, games, and a heading or a row of totals
    exact: bool = False  # our own export: a row is a copy, and `record` tells the books apart

    @property
    def failed(self) -> int:
        return sum(problem.left_out for problem in self.problems)

    @property
    def rows(self) -> int:
        return len(self.entries) + self.not_books + self.failed
