"""A face's lines as folded words, each with its size, its phrase and its likely role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz import fuzz

from coverfinder.books.titles import UNSPACED, fold, without_edition
from coverfinder.index.title_index import TitleIndex, WordUse
from coverfinder.photos.boxes import quarter_turn
from coverfinder.recognition.naming import known_words
from coverfinder.recognition.reading.lettering import Line

Role = Literal["word", "name", "printing"]

_TERM = re.compile(f"[{UNSPACED}]|[^ {UNSPACED}]+")
_HAS_HAN = re.compile(f"[{UNSPACED}]")
_PRINTED = re.compile(r"[•·|/]|[^•·|/]+")
_DIGIT_IN_WORD = re.compile(r"(?<=[a-z])[01](?=[a-z])|\b[01](?=[a-z]{2})(?!st)")  # a misread O or I
_CLASS_MARK = re.compile(r"\.?[A-Z]{1,2}\d{2,4}\b|\d{3,4}\.\d")
_EMPTY_BRACKETS = re.compile(r"[(（] *[)）]")
_WIDE_GAP = 2.6  # letter widths; an ordinary space is under 2
_SAME_SIZE = 1.32


@dataclass(eq=False)
class Token:
    printed: str  # as it was read
    terms: list[str]  # folded
    certainty: float
    size: float  # the height of its line, in pixels
    line: int
    phrase: int  # words of one size that run on from each other
    role: Role = "word"
    unheard: bool = False  # no title in the catalogue has it

    @property
    def key(self) -> str:
        return "".join(self.terms)


def terms(folded: str) -> list[str]:
    """Words; in Chinese, which has no spaces, characters."""
    return folded.split() if folded.isascii() else _TERM.findall(folded)


def has_han(text: str) -> bool:
    return _HAS_HAN.search(text) is not None


def letter_count(term: str) -> int:
    """A Chinese character says about as much as three letters."""
    return 3 * len(term) if has_han(term) else len(term)


def tokenise(lines: Sequence[Line], titles: TitleIndex) -> list[Token]:
    tokens: list[Token] = []
    phrase = 0
    previous = None
    for number, line in enumerate(lines):
        if line.legible_letters < 0.7:
            continue
        phrase += previous is None or not _runs_on(previous, line)
        previous = line
        for word in line.words:
            phrase += word.gap > _WIDE_GAP and not has_han(word.text)
            for printed in _PRINTED.findall(_EMPTY_BRACKETS.sub("", without_edition(word.text)).strip()):
                if folded := _DIGIT_IN_WORD.sub(lambda digit: "oi"[int(digit[0])], fold(printed)):
                    tokens.append(Token(printed, terms(folded), word.certainty, line.box.height, number, phrase))
                else:
                    phrase += printed in "•·|/"
    uses = dict(zip(tokens, titles.word_uses([token.terms[-1] for token in tokens]), strict=True))
    for token, use in uses.items():
        token.unheard = not use.title
    _mark_shelf_marks(tokens)
    for group in phrases(tokens):
        _mark_printing(group)
        _mark_names(group, [uses[token] for token in group])
    return tokens


def phrases(tokens: Sequence[Token]) -> list[list[Token]]:
    return [list(group) for _, group in groupby(tokens, key=lambda token: token.phrase)]


def _runs_on(before: Line, after: Line) -> bool:
    a, b = before.box, after.box
    if a.along @ b.along < 0.9:
        return False
    small, large = sorted((a.height, b.height))
    offset = b.centre - a.centre
    along_gap = abs(offset @ a.along) - (a.length + b.length) / 2
    across_gap = abs(offset @ quarter_turn(a.along)) - (a.height + b.height) / 2
    slight = any(fold(line.text) in known_words.SMALL_WORDS for line in (before, after))
    return bool((slight or large < _SAME_SIZE * small) and along_gap < 0.1 * large and across_gap < 0.7 * large)


def _mark_shelf_marks(tokens: Sequence[Token]) -> None:
    """The numbers that follow a class mark on a library's label are no volume number."""
    on_label = False
    for token in tokens:
        on_label = bool(_CLASS_MARK.match(token.printed)) or (on_label and token.key.isdigit())
        if on_label:
            token.role = "printing"


