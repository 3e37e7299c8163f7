"""Natural order: "Berserk 2" comes before "Berserk 10", and "Vol. V" before "Vol. IX"."""

import re

from coverfinder.books.titles import number, without_article

_NUMBER = re.compile(r"\d+")
_NAMED_VOLUME = re.compile(r"\b(?:vol|volume|part|book|band|teil|tome|tomo|том|т|книга|часть|τομοσ) (\w+)")
_MAY_NAME_VOLUME = re.compile(r"vol|part|book|band|teil|tom|т|τομ")
_ARABIC_ARTICLE = re.compile(r"^ال(?=\w{3})")
# Unicode puts the letters of Ukrainian, Serbian and Persian after those of Russian and Arabic.
_ALPHABETS = ("абвгґдђеєжзѕиіјклљмнњопрстћуфхцчџшщъыьэюя", "ابپتثجچحخدذرزژسشصضطظعغفقكگلمنهوي")
_PLACES = str.maketrans("".join(_ALPHABETS), "".join("".join(sorted(alphabet)) for alphabet in _ALPHABETS))


def alphabetical(folded: str) -> str:
    """With letters swapped so that code points sort as their alphabet does."""
    return folded if folded.isascii() else _ARABIC_ARTICLE.sub("", folded).translate(_PLACES)


def title_order(folded: str) -> str:
    """A folded title's sort key: without its article, and with each number's length before its digits."""
    if _MAY_NAME_VOLUME.search(folded):
        folded = _NAMED_VOLUME.sub(_in_digits, folded)
    return _NUMBER.sub(_with_length, alphabetical(without_article(folded)))


def _in_digits(found: re.Match[str]) -> str:
    """Without the word, so that "Berserk, Vol. 2" stands between "Berserk 1" and "Berserk Volume 3"."""
    return (found.start() and number(found[1])) or found[0]


def _with_length(found: re.Match[str]) -> str:
    digits = found[0].lstrip("0") or "0"
    return f"{min(len(digits), 9)}{digits}"
