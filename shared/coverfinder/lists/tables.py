"""A list's bytes, to sheets of lines, and those to rows of cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from coverfinder.base.errors import InvalidInputError, TooLargeError
from coverfinder.base.text import encoding_of
from coverfinder.lists import workbooks
from coverfinder.lists.entries import BookList
from coverfinder.lists.formats import stated_encoding
from coverfinder.lists.headings import Meaning, heading_key, meaning_of

MAX_LIST_BYTES = 128 * 1024 * 1024
MAX_ROWS = 500_000
DELIMITERS = ",;\t|"

_HEADER_WITHIN_LINES = 30
_MAX_HEADER_LENGTH = 20_000
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a]")
_MARKUP = re.compile(r"\s*(?:%PDF|<[?!]|<html|\{\\rtf|\[?\s*\{\s*\")", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    lines: list[str]
    name: str = ""  # only where a workbook has several
    is_hidden: bool = False


@dataclass(frozen=True)
class Header:
    line: int  # counted from 1
    delimiter: str
    named_columns: int


def open_sheets(content: bytes, encoding: str | None, listed: BookList) -> list[Sheet]:
    """Those that hold anything; a text file is one. Notes the encoding in `listed`."""
    if len(content) > MAX_LIST_BYTES:
        raise TooLargeError(f"the list is over the limit of {MAX_LIST_BYTES >> 20} MB; split it")
    if content.startswith(workbooks.SIGNATURES):
        sheets = [Sheet(lines, name, is_hidden) for name, is_hidden, lines in workbooks.sheets_of(content)]
    else:
        listed.encoding = encoding or stated_encoding(content) or encoding_of(content)
        sheets = [Sheet(_lines_of(content, listed.encoding))]
        listed.encoding_inferred = not (encoding or codecs.lookup(listed.encoding).name.startswith(("utf", "ascii")))
        listed.encoding_inferred &= not content.isascii()
    sheets = [sheet for sheet in sheets if any(map(str.strip, sheet.lines))]
    if not sheets:
        raise InvalidInputError("the file is empty")
    return sheets if len(sheets) > 1 else [Sheet(sheets[0].lines)]


def _lines_of(content: bytes, encoding: str) -> list[str]:
    try:
        # A row may span lines, so the rows themselves are counted later. This only keeps memory bounded.
        lines = list(islice(io.TextIOWrapper(io.BytesIO(content), encoding, "replace", newline=""), 4 * MAX_ROWS + 1))
    except (LookupError, ValueError):
        raise InvalidInputError(f"it cannot be read as {encoding[:40]!r}; name an encoding such as cp1252") from None
    if len(lines) > 4 * MAX_ROWS:
        raise too_many_rows()
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    if b"\x1b" in content:
        lines = [_TERMINAL_COLOUR.sub("", line) for line in lines]
    start = "".join(line[:4096] for line in lines[:200])[:4096]
    if len(_NOT_TEXT.findall(start)) > 2 + len(start) // 50 or _MARKUP.match(start):
        raise InvalidInputError("not a book list; save it as CSV or as plain text")
    return lines


def too_many_rows() -> TooLargeError:
    return TooLargeError(f"the list is over the limit of {MAX_ROWS:,} rows; split it")


def find_header(lines: list[str], chosen: Mapping[str, Meaning]) -> Header | None:
    """The early line with the most known headings, one of which names a book. Notes may stand above it."""
    explained = {heading_key(heading): meaning for heading, meaning in chosen.items() if not heading.isdigit()}
    best, most = None, 0
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        opens_block = index == 0 or not lines[index - 1].strip(f"{DELIMITERS} \r\n") or is_decoration(lines[index - 1])
        for delimiter in DELIMITERS if len(line) < _MAX_HEADER_LENGTH else "":
            cells = list(filter(str.strip, split_line(line, delimiter)))
            # A lone cell that merely begins like a heading is a line of another delimiter, or a title.
            known = {cell: _meaning(cell, explained, loosely=len(cells) > 1 and opens_block) for cell in cells}
            count = sum(map(bool, known.values()))
            # Further down, a lone "Title" or "Name" may well be a book.
            if count > most and {"title", "isbn"} & {*known.values()} and (count > 1 or (opens_block and index < 4)):
                best, most = Header(index + 1, delimiter, len(cells)), count
    return best


def _meaning(cell: str, explained: Mapping[str, Meaning], *, loosely: bool) -> Meaning | None:
    found = meaning_of(cell.strip()[:200], loosely=loosely)
    return explained.get(heading_key(cell)) or (found[0] if found else None)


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
