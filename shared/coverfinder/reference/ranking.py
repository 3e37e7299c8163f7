"""The rows that share most with a set of terms, for a bounded amount of work however large the reference is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coverfinder.reference.terms import SearchTerm
from coverfinder.reference.words import FIELDS

_MAX_POSTINGS = 120_000  # read for one query, the shortest lists first
_HEAD = 3_000  # of each list that is too long: its most read rows
_SINGLES = 150  # rows at the head of each list, which count even if they are in no other
_CHECKED = 400  # rows that are looked for in the long lists
_NATS_A_LETTER = 2.0  # the most that a word can tell: a short, rare one is usually a scrap of another
_FIELD_WEIGHTS = np.array([1.0, 0.5, 1.2])  # title, subtitle, author: a book by someone beats one about them


@dataclass(frozen=True, eq=False)
class Ranker:
    postings: np.ndarray  # uint32 rows
    starts: np.ndarray  # into `postings`, for each word and field
    letters: np.ndarray  # (rows,) in the distinct words of each main title
    readers: np.ndarray  # (rows,)

    def best_rows(self, terms: Sequence[SearchTerm], count: int, missing_letter_cost: float) -> np.ndarray:
        """Best first. A row gains by the rarity of the terms that it has and by its readers."""
        firsts, lengths, gains = self._lists(terms, missing_letter_cost)
        if not len(firsts):
            return firsts
        whole = np.cumsum(lengths) <= _MAX_POSTINGS
        taken = np.where(whole, lengths, np.minimum(lengths, _HEAD))
        rows, scores = self._shared(firsts, taken, gains)
        scores += np.log1p(self.readers[rows])
        cut = np.flatnonzero(taken < lengths)
        lost = missing_letter_cost * self.letters[rows]
        # The words of a title that are yet to be looked for should not count as missing.
        kept = np.sort(_largest(scores - (0.5 if len(cut) else 1.0) * lost, _CHECKED))
        rows, scores = rows[kept], (scores - lost)[kept]
        for i in cut:
            rest = self.postings[firsts[i] + taken[i] : firsts[i] + lengths[i]]
            scores += gains[i] * (rest[np.minimum(np.searchsorted(rest, rows), len(rest) - 1)] == rows)
        return rows[np.argsort(-scores, kind="stable")[:count]]

    @property
    def _list_bits(self) -> int:
        return 32 - len(self.letters).bit_length()

    def _lists(self, terms: Sequence[SearchTerm], missing_letter_cost: float) -> tuple[np.ndarray, ...]:
        """Where each term's lists begin, their lengths, and what a row gains by being in them. Shortest first."""
        words, letters, costs = np.array(terms, float).reshape(-1, 3).T
        bounds = self.starts[words.astype(np.int64)[:, None] * len(FIELDS) + np.arange(len(FIELDS) + 1)].astype(int)
        lengths = np.diff(bounds)
        rarity = np.log((len(self.letters) + 1000) / (lengths.sum(axis=1) + 1))
        gains = np.outer(np.maximum(np.minimum(rarity, _NATS_A_LETTER * letters) - costs, 0.1), _FIELD_WEIGHTS)
        gains[:, 0] += missing_letter_cost * letters
        used = np.flatnonzero(lengths)
        used = used[_largest(gains.flat[used], 1 << self._list_bits)]
        used = used[np.argsort(lengths.flat[used], kind="stable")]
        return bounds[:, :-1].flat[used], lengths.flat[used], gains.flat[used]

    def _shared(self, firsts: np.ndarray, taken: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are in several lists or at the head of one, ascending, and their gains."""
        bits = self._list_bits
        lists = [
            self.postings[first : first + n] << bits | i for i, (first, n) in enumerate(zip(firsts, taken, strict=True))
        ]
        # A list's head goes in twice, so that it passes for shared. Sorting 32-bit numbers is what NumPy does fastest.
        hits = np.concatenate(lists + [hits[:_SINGLES] for hits in lists])
        hits.sort()
        rows = hits >> bits
        same = rows[1:] == rows[:-1]
        shared = np.zeros(len(hits), bool)
        shared[1:] = same
        shared[:-1] |= same
        hits = hits[shared]
        hits = hits[_is_first(hits)]
        rows = hits >> bits
        groups = np.flatnonzero(_is_first(rows))
        return rows[groups], np.add.reduceat(gains[hits & ((1 << bits) - 1)], groups)


def _is_first(ordered: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