def _mark_printing(phrase: list[Token]) -> None:
    keys = [token.key for token in phrase]
    text = "".join(keys)
    about_printing = len(phrase) <= 3 and (keys[-1] in known_words.PRINTING_WORDS or keys[0] == "isbn")
    about_printing |= len(phrase) <= 6 and len(text) > 8 and fuzz.partial_ratio("bestsell", text) > 80
    imprint = sum(len(term) for token in phrase for term in token.terms if term in known_words.IMPRINTS) > 0.6 * len(
        text
    )
    if about_printing or imprint or any(word in text for word in known_words.CHINESE_PUBLISHERS):
        for token in phrase:
            token.role = "printing"
    for i, key in enumerate(keys):
        if key in ("edition", "auflage"):
            for token in phrase[max(i - 1, 0) : i + 1]:
                token.role = "printing"
    if (
        keys[-1] in known_words.IMPRINTS
        and (len(keys) == 1 or keys[-2] not in known_words.SMALL_WORDS)
        and len(keys) > 3
    ):
        phrase[-1].role = "printing"


def _mark_names(phrase: list[Token], uses: list[WordUse]) -> None:
    keys = [token.key for token in phrase]
    if has_han("".join(keys)):
        if keys[-1][-1] in known_words.CHINESE_CREDITS:
            for token in phrase:
                if token.line == phrase[-1].line and sum(len(t.key) for t in phrase if t.line == token.line) <= 12:
                    token.role = "name"
        return
    named = [False] * len(phrase)
    i = 0
    while i < len(phrase):
        end = _end_of_name(phrase, uses, i)
        named[i:end] = [True] * (end - i)
        i = max(end, i + 1)
    surnames = [use.surname > use.title for use in uses]
    unheard = [not any(use) and key.isalpha() for use, key in zip(uses, keys, strict=True)]
    joints = [key == "and" or key in known_words.CREDIT_WORDS for key in keys]
    listed = len(phrase) <= 2 or any(joints) or len({token.line for token in phrase}) > 1 or "," in phrase[0].printed
    if listed and all(map(any, zip(named, surnames, unheard, joints, strict=True))) and any(named + surnames):
        named = [True] * len(phrase)  # a list of people
    if len(keys) > 4 and phrase[-2].printed == "&" and all(surnames[i] or unheard[i] for i in (-3, -1)):
        named[-3:] = [True] * 3
    for i, token in enumerate(phrase):
        joins_names = joints[i] and any(named[i + 1 : i + 3]) and (keys[i] != "and" or (i > 0 and named[i - 1]))
        if (named[i] or joins_names) and token.role == "word":
            token.role = "name"


def _end_of_name(phrase: list[Token], uses: list[WordUse], start: int) -> int:
    """Given names or initials, perhaps a particle, then a surname. `start` if no name starts there."""
    end = start
    while end < len(phrase) - 1 and end - start < 3 and _is_given(phrase[end], uses[end], end > start):
        if end > start and len(phrase[end].key) > 2 and uses[end + 1].title > uses[end + 1].surname:
            break
        end += 1
    if end == start:
        return start
    end += phrase[end].key in known_words.NAME_PARTICLES and end < len(phrase) - 1
    last, use = phrase[end], uses[end]
    if last.key in known_words.SMALL_WORDS or not last.key.isalpha() or last.printed.lower().endswith(("'s", "’s")):
        return start
    if phrase[start].key not in known_words.GIVEN_NAMES and use.title > 2 * use.surname + 1:
        return start
    if end + 1 < len(phrase) and phrase[end + 1].key == "the" and use.title > use.surname:
        return start
    if end + 2 == len(phrase) and uses[end + 1].surname > uses[end + 1].title:
        end += 1  # the word before was a middle name
    return end + 1


def _is_given(token: Token, use: WordUse, inside_name: bool) -> bool:
    if all(len(term) == 1 for term in token.terms) and token.key.isalpha():
        return inside_name or "." in token.printed
    if token.key in known_words.SMALL_WORDS:
        return False
    return token.terms[-1] in known_words.GIVEN_NAMES or (use.given_name > use.title and len(token.key) > 1)
