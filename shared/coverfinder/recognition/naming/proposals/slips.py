"""Mending a misread letter or two, where a likelier word is near enough for how sure the reader was."""

import math
import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Levenshtein

from coverfinder.books.titles import UNSPACED, fold
from coverfinder.recognition.naming.proposals.lexicon import ALPHABET, STEPS, likeliest_language
from coverfinder.recognition.naming.proposals.tokens import CERTAIN, Token
from coverfinder.recognition.naming.proposals.usage import Usage

_WORD = re.compile(rf"[^\W_{UNSPACED}]{{2,24}}")
_DIGITS_AS_LETTERS = str.maketrans("0158", "oisb")
_BEAM = 40
_SURE_ACCENT = 0.95
_LEAST_GUESSED = 4  # letters; among shorter words a guess is as likely wrong

# Costs, in log10 of the odds against.
_STEEPNESS = 1.3  # times the reader's own cost of a letter
_RIVAL = 0.3  # added to that
_GUESS = 3.1  # of a letter that the reader did not offer, in a place where it is known to be wrong
_BLIND_DOUBT = 1.4  # of any one letter's being wrong, where the reader's probabilities were not kept
_HIDDEN_END = 3.0  # of a letter beyond either end of a line
_CAPITAL_L = 2.0  # read as a capital I
_MOST = 5.0
_NAME_MARGIN = 1.5  # the lists hold few of the world's surnames


def reread(token: Token, usage: Usage) -> str:
    """With only such letters as the reader itself offered."""
    return _WORD.sub(lambda word: _likeliest(token.part(*word.span()), usage, False, None), token.text)


def mended(token: Token, usage: Usage, is_name: bool, ends: tuple[bool, bool]) -> str:
    """`ends` says whether it is the first of its line, and the last."""

    def mend(word: re.Match[str]) -> str:
        hidden_start = ends[0] and word.start() == 0 and not word[0].istitle()  # one capital shows where a word starts
        at_ends = (hidden_start, ends[1] and word.end() == len(token.text))
        return _likeliest(token.part(*word.span()), usage, is_name, at_ends)

    text = _WORD.sub(mend, token.text)
    return text if is_name or text.isascii() or token.certainty > _SURE_ACCENT else _without_specks(text, usage)


def _without_specks(text: str, usage: Usage) -> str:
    """An accent on a doubtful English word is dirt or ornament."""
    key = fold(text)
    if likeliest_language(usage.language_scores) != "en" or not (text.isalpha() and key.isascii() and usage.knows(key)):
        return text
    return key.upper() if text.isupper() else key.capitalize() if text.istitle() else key


def _likeliest(word: Token, usage: Usage, is_name: bool, ends: tuple[bool, bool] | None) -> str:
    key = fold(word.text)
    if len(key) != len(word.text) or not key.isascii() or 3 * sum(map(str.isdigit, key)) > len(key):
        return word.text
    offered = {key: 0.0} | _rivals(key, word) | dict(_lookalikes(key, word.text))
    guessed = ends is not None and len(key) >= _LEAST_GUESSED and not usage.is_common(key)
    if len(offered) == 1 and not guessed:
        return word.text
    if ends and guessed and is_name:
        ends = (ends[0] and not usage.knows(key), False)  # many a name is another with one letter more
    costs = dict(sorted(_guesses(key, word, ends), key=lambda guess: -guess[1])) if ends and guessed else {}
    costs |= {text: min(cost, costs.get(text, cost)) for text, cost in offered.items()}
    texts = list(costs)
    chances = usage.listed_chances(texts)
    if is_name:
        as_names = usage.words.names[:, usage.words.rows(texts)].max(axis=0) / STEPS
        chances = np.where(as_names > 0, as_names - 9, chances) - _NAME_MARGIN
    # An unlisted word may stand as it was read, or shed a letter at either end; the lists cannot say more of it.
    for text in offered.keys() & {key, key[1:], key[:-1]}:
        chances[texts.index(text)] = max(chances[texts.index(text)], usage.unlisted_chance(text))
    best = texts[int((chances - np.array(list(costs.values()))).argmax())]
    return word.text if best == key else _respelt(word.text, key, best)


def _lookalikes(key: str, text: str) -> Iterator[tuple[str, float]]:
    """What many typefaces draw alike, so that the reader is sure and wrong."""
    if not key.isalpha():
        yield key.translate(_DIGITS_AS_LETTERS), 0.0
    if text[0] == "l" and len(key) > 2:
        yield "i" + key[1:], 0.0
    if key == "th":  # a monogram of THE loses its last letter
        yield "the", 0.0
    if text[-1] == "I" and len(key) > 3:
        yield key[:-1] + "l", _CAPITAL_L


def _rivals(key: str, word: Token) -> dict[str, float]:
    """The cheapest spellings among the letters that the reader offered."""
    spellings = {"": 0.0}
    for letter, doubt in zip(key, word.doubts, strict=False):
        if doubt is CERTAIN:
            spellings = {start + letter: cost for start, cost in spellings.items()}
            continue
        steps = {
            fold(rival): cost * _STEEPNESS + _RIVAL
            for rival, cost in sorted(doubt.instead.items(), key=lambda r: -r[1])
        }
        steps |= {
            fold(rival) + letter: cost * _STEEPNESS + _RIVAL for rival, cost in doubt.before.items() if rival.isalpha()
        }
        steps[letter] = 0.0
        longer = [(cost + more, start + step) for start, cost in spellings.items() for step, more in steps.items()]
        spellings = {text: cost for cost, text in sorted(longer)[:_BEAM][::-1] if cost < _MOST}
    return {text: cost for text, cost in spellings.items() if len(text) > 1}


def _guesses(key: str, word: Token, ends: tuple[bool, bool]) -> Iterator[tuple[str, float]]:
    """One letter changed, dropped or added."""
    for at in range(len(key)):
        rivals = word.doubts[at].instead if word.doubts else {"": _BLIND_DOUBT}
        cost = _GUESS + min((cost for rival, cost in rivals.items() if fold(rival) != key[at]), default=math.inf)
        if cost < _MOST:
            head, tail = key[:at], key[at + 1 :]
            yield head + tail, cost - (0 if head and tail else 1)  # a logo beside it, read as a letter
            for letter in ALPHABET:
                yield from ((head + letter + tail, cost), (head + letter + key[at:], cost + 0.5))
    yield from ((letter + key, _HIDDEN_END) for letter in ALPHABET if ends[0])
    yield from ((key + letter, _HIDDEN_END) for letter in ALPHABET if ends[1])


def _respelt(text: str, key: str, right: str) -> str:
    """Letters that stay keep their accents."""
    letters = list(right)
    for same in Levenshtein.opcodes(key, right).as_matching_blocks():
        letters[same.b : same.b + same.size] = text[same.a : same.a + same.size].lower()
    respelt = "".join(letters)
    if 2 * sum(map(str.isupper, text)) > len(text):
        return respelt.upper()
    return respelt.capitalize() if text[0].isupper() or (text[0], right[0]) == ("l", "i") else respelt
