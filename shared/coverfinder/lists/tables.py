"""A list's bytes, to rows of cells under known column names."""

import csv
import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice

from coverfinder.base.errors import InvalidInputError, TooLargeError
from coverfinder.base.text import decoded
from coverfinder.books.titles import fold
from coverfinder.lists.formats import without_subjects

MAX_LIST_BYTES = 128 * 1024 * 1024
MAX_ROWS = 500_000

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_MAX_HEADER_LENGTH = 20_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a]")
_MARKUP = re.compile(r"\s*(?:%PDF|<[?!]|<html|\{\\rtf|\[?\s*\{\s*\")", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    line: int  # counted from 1
    delimiter: str
    columns: list[str]  # folded, without spaces


def lines_of(content: bytes) -> list[str]:
    if len(content) > MAX_LIST_BYTES:
        raise TooLargeError(f"the list is over the limit of {MAX_LIST_BYTES >> 20} MB; split it")
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise InvalidInputError("this is a workbook or an archive, not a list; save it as CSV")
    text = _TERMINAL_COLOUR.sub("", decoded(without_subjects(content)))
    if not text or text.isspace():
        raise InvalidInputError("the file is empty")
    if len(_NOT_TEXT.findall(text[:4096])) > 2 + len(text[:4096]) // 50 or _MARKUP.match(text[:4096]):
        raise InvalidInputError("not a book list; save it as CSV or as plain text")
    # A row may span lines, so the rows themselves are counted later. This only keeps memory bounded.
    lines = list(islice(io.StringIO(text, newline=""), 4 * MAX_ROWS + 1))
    if len(lines) > 4 * MAX_ROWS:
        raise too_many_rows()
    return lines


def too_many_rows() -> TooLargeError:
    return TooLargeError(f"the list is over the limit of {MAX_ROWS:,} rows; split it")


def find_header(lines: list[str], naming: Container[str], known: Container[str]) -> Header | None:
    """The early line with the most `known` columns, one of them `naming` a book. Notes may stand above it."""
    best, most = None, 0
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        opens_block = index == 0 or not lines[index - 1].strip() or is_decoration(lines[index - 1])
        for delimiter in _DELIMITERS if len(line) < _MAX_HEADER_LENGTH else "":
            columns = [fold(cell).replace(" ", "") for cell in split_line(line, delimiter)]
            count = len({column for column in columns if column in known})
            # Further down, a lone "Title" or "Name" may well be a book.
            if (
                count > most
                and any(column in naming for column in columns)
                and (count > 1 or (opens_block and index < 4))
            ):
                best, most = Header(index + 1, delimiter, columns), count
    return best


def split_line(line: str, delimiter: str) -> list[str]:
    return next(rows_of([line], delimiter), (0, []))[1]


def rows_of(lines: list[str], delimiter: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that holds anything.

    A quotation mark that breaks the rules of CSV is text, so that it never swallows the rows after it.
    """
    csv.field_size_limit(MAX_LIST_BYTES)
    reread = 0
    while start < len(lines):
        first = start
        remaining = map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)) and not (len(cells) == 1 and is_decoration(cells[0])):
                    yield start + 1, cells
                start = first + reader.line_num
        except csv.Error:
            reread += first + reader.line_num - start
            if reread > 10 * len(lines):  # the work would grow with the square of the lines
                raise InvalidInputError(f"from line {start + 1}, too many quotation marks are never closed") from None
            yield start + 1, _split_leniently(lines[start].rstrip("\r\n"), delimiter)
            start += 1


def is_decoration(line: str) -> bool:
    """A code fence, a comment, or Excel's line that names the delimiter."""
    return line.startswith(("```", "# ", "## ", "sep="))


def _split_leniently(line: str, delimiter: str) -> list[str]:
    """Only a cell that is quoted from end to end counts as quoted."""
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *(?:[{delimiter}]|$)|([^{delimiter}]*)(?:[{delimiter}]|$)')
    cells = [
        plain if plain is not None else quoted.replace('""', '"')
        for quoted, plain in (found.groups() for found in cell.finditer(line))
    ]
    return cells if line.endswith(delimiter) else cells[:-1]
