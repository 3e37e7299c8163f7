"""Lists without a header: a title or an ISBN on each line."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from coverfinder.books.isbn import parse_isbn, resembles_isbn
from coverfinder.lists.tables import DELIMITERS, is_decoration, split_line

_BULLET = re.compile(r"(?:[-*•–]|\d{1,6}[.)])\s+(?:\[[ xX]\] )?")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_BETWEEN_ISBNS = re.compile(r"[,;\s]+")
_MOST = 0.8  # of the lines: then a pattern is the list's, and not a title's
_SAMPLED_LINES = 200


def typed_rows(lines: list[str], start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each book's line number, with its title, authors and ISBN. A heading comes as one cell."""
    numbered = list(_numbered(lines, start))
    sample = [text for _, text in numbered[:_SAMPLED_LINES]]
    bulleted = _in_most(sample, _BULLET.match)
    with_authors = _in_most(sample, lambda text: " by " in text)
    has_heading = not start and bool(numbered) and _starts_with_heading(numbered[:_SAMPLED_LINES], bulleted)
    for number, text in numbered:
        if has_heading and number == numbered[0][0]:
            yield number, [text]
            continue
        if bulleted and (bullet := _BULLET.match(text)):
            text = text[bullet.end() :]
        if quoted := _QUOTED.fullmatch(text):  # as a spreadsheet saves a title with a comma
            text = quoted[1].replace('""', '"')
        if isbns := _isbns_in(text):
            yield from ((number, ["", "", isbn]) for isbn in isbns)
        elif with_authors and " by " in text:
            title, _, authors = text.rpartition(" by ")
            yield number, [title, authors, ""]
        else:
            yield number, [text, "", ""]


def _numbered(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(islice(lines, start, None), start + 1):
        if (text := line.replace("\xa0", " ").strip().rstrip(",;\t")) and text != '""' and not is_decoration(text):
            yield number, text


def _starts_with_heading(numbered: list[tuple[int, str]], bulleted: bool) -> bool:
    """It ends in a colon, lacks what all the other lines have, or has the list's only gap below it."""
    numbers, (first, *rest) = [number for number, _ in numbered], [text for _, text in numbered]
    if bulleted:
        return not _BULLET.match(first)
    if _isbns_in(first) or len(rest) < 2:
        return first.endswith(":")
    is_apart = numbers[1] > numbers[0] + 1 and numbers[-1] - numbers[1] == len(rest) - 1
    lacks_author = " by " not in first and all(" by " in text for text in rest)
    return first.endswith(":") or all(map(_isbns_in, rest)) or lacks_author or (is_apart and " by " not in first)


def _isbns_in(text: str) -> list[str]:
    if resembles_isbn(text):
        return [text]
    pieces = _BETWEEN_ISBNS.split(text)
    return pieces if all(map(resembles_isbn, pieces)) else []


def delimiter_of(lines: list[str]) -> str | None:
    """None unless the lines have columns. A comma inside a title has a space after it, and few titles have one."""
    sample = [text for _, text in islice(_numbered(lines, 0), _SAMPLED_LINES)]
    texts = [text for text in sample if not _isbns_in(text)]
    for delimiter in reversed(DELIMITERS):  # the rarest in a title first
        rows = [(text, split_line(text, delimiter)) for text in texts]
        several = [(text, cells) for text, cells in rows if len(cells) > 1]
        unspaced = [text for text, _ in several if re.search(rf"[{delimiter}](?! |\d{{3}}\b)", text)]
        with_isbn = [text for text, cells in several if any(map(parse_isbn, cells))]
        if max(len(unspaced), len(with_isbn)) > len(sample) / 2 or len(several) >= max(3, _MOST * len(sample)):
            return delimiter
    return None


def _in_most(sample: list[str], test: Callable[[str], object]) -> bool:
    """A first line that fails may be a heading, and does not count."""
    passed = [bool(test(text)) for text in sample]
    return sum(passed) >= max(2, _MOST * (len(passed) - (not any(passed[:1]))))
