"""ISBNs as people write them. An ISBN-10 and its ISBN-13 name one book, so only the ISBN-13 is kept."""

import re
import unicodedata
from functools import lru_cache

_LABEL = re.compile(r"^(?:URN:)?ISBN(?:[- ]?1[03](?=[: ]))?")
# Spaces and dashes of every kind, the ="..." of Goodreads and the [...] of LibraryThing.
_DECORATION = re.compile(r"[\s\-\u2010-\u2015\u2212\u00ad\u200b-\u200f:=\"'“”‘’\[\]]")
_DIGIT_GROUPS = re.compile(r"\d{1,3}(?:[,.]\d{3}){2,4}")
_NO_DECIMALS = re.compile(r"[.,]00?$")
_MEANT_AS_ISBN = re.compile(r"\d{8,13}[\dX]")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+?\d{1,2}|97\d{5}0{6}")  # the second is the first, saved again as digits
_OTHER_ID = re.compile(r"\b(?!isbn|ean)[a-z_]+:[^\s,]+", re.IGNORECASE)
_WRITTEN_OUT = re.compile(r"(?<![\d-])(?:97[89][- ]?)?(?:\d[-\u2010-\u2013 ]?){9}[\dXx](?![\d-])")
_UNROUNDED_EXPONENT_FORM = re.compile(r"9[.,](\d{12})E\+?12")


def parse_isbn(text: str) -> str | None:
    """The ISBN-13, or None unless the text is an ISBN with a right check digit."""
    return _checked(_bare(text))


def parse_isbn_cell(text: str) -> str | None:
    """As `parse_isbn`, for a cell that a spreadsheet may have taken for a number.

    Up to three lost leading zeros are restored where the check digit then holds. A rounded number gives None.
    """
    digits = _bare(text)
    if not digits.isalnum():
        digits = _NO_DECIMALS.sub("", _UNROUNDED_EXPONENT_FORM.sub(r"9\1", digits))
        if _DIGIT_GROUPS.fullmatch(digits):
            digits = re.sub("[,.]", "", digits)
    if _ROUNDED.fullmatch(digits):
        return None
    return _checked(digits.zfill(10) if len(digits) >= 7 else digits)


def first_isbn_in(text: str) -> str | None:
    """From several, or one with a remark: "0-7434-1926-X (pbk.)". Other ids, as in "goodreads:123", do not count."""
    candidates = _WRITTEN_OUT.findall(_OTHER_ID.sub(" ", unicodedata.normalize("NFKC", text[:2000])))
    return next(filter(None, map(parse_isbn, candidates)), None)


def is_rounded(text: str) -> bool:
    """Whether a spreadsheet has lost the number's last digits, as in 9.78044E+12."""
    return _ROUNDED.fullmatch(_bare(text)) is not None


def resembles_isbn(text: str) -> bool:
    """Whether the text was meant as an ISBN, be it right or wrong."""
    return _MEANT_AS_ISBN.fullmatch(_bare(text)) is not None or is_rounded(text) or parse_isbn_cell(text) is not None


def as_isbn10(isbn13: str) -> str | None:
    """None for numbers that begin with 979, which have no ISBN-10."""
    return isbn13[3:12] + _check_digit_10(isbn13[3:12]) if isbn13.startswith("978") else None


def _bare(text: str) -> str:
    if text.isascii() and text.isdigit():
        return text
    return _DECORATION.sub("", _LABEL.sub("", unicodedata.normalize("NFKC", text).strip().upper()))


@lru_cache(maxsize=16)  # a list's reader asks, and then the record that it makes
def _checked(digits: str) -> str | None:
    body = digits[:-1]
    if not (body.isascii() and body.isdigit()):
        return None
    if len(digits) == 10 and len(set(digits)) > 1:  # 0000000000 and its like pass the check, but are placeholders
        return f"978{body}{_check_digit_13('978' + body)}" if digits[9] == _check_digit_10(body) else None
    if len(digits) == 13 and digits.startswith(("978", "979")) and not digits.startswith("9790"):  # 979-0 is music
        return digits if digits[12] == _check_digit_13(body) else None
    return None


def _check_digit_10(nine_digits: str) -> str:
    return "0123456789X"[sum(weight * int(digit) for weight, digit in enumerate(nine_digits, 1)) % 11]


def _check_digit_13(twelve_digits: str) -> str:
    codes = twelve_digits.encode()
    return str((24 * ord("0") - sum(codes[::2]) - 3 * sum(codes[1::2])) % 10)
