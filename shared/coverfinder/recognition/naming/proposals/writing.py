"""Titles and names as a catalogue writes them, whatever case they were printed in."""

import re
from collections.abc import Sequence

from coverfinder.books.titles import UNSPACED, fold
from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.lexicon import (
    ACRONYM,
    CAPITAL,
    CASED_LANGUAGES,
    OFTEN_CAPITAL,
    STEPS,
    UNSEEN,
    Lexicon,
)

_WORD = re.compile(r"[^\W\d_]+")
_ROMAN = re.compile("(?=..)x{0,3}(ix|iv|v?i{0,3})")
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])| (?=[,:;.!?] |[,:;.!?]$)")
_LOOSE_ENDS = " ,.:;：·•|/／&—–-★"
_QUOTES = '"“”„«»‘'
_UNSPACED_CREDIT = re.compile(f"[^{UNSPACED}]?({'|'.join(classes.UNSPACED_CREDITS)})$")


def written_title(texts: Sequence[str], words: Lexicon, language: str) -> str:
    """English in title case, other languages as a sentence. Lettering in mixed case is trusted."""
    text = re.sub(f"[{_QUOTES}]", "", re.sub(" [•·|] ", ", ", " ".join(texts)))
    text = _NEEDLESS_SPACE.sub("", text).strip(_LOOSE_ENDS)
    printed = _WORD.findall(text)
    shouting = 3 * sum(len(word) for word in printed if word.isupper()) > sum(map(len, printed))

    def cased(found: re.Match[str]) -> str:
        word, before = found[0], text[: found.start()]
        first = not _WORD.search(before) or before.rstrip().endswith(tuple(":.!?"))
        if word.isupper() and not shouting and len(word) < 5 and fold(word) not in classes.SMALL_WORDS:
            return word
        if _is_mixed(word) or before[-1:].isdigit():
            return word if len(word) != 2 else word.lower() if before[-1:].isdigit() else word
        if word.istitle() and len(word) > 1 and not (language == "en" and shouting):
            return word
        return _recased(word, before, first, found.end() == len(text), words, language)

    return _WORD.sub(cased, text)


def _is_mixed(word: str) -> bool:
    """Like "iPhone" or "McKay", and unlike "GiRL"."""
    return not (word.isupper() or word.islower() or word.istitle()) and 2 * sum(map(str.isupper, word)) < len(word)


def _recased(word: str, before: str, first: bool, last: bool, words: Lexicon, language: str) -> str:
    key = fold(word)
    row = words.rows([key])[0]
    habits = dict(zip(CASED_LANGUAGES, words.cases[:, row], strict=True))
    small = key in (classes.SMALL_IN_ENGLISH if language == "en" else classes.SMALL_WORDS)
    if before.endswith(("'", "’")) and len(before.split()[-1]) > 1 and language == "en" and len(key) < 3:
        return word.lower()
    if word.isupper() and not small:
        own = habits.get(language, habits["en"] if len(key) > 2 else UNSEEN)
        foreign = language not in habits and words.frequencies[:, row].max() > words.frequencies[0, row] + STEPS
        if _ROMAN.fullmatch(key) or (own == ACRONYM and not foreign) or not re.search("[aeiouy]|[^a-z]", key):
            return word if len(word) > 1 or language == "en" or first else word.lower()
    if first or (language == "en" and (last or not small)):
        return word.capitalize()
    if small or word.islower():
        return word.lower()
    return word.capitalize() if _takes_capital(row, habits, words, language) else word.lower()


def _takes_capital(row: int, habits: dict[str, int], words: Lexicon, language: str) -> bool:
    if language == "de":
        return habits["de"] == UNSEEN or habits["de"] >= OFTEN_CAPITAL
    if language == "es" and habits["es"] != UNSEEN:
        return habits["es"] >= CAPITAL
    # A proper name is about as common in English as at home.
    return habits["en"] >= CAPITAL and words.frequencies[:, row].max() < words.frequencies[0, row] + 1.3 * STEPS


def written_name(texts: Sequence[str]) -> str:
    parts = _UNSPACED_CREDIT.sub("", " ".join(texts)).strip(_LOOSE_ENDS + _QUOTES + "()").split()
    name = " ".join(
        _name_part(part.strip(_QUOTES), 0 < i < len(parts) - 1, i < len(parts) - 1) for i, part in enumerate(parts)
    )
    return _NEEDLESS_SPACE.sub("", name)


def _name_part(part: str, inside: bool, more: bool) -> str:
    key = fold(part)
    if inside and key in classes.NAME_PARTICLES and "." not in part and (len(key) > 1 or part.islower() or key == "y"):
        return part if part.istitle() else part.lower()
    initials = all(len(letter) == 1 for letter in key.split()) or (part.isupper() and not re.search("[aeiouy]", key))
    if more and initials and key.isascii() and "-" not in part and len(key.replace(" ", "")) < 4:
        return " ".join(f"{letter.upper()}." for letter in part if letter.isalpha())
    if _is_mixed(part):
        return part
    return re.sub(r"^Mc\w", lambda start: "Mc" + start[0][2].upper(), re.sub("['’]S$", "", part.title()))
