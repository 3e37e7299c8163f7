"""Mending a misread letter or two, where a likelier word is near enough for how sure the reader was."""

import math
import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Levenshtein

from coverfinder.books.titles import UNSPACED, fold
from coverfinder.recognition.naming.proposals.lexicon import ALPHABET, STEPS
from coverfinder.recognition.naming.proposals.tokens import Token
from coverfinder.recognition.naming.proposals.usage import Usage

_WORD = re.compile(rf"[^\W_{UNSPACED}]{{2,24}}")
_DIGITS_AS_LETTERS = str.maketrans("0158", "oisb")
_BEAM = 40
_LEAST_GUESSED = 4  # letters; among shorter words a guess is as likely wrong

# Costs, in log10 of the odds against.
_RIVAL = 0.4  # added to the reader's own cost of each letter
_GUESS = 2.6  # of a letter that the reader did not offer, in a place where it is known to be wrong
_BLIND_DOUBT = 1.4  # of any one letter's being wrong, where the reader's probabilities were not kept
_HIDDEN_END = 2.6  # of a letter beyond either end of a line
_MOST = 5.0
_NAME_MARGIN = 1.5  # the lists hold few of the world's surnames


def mended(token: Token, usage: Usage, is_name: bool, ends: tuple[bool, bool]) -> str:
    """`ends` says whether it is the first of its line, and the last."""

    def mend(word: re.Match[str]) -> str:
        at_ends = (ends[0] and word.start() == 0, ends[1] and word.end() == len(token.text))
        return _mended(token.part(*word.span()), usage, is_name, at_ends)

    return _WORD.sub(mend, token.text)


def _mended(word: Token, usage: Usage, is_name: bool, ends: tuple[bool, bool]) -> str:
    key = fold(word.text)
    if len(key) != len(word.text) or not key.isascii() or 3 * sum(map(str.isdigit, key)) > len(key):
        return word.text
    costs = _rivals(key, word)
    if len(key) >= _LEAST_GUESSED and not usage.is_common(key):
        for guess, cost in _guesses(key, word, ends):
            costs[guess] = min(cost, costs.get(guess, cost))
    costs.pop(key, None)
    if not costs:
        return word.text
    others = list(costs)
    chances, own = usage.listed_chances(others), usage.chances([key])[0]
    if is_name:
        as_names = usage.words.names[:, usage.words.rows([key, *others])].max(axis=0) / STEPS - 9
        chances = np.where(as_names[1:] > -9, as_names[1:] - _NAME_MARGIN, chances - _NAME_MARGIN)
        own = max(own, as_names[0] - _NAME_MARGIN)
    scores = chances - np.array(list(costs.values()))
    best = int(scores.argmax())
    return _respelt(word.text, key, others[best]) if scores[best] > own else word.text


def _rivals(key: str, word: Token) -> dict[str, float]:
    """The cheapest spellings among the letters that the reader offered."""
    spellings = {"": 0.0}
    for letter, doubt in zip(key, word.doubts, strict=False):
        steps = {fold(rival): cost + _RIVAL for rival, cost in sorted(doubt.instead.items(), key=lambda r: -r[1])}
        steps |= {fold(rival) + letter: cost + _RIVAL for rival, cost in doubt.before.items() if rival.isalpha()}
        steps[letter] = 0.0
        longer = [(cost + more, start + step) for start, cost in spellings.items() for step, more in steps.items()]
        spellings = {text: cost for cost, text in sorted(longer)[:_BEAM][::-1] if cost < _MOST}
    return {text: cost for text, cost in spellings.items() if len(text) > 1}


def _guesses(key: str, word: Token, ends: tuple[bool, bool]) -> Iterator[tuple[str, float]]:
    """One letter changed, dropped or added."""
    yield key.translate(_DIGITS_AS_LETTERS), 0.0
    for at in range(len(key)):
        rivals = (
            [cost for rival, cost in word.doubts[at].instead.items() if fold(rival) != key[at]]
            if word.doubts
            else [_BLIND_DOUBT]
        )
        cost = _GUESS + min(rivals, default=math.inf)
        if cost < _MOST:
            head, tail = key[:at], key[at + 1 :]
            yield head + tail, cost - (0 if head and tail else 1)  # a logo beside it, read as a letter
            for letter in ALPHABET:
                yield from ((head + letter + tail, cost), (head + letter + key[at:], cost + 0.5))
    for letter in ALPHABET:
        yield from (
            (longer, _HIDDEN_END) for longer, at_end in zip((letter + key, key + letter), ends, strict=True) if at_end
        )


def _respelt(text: str, key: str, right: str) -> str:
    """Letters that stay keep their accents."""
    letters = list(right)
    for tag, start, end, there, until in Levenshtein.opcodes(key, right):
        if tag == "equal":
            letters[there:until] = text[start:end].lower()
    respelt = "".join(letters)
    if 2 * sum(map(str.isupper, text)) > len(text):
        return respelt.upper()
    return respelt.capitalize() if text[0].isupper() else respelt
