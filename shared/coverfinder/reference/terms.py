"""Which of the reference's words a text may hold, though its spaces are wrong and a letter has slipped."""

import math
import string
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from coverfinder.reference.words import FIELDS, as_keys, words_of

_MAX_LETTERS = 160  # of a text
_MAX_WORD_LETTERS = 20
_SLIP_LETTERS = range(4, 17)  # a shorter word is one slip away from too many others
_WORDS_MENDED = 4
_MENDINGS = 3  # for each word
_SLIP_COST = 3.0  # costs are in nats
_UNKNOWN_LETTER_COST = 6.0
_MOVED_SPACE_COST = 1.5
_ALPHABETS = (string.ascii_lowercase, "абвгдежзиклмнопрстуфхцчшщъыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")


class SearchTerm(NamedTuple):
    word: int  # its place in the vocabulary
    letters: int
    cost: float = 0.0  # of taking the text for this word


class TermCounts:
    def __init__(self, words: np.ndarray, starts: np.ndarray) -> None:
        self._words, self._starts = words, starts

    def terms(self, lines: Sequence[str]) -> list[SearchTerm]:
        """For folded lines: their words as read, as they are most plausibly spaced, and with one slip mended."""
        read: list[str] = []
        respaced: list[str] = []
        room = _MAX_LETTERS
        for line in lines:
            words = words_of(line[:room])
            read += words
            respaced += self._respaced(words) if words == line[:room].split() else []
            room = max(room - len(line), 0)
        joined = [a + b for a, b in pairwise(read) if len(a + b) > 4]  # also across lines: a word may be hyphenated
        wanted = list(dict.fromkeys([*read, *respaced, *joined]))
        places, uses = self._look_up(wanted)
        terms = {
            int(place): SearchTerm(int(place), len(w)) for w, place, n in zip(wanted, places, uses, strict=True) if n
        }
        rarest = sorted((n, word) for word, n in zip(wanted, uses, strict=True) if word in read)
        for n, word in [entry for entry in rarest if len(entry[1]) in _SLIP_LETTERS][:_WORDS_MENDED]:
            for term in self._mended(word, n):
                terms.setdefault(term.word, term)
        return list(terms.values())

    def starting_with(self, prefix: str) -> np.ndarray:
        """The places of the words that begin so."""
        key = as_keys([prefix])
        last = np.array([key[0].ljust(key.itemsize, b"\xff")], key.dtype)
        return np.arange(np.searchsorted(self._words, key)[0], np.searchsorted(self._words, last, "right")[0])

    def _look_up(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's place, and how often it is used: 0 for one that is not there."""
        keys = as_keys(words)
        places = np.minimum(np.searchsorted(self._words, keys), len(self._words) - 1)
        uses = self._starts[(places + 1) * len(FIELDS)] - self._starts[places * len(FIELDS)]
        return places, np.where(self._words[places] == keys, uses, 0)

    def _respaced(self, words: Sequence[str]) -> list[str]:
        """The likeliest cutting of a line into known words, by Viterbi's method."""
        text, spaces = "".join(words), {0, *accumulate(map(len, words))}
        spans = [(a, b) for b in range(1, len(text) + 1) for a in range(max(b - _MAX_WORD_LETTERS, 0), b)]
        if len(text) < 3:
            return []
        uses = self._look_up(text[a:b] for a, b in spans)[1]
        known = np.flatnonzero(uses)
        ending: dict[int, list[tuple[int, float]]] = {}
        for i, cost in zip(known.tolist(), np.log(self._starts[-1] / uses[known]).tolist(), strict=True):
            a, b = spans[i]
            if len(text[a : b - 1].encode()) < self._words.itemsize or {a, b} <= spaces:
                ending.setdefault(b, []).append((a, cost + _MOVED_SPACE_COST * (b not in spaces)))
        best: list[tuple[float, list[str]]] = [(0.0, [])]
        for b in range(1, len(text) + 1):
            cost, a = min(((best[a][0] + own, a) for a, own in ending.get(b, ())), default=(math.inf, 0))
            skipping = best[-1][0] + _UNKNOWN_LETTER_COST
            best.append((cost, [*best[a][1], text[a:b]]) if cost < skipping else (skipping, best[-1][1]))
        return [word for word in best[-1][1] if len(word) > 1]

    def _mended(self, word: str, own_uses: int) -> list[SearchTerm]:
        """The commonest words that are one letter away, and commoner than the word as it was read."""
        alphabet = next((letters for letters in _ALPHABETS if word[1] in letters or word[-2] in letters), "")
        near = []
        for cut in range(len(word) + 1):
            head, tail, rest = word[:cut], word[cut:], word[cut + 1 :]
            near.append(head + rest)
            near += [head + letter + end for end in (tail, rest) for letter in alphabet]
        places, uses = self._look_up(near)
        common = np.flatnonzero(uses > own_uses)
        ranked = dict.fromkeys(places[common[np.argsort(-uses[common].astype(np.int64))]].tolist())
        return [SearchTerm(place, len(word), _SLIP_COST) for place in list(ranked)[:_MENDINGS]]
