"""Titles and names as a catalogue writes them, whatever case they were printed in."""

import re
from collections.abc import Sequence

from coverfinder.books.titles import UNSPACED, fold, without_edition
from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.lexicon import (
    ACRONYM,
    CAPITAL,
    CASED_LANGUAGES,
    LOWER,
    OFTEN_CAPITAL,
    STEPS,
    UNSEEN,
    Lexicon,
)
from coverfinder.recognition.naming.proposals.tokens import is_unspaced

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_SUFFIX = re.compile(r"(\w['’](s|t|d|m|re|ve|ll)|\d(st|nd|rd|th|s))$", re.IGNORECASE)
_NATIVE_ZIPF = 1.3
_ROMAN = re.compile("(?=..)x{0,3}(ix|iv|v?i{0,3})")
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}：，（]) (?=[{UNSPACED}）])| (?=[,:;.!?] |[,:;.!?]$)")
_EMPTY_BRACKETS = re.compile("[(（] *[)）]")
_LOOSE_ENDS = " ,.:;：·•|/／&—–-★*=¥"
_QUOTES = '"“”„«»‘'
_UNSPACED_CREDIT = re.compile(f"[^{UNSPACED}]?({'|'.join(classes.UNSPACED_CREDITS)})$")


def written_title(texts: Sequence[str], words: Lexicon, language: str) -> str:
    """English in title case, other languages as a sentence. Lettering in mixed case is trusted."""
    text = re.sub(f"[{_QUOTES}]|(?<=\\D) 0$", "", re.sub(" [•·|] ", ", ", " ".join(texts)))  # a 0 is a round logo
    text = _NEEDLESS_SPACE.sub("", " ".join(_EMPTY_BRACKETS.sub("", without_edition(text)).split())).strip(_LOOSE_ENDS)
    if is_unspaced(text):
        return text
    printed = _WORD.findall(text)
    shouting = 3 * sum(len(word) for word in printed if word.isupper()) > sum(map(len, printed))

    def cased(found: re.Match[str]) -> str:
        word, before = found[0], text[: found.start()]
        key = fold(word)
        row = int(words.rows([key])[0])
        small = key in (classes.SMALL_IN_ENGLISH if language == "en" else classes.SMALL_WORDS)
        if language == "en" and _ENGLISH_SUFFIX.search(text[: found.end()]):
            return word.lower()
        if not small and _keeps_case(word, row, words, language, shouting):
            return word
        if not _WORD.search(before) or before.rstrip().endswith(tuple(":.!?")):
            return word.capitalize()
        if language == "en":
            return word.lower() if small and found.end() < len(text) else word.capitalize()
        if word.islower() or (word.istitle() and len(word) > 1):
            return word
        return word.capitalize() if not small and _takes_capital(row, words, language) else word.lower()

    return _WORD.sub(cased, text)


def _keeps_case(word: str, row: int, words: Lexicon, language: str, shouting: bool) -> bool:
    """An acronym, a Roman numeral, or a name such as "iPhone"."""
    habit, key = _habit(row, words, language), fold(word)
    if word.islower() or (word.istitle() and len(word) > 1):
        return False
    if not word.isupper():
        return habit not in (LOWER, OFTEN_CAPITAL)
    if len(word) == 1:
        return language == "en" or not shouting
    unspeakable = re.search("[aeiouy]|[^a-z]", key) is None
    alone = not shouting and len(word) < 5 and habit != LOWER
    return bool(habit == ACRONYM or alone or _ROMAN.fullmatch(key) or (unspeakable and habit != CAPITAL))


def _habit(row: int, words: Lexicon, language: str) -> int:
    """Where the language's own is not known, English shows it for what is as common there: a name or an acronym."""
    if language in CASED_LANGUAGES:
        return int(words.cases[CASED_LANGUAGES.index(language), row])
    frequencies = words.frequencies[:, row] / STEPS
    if words.names[:, row].max() / STEPS > frequencies.max() + 0.5:
        return CAPITAL
    return int(words.cases[0, row]) if frequencies.max() < frequencies[0] + _NATIVE_ZIPF else LOWER


def _takes_capital(row: int, words: Lexicon, language: str) -> bool:
    habit = _habit(row, words, language)
    return habit >= CAPITAL or (language == "de" and habit == UNSEEN)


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
    if not part.islower() and 2 * sum(map(str.isupper, part)) < len(part):
        return part
    return re.sub(r"^Mc\w", lambda start: "Mc" + start[0][2].upper(), re.sub("['’]S$", "", part.title()))
