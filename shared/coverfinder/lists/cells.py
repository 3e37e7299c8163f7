"""What single cells mean: names, numbers and dates as people and programs write them, and text kept from formulas."""

import csv
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta

from coverfinder.books.details import MAX_LINE_LENGTH, YEARS
from coverfinder.books.titles import fold

_FORMULA_SIGN = re.compile(r"[=+\-@＝＋－＠]")
_FORMULA_START = rf"(?=['\" ]*{_FORMULA_SIGN.pattern})"
# A spreadsheet that expects semicolons also starts a cell after one, and after a line break inside quotes.
_UNGUARDED = re.compile(rf"(?:^|(?<=[;\n])){_FORMULA_START}")
_GUARD = re.compile(rf"(?:^|(?<=[;\n]))'{_FORMULA_START}")

_BETWEEN_NAMES = re.compile(r"[;|/]")
_AND = re.compile(r" (?:&|and) ")
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|ph\.? ?d|m\.?d|inc|ltd|llc|eds?|editors?)\.?", re.IGNORECASE)
_ENDS_IN_INITIAL = re.compile(r"(?:^|[ .])\w\.?$")
_SERIES_IN_TITLE = re.compile(r"\s\(([^()#]+?),?\s+(#\d[^()]*)\)$")
_YEAR = re.compile(r"^([12])[,. ](\d{3})$|(?<!\d)([12])(\d{3})(?!\d)|^(-?)([1-9]\d{0,3})$")
_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})")
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_NUMBER = re.compile(r"[1-7]\d{4}")  # a date that a spreadsheet has saved as a number
_DAY_ZERO = date(1899, 12, 30)


def guarded(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run as a formula. `unguarded` undoes it exactly."""
    return _UNGUARDED.sub("'", text) if _FORMULA_SIGN.search(text) else text


def unguarded(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text


def joined(items: tuple[str, ...] | list[str]) -> str:
    """Separated by commas, and quoted where that is not enough. `items_of` undoes it exactly."""
    return ", ".join('"' + item.replace('"', '""') + '"' if "," in item or item[0] == '"' else item for item in items)


def items_of(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.split())], skipinitialspace=True)) if text else []


def names_in(text: str) -> list[str]:
    """The people in a cell that follows no fixed rule, each with the given name first."""
    names: list[str] = []
    for part in _BETWEEN_NAMES.split(text):
        joined_by_and = _AND.split(part)
        # "Barnes & Noble" and "Stan and Jan Berenstain" do not part into whole names.
        for piece in joined_by_and if all(" " in piece.strip() for piece in joined_by_and) else [part]:
            names += _split_at_commas(piece) if "," in piece else [piece]
    return names


def listed_names(text: str) -> list[str]:
    """From "Given Surname, Given Surname, Jr."."""
    names: list[str] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        if names and _SUFFIX.fullmatch(piece):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names


def given_name_first(name: str) -> str:
    """From "Surname, Given" or "Surname, Given, Jr."."""
    surname, *rest = [piece.strip() for piece in name.split(",")]
    if not rest or _SUFFIX.fullmatch(rest[0]):
        return name
    return ", ".join([f"{rest[0]} {surname}", *rest[1:]])


def split_series(title: str) -> tuple[str, str | None]:
    """From Goodreads' "Dune (Dune, #1)". Brackets without a number may be part of the title, and stay."""
    found = _SERIES_IN_TITLE.search(title) if len(title) <= MAX_LINE_LENGTH else None
    return (title[: found.start()], f"{found[1]} {found[2]}") if found else (title, None)


def year_in(text: str) -> int | None:
    if not text:
        return None
    if _DAY_NUMBER.fullmatch(text):
        return (_DAY_ZERO + timedelta(int(text))).year
    found = _YEAR.search(unicodedata.normalize("NFKC", text))
    year = int("".join(filter(None, found.groups()))) if found else None
    return year if year in YEARS else None


def whole_number(text: str) -> int | None:
    """From "2", "2.0", "2,0" or "2.00E+00"; never negative."""
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer() and number >= 0:
            return int(number)
    return None


def date_in(text: str) -> date | None:
    """None unless the text can be read as one date only: 01/02/2024 cannot."""
    if _DAY_NUMBER.fullmatch(text):
        return _DAY_ZERO + timedelta(int(text))
    dates = set()
    if found := _DATE.search(text):
        first, second, third = map(int, found.groups())
        year = third + 2000 if len(found[3]) == 2 else third
        day_first, month_first = (year, second, first), (year, first, second)
        either = [day_first] if "." in found[0] else [day_first, month_first]
        for reading in [(first, second, third)] if len(found[1]) == 4 else either:
            with suppress(ValueError):
                dates.add(date(*reading))
    else:
        for pattern in _WITH_MONTH_NAME:
            with suppress(ValueError):
                dates.add(datetime.strptime(fold(text), pattern).date())
    return dates.pop() if len(dates) == 1 else None


def _split_at_commas(text: str) -> list[str]:
    names = listed_names(text)
    if len(names) != 2:
        return names
    surname, given = names[0], names[1].partition(",")[0]
    is_one_person = " " not in surname or " " not in given or _ENDS_IN_INITIAL.search(given)
    return [given_name_first(text)] if is_one_person else names
