"""Reading a book list. A faulty row is reported by its line, and stops no other."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from pathlib import Path

from ftfy import fix_encoding

from coverfinder.base.errors import CoverfinderError, InvalidInputError, NotFoundError, TooLargeError
from coverfinder.books.details import Details, one_line
from coverfinder.books.isbn import is_rounded, parse_isbn_cell, resembles_isbn
from coverfinder.books.titles import fold
from coverfinder.catalogue.place_names import place_name
from coverfinder.lists.cells import date_in, items_of, unguarded, whole_number, year_in
from coverfinder.lists.entries import BookList, Entry, RowProblem
from coverfinder.lists.formats import (
    COLUMNS,
    ISBN_FIELDS,
    KNOWN_COLUMNS,
    NAMING_COLUMNS,
    OWN,
    Format,
    Row,
    format_of,
)
from coverfinder.lists.tables import MAX_LIST_BYTES, MAX_ROWS, Header, find_header, lines_of, rows_of, too_many_rows
from coverfinder.lists.typed_lists import HEADING, typed_rows

SUFFIXES = frozenset({".csv", ".tab", ".text", ".tsv", ".txt"})
MAX_COPIES_A_ROW = 1000
MAX_COPIES = 1_000_000

_BLANK_ROW = dict.fromkeys(COLUMNS, "")
_MISALIGNED = "misaligned"  # a key of the rows that have more cells than there are columns
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum", re.IGNORECASE)  # a last row that someone has added
_YES = frozenset({"yes", "y", "true", "x"})
_NO_ISBN = frozenset({"", "n a", "na", "none", "null", "0"})


def read_list_file(path: Path, name: str) -> BookList:
    try:
        with path.open("rb") as file:
            return read_list(file.read(MAX_LIST_BYTES + 1), name)
    except OSError as error:
        raise NotFoundError(f"{name}: {error.strerror}") from None


def read_list(content: bytes, name: str) -> BookList:
    """`name` starts every message, and becomes the source of the books."""
    try:
        return _parsed(lines_of(content), name)
    except CoverfinderError as error:
        raise type(error)(f"{name}: {error}") from None


def _parsed(lines: list[str], name: str) -> BookList:
    header = find_header(lines, NAMING_COLUMNS, KNOWN_COLUMNS)
    rows: Iterable[tuple[int, dict[str, str]]]
    if header and sum(map(bool, header.columns)) > 1:
        list_format = format_of(header.columns)
        rows = _table_rows(lines, header)
    else:
        list_format = Format("plain list")
        rows = typed_rows(lines, header.line if header else 0)
    if len(lines) > MAX_ROWS and len(rows := list(islice(rows, MAX_ROWS + 1))) > MAX_ROWS:
        raise too_many_rows()
    listed = BookList(list_format.name, exact=list_format is OWN)
    repair = unguarded if listed.exact else _repaired
    for line, cells in rows:
        _RowReader(listed, line, list_format, _BLANK_ROW | {key: repair(text) for key, text in cells.items()}).read(
            name
        )
    if sum(entry.copies for entry in listed.entries) > MAX_COPIES:
        raise TooLargeError(f"the list is over the limit of {MAX_COPIES:,} copies")
    return listed


def _table_rows(lines: list[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    positions = {
        field: header.columns.index(found)
        for field, columns in COLUMNS.items()
        if (found := next((column for column in columns if column in header.columns), None))
    }
    rows = rows_of(lines, header.delimiter, header.line - 1)
    _, headings = next(rows)
    for line, cells in rows:
        if cells != headings:  # as where two exports were joined
            row = {field: text for field, at in positions.items() if at < len(cells) and (text := cells[at].strip())}
            if any(map(str.strip, cells[len(headings) :])):
                row[_MISALIGNED] = header.delimiter
            if (
                line > len(lines) - 3
                and _TOTAL.fullmatch(cells[0].strip())
                and row.get("authors", cells[0]) == cells[0]
            ):
                row["item_type"] = "total"
            yield line, row


def _repaired(text: str) -> str:
    """A spreadsheet that opens UTF-8 as its local encoding saves "Brontë" as "BrontÃ«"."""
    return text if text.isascii() else fix_encoding(text)


class _RowReader:
    """Adds one row to the list: as an entry, as a problem, or as something other than a book."""

    def __init__(self, listed: BookList, line: int, list_format: Format, row: Row) -> None:
        self.listed, self.line, self.format, self.row = listed, line, list_format, row

    def read(self, source: str) -> None:
        if self.row["item_type"] and fold(self.row["item_type"]) not in ("book", "books"):
            self.listed.not_books += 1
            if self.row["item_type"] == HEADING:
                self._warn(f"{self.row['title'][:40]!r} was taken for a heading; if it is a book, add it by itself")
            return
        try:
            self.listed.entries.append(self._entry(source))
        except CoverfinderError as error:
            self.listed.problems.append(RowProblem(self.line, str(error), left_out=True))

    def _entry(self, source: str) -> Entry:
        row = self.row
        if _MISALIGNED in row:
            raise InvalidInputError(f"more cells than columns; put quotes around text that holds {row[_MISALIGNED]!r}")
        title, series = self.format.title_and_series(row)
        details = Details(
            title=title,
            authors=self.format.authors(row),
            isbn=self._isbn(),
            publisher=self.format.publisher(row),
            year=year_in(self.format.year(row)),
            series=series,
            tags=items_of(row["tags"]),
            notes=row["notes"],
            source=row["source"] if self.listed.exact else source,
            provisional=bool(row["provisional"]) and fold(row["provisional"]) in _YES,
        )
        borrower = one_line(row["lent_to"], "the borrower's name")
        return Entry(
            line=self.line,
            details=details,
            record=row["record"],
            shelf=one_line(self.format.shelf(row), "the shelf's name"),
            owned=self._owned(details),
            copies=self._copies(),
            place=place_name(row["place"]) if row["place"] else None,
            lent_to=borrower or None,
            lent_since=self._lent_since() if borrower else None,
        )

    def _isbn(self) -> str | None:
        cells = [self.row[field] for field in ISBN_FIELDS if self.row[field]]
        if self.row["isbns"]:  # LibraryThing lists several, and Calibre mixes them with other ids
            cells[-1:] = [cell for cell in cells[-1].split(",") if ":" not in cell or "isbn:" in cell]
        if isbn := next(filter(None, map(parse_isbn_cell, cells)), None):
            return isbn
        for cell in cells:
            if is_rounded(cell):
                self._warn(f"a spreadsheet has rounded the ISBN to {cell}; format the column as text, or export again")
            elif fold(cell) not in _NO_ISBN and (resembles_isbn(cell) or not self.format.other_ids):
                self._warn(f"{cell[:40]!r} is not an ISBN: its length or check digit is wrong")
            else:
                continue
            break
        return None

    def _owned(self, details: Details) -> bool:
        """Few people fill in the column for this, so only a yes counts."""
        stated = self.row["owned"]
        return bool(stated and (whole_number(stated) or fold(stated) in _YES)) or "owned" in details.tags

    def _copies(self) -> int:
        written = self.row["copies"]
        count = whole_number(written) if written else 1
        if count is None:
            self.listed.problems.append(
                RowProblem(self.line, f"{written[:40]!r} is no number of copies, so one is taken", False)
            )
        if count and count > MAX_COPIES_A_ROW:
            raise TooLargeError(f"{count:,} copies are over the limit of {MAX_COPIES_A_ROW:,} a row")
        return count or (0 if count == 0 and self.listed.exact else 1)

    def _lent_since(self) -> date:
        written = self.row["lent_since"]
        since = date_in(written)
        if written and not since:
            self._warn(f"the loan's date {written[:40]!r} is unclear, so today is used; write it as YYYY-MM-DD")
        return since or date.today()

    def _warn(self, message: str) -> None:
        if not self.row["title"]:
            raise InvalidInputError(message)
        self.listed.problems.append(RowProblem(self.line, message, left_out=False))
