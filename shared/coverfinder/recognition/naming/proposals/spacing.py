"""Putting back the spaces that the reader lost, and taking out those that it imagined."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, pairwise

import numpy as np

from coverfinder.books.titles import UNSPACED, fold
from coverfinder.recognition.naming.proposals.lexicon import likeliest_language
from coverfinder.recognition.naming.proposals.tokens import Token, is_unspaced
from coverfinder.recognition.naming.proposals.usage import Usage
from coverfinder.recognition.naming.proposals.word_classes import SMALL_WORDS

_COMPOUNDING = ("de", "nl", "sv", "da", "nb", "fi", "hu")
_LONGEST_RUN = 60
_LEAST_SPACED = 4  # letters; fewer may be initials
_WORD_GAP = 1.8  # times the gap between spaced letters
_SHORT_WORD_ZIPF = {1: 6.2, 2: 5.3, 3: 3.7}  # rarer ones would fit anywhere

# Costs, in log10 of the odds against.
_SEEN_SPACE = -0.5  # added to the reader's own cost
_UNSEEN_SPACE = 5.0
_BLIND_SPACE = 2.0  # where its probabilities were not kept
_COMPOUND = 2.0
_COMPOUND_ABROAD = 0.5
_INNER_CAPITAL = 2.5  # for "TheName" as one word
_IMAGINED_SPACE = 3.0

_LETTER = rf"[^\W\d_{UNSPACED}]"
_SIGN = "[•·|/／&—–★®™©¥]"
_PIECE_ENDS = re.compile(
    rf"""(?={_SIGN}) | (?<={_SIGN})
    | (?<=[,:;!?：！？])(?=[^\W\d_]) | (?<=[!?.]["”’]) | (?<={_LETTER}\.)(?={_LETTER}{{2}})  # after punctuation
    | (?<=['’][sS])(?={_LETTER}{{3}}) | (?<={_LETTER}{{4}}['’])(?={_LETTER}{{4}})
    | (?<={_LETTER}{{4}})(?=\d\d+$|[-0]$)
    | (?<={_LETTER}{{3}})(?=C\+\+) | (?<=\+\+)(?=\w)
    | (?<=^[{UNSPACED}])(?=[A-Za-z]{{4}}) | (?<=[A-Za-z]{{4}})(?=[{UNSPACED}]$)  # an ornament, read as Chinese
    | (?<=[\u3040-\u309f])(?=[上中下]$)  # a Japanese volume""",
    re.VERBOSE,
)
_LETTERS = re.compile(f"{_LETTER}{{3,{_LONGEST_RUN}}}")
_PLUSES = re.compile("[+十]{1,2}")
_NAME_PREFIXES = ("mc", "mac", "de", "le", "la", "di", "du", "van", "fitz")
_MARKS = ("®", "™", "©")


def respaced(tokens: Sequence[Token], usage: Usage) -> list[Token]:
    return [
        part for token in _joined(_closed_up(tokens), usage) for part in _parts(token, usage) if part.text not in _MARKS
    ]


def _closed_up(tokens: Sequence[Token]) -> Iterator[Token]:
    """With L E T T E R S P A C E D words as words."""
    for (_, spaced), group in groupby(tokens, lambda one: (one.line, len(one.text) == 1 and one.text.isupper())):
        run = list(group)
        starts = [i for i, token in enumerate(run) if not i or token.gap > _WORD_GAP * run[min(1, len(run) - 1)].gap]
        for word in (run[start:end] for start, end in pairwise([*starts, len(run)])):
            if spaced and len(word) >= _LEAST_SPACED:
                yield word[0]._replace(text="".join(token.text for token in word), doubts=())
            else:
                yield from word


def _joined(tokens: Iterable[Token], usage: Usage) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if joined and (text := _as_one(joined[-1], token, usage)):
            joined[-1] = joined[-1]._replace(text=text, certainty=min(joined[-1].certainty, token.certainty), doubts=())
        else:
            joined.append(token)
    return joined


def _as_one(before: Token, after: Token, usage: Usage) -> str | None:
    first, second = before.text, after.text
    if first in ("C", "C+", "C++") and _PLUSES.fullmatch(second):
        return "C++"
    if first[-1].isalpha() and re.fullmatch(r"-\d+|['’][sS]", second):
        return first + second
    if before.line == after.line and len(first + second) == 2 and (first + second).isdigit():
        return first + second
    hyphened = before.line != after.line and first.endswith("-") and fold(second) not in SMALL_WORDS
    head = first.removesuffix("-") if hyphened else first
    if not (head.isalpha() and second.isalpha()) or is_unspaced(head + second):
        return None
    keys = [fold(head), fold(second), fold(head + second)]
    one_case = (head + second).isupper() or (head + second)[1:].islower()
    if one_case and usage.knows(keys[2]):
        apart, rest, together = usage.chances(keys)
        if hyphened or together - _IMAGINED_SPACE > apart + rest:
            return head + second
    return first + second if hyphened else None


def _parts(token: Token, usage: Usage) -> Iterator[Token]:
    marked = {end.start() for end in _PIECE_ENDS.finditer(token.text)}
    lost = {run.start() + cut for run in _LETTERS.finditer(token.text) for cut in _cuts(token.part(*run.span()), usage)}
    for start, end in pairwise(sorted({0, len(token.text), *marked, *lost})):
        yield token.part(start, end)._replace(parted=start in lost - marked)


def _cuts(run: Token, usage: Usage) -> list[int]:
    """Where the likeliest string of words has its spaces."""
    text = run.text
    costs = _space_costs(run)
    if min(costs.values()) >= _UNSEEN_SPACE and (len(text) < 14 or usage.knows(fold(text))):
        return []
    if not fold(text).isascii() or usage.is_common(fold(text)):
        return []
    spans = sorted(combinations(range(len(text) + 1), 2), key=lambda span: span[1])
    keys = [fold(text[start:end]) for start, end in spans]
    evident = {0, len(text), *(at for at, cost in costs.items() if cost < 1)}
    best: list[tuple[float, list[int]]] = [(-np.inf if end else 0.0, []) for end in range(len(text) + 1)]
    for (start, end), key, chance in zip(spans, keys, usage.listed_chances(keys).tolist(), strict=True):
        if start in evident and end in evident and len(key) > 1:
            chance = usage.chances([key])[0]
        elif chance + 9 < _SHORT_WORD_ZIPF.get(len(key), -np.inf):
            continue
        score = best[start][0] + chance - costs.get(start, 0.0)
        if score > best[end][0]:
            best[end] = (score, [*best[start][1], start])
    starts = best[-1][1]
    parts = [fold(text[start:end]) for start, end in pairwise([*starts, len(text)])]
    language = likeliest_language(usage.language_scores + usage.words.language_scores(usage.words.rows(parts)))
    # Two words are as likely a compound that no list has, unless the space between them was nearly seen.
    most = _COMPOUND_ABROAD if language in _COMPOUNDING else _COMPOUND
    pairs = zip(starts[1:], pairwise(parts), strict=True)
    return [start for start, pair in pairs if costs[start] <= most or SMALL_WORDS.intersection(pair)]


def _space_costs(run: Token) -> dict[int, float]:
    """Before each letter but the first."""
    places = range(1, len(run.text))
    if run.doubts:
        costs = {at: _SEEN_SPACE + run.doubts[at].before.get(" ", _UNSEEN_SPACE - _SEEN_SPACE) for at in places}
    else:
        costs = dict.fromkeys(places, _BLIND_SPACE)
    return {at: cost - _INNER_CAPITAL * _starts_word(run.text, at) for at, cost in costs.items()}


def _starts_word(text: str, at: int) -> bool:
    """Whether the letters' case shows it."""
    if text[at - 1].islower():
        return text[at].isupper() and at > 1 and text[:at].lower() not in _NAME_PREFIXES
    return at > 2 and text[at - 2 : at + 1].isupper() and len(text) > at + 2 and text[at + 1 : at + 3].islower()
