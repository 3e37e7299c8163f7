"""How common a word is in each language, and as a name. `python -m training.proposals` makes the list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

DATA = Path(__file__).parent / "data"
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "ca", "nl", "sv", "da", "nb", "fi", "pl", "cs", "hu", "ro", "tr")
CASED_LANGUAGES = ("en", "de", "es")  # those whose habits of capitals are known
KEY_BYTES = 22
STEPS = 4  # stored to a unit of Zipf
ALPHABET = "abcdefghijklmnopqrstuvwxyz"

# A word's usual case, from `Lexicon.cases`.
UNSEEN, LOWER, OFTEN_CAPITAL, CAPITAL, ACRONYM = range(5)

_FOREIGN = 2.5  # the most that a word loses, in Zipf, for being of another language than those around it
_RAREST = 1.5
_HOME_ADVANTAGE = np.array([1.0] + [0.0] * 7 + [-1.0] * (len(LANGUAGES) - 8))
_LETTER_NUMBERS = {letter: number for number, letter in enumerate(ALPHABET, 1)}


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Row 0 stands for every word that is not listed. Frequencies are Zipf (log10 of uses a billion) times `STEPS`."""

    keys: np.ndarray  # (n,) folded words in UTF-8, sorted
    frequencies: np.ndarray  # (languages, n) uint8
    names: np.ndarray  # (2, n) uint8: among given names, and among surnames
    cases: np.ndarray  # (cased languages, n) uint8
    trigrams: np.ndarray  # (27, 27, 27) log10 of a letter's chance after two others; 0 is a word's edge

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """For folded words."""
        # One byte more than any key has, so that a longer word equals none of them.
        wanted = np.array([word.encode() for word in words], f"S{KEY_BYTES + 1}")
        rows = np.searchsorted(self.keys, wanted.astype(self.keys.dtype)).clip(max=len(self.keys) - 1)
        return np.where(self.keys[rows] == wanted, rows, 0)

    def language_scores(self, rows: np.ndarray) -> np.ndarray:
        """(languages,) log10 of how well each explains the words. Names say nothing about it."""
        zipfs = self.frequencies[:, rows] / STEPS
        telling = zipfs.max(axis=0) > self.names[:, rows].max(axis=0) / STEPS - 1
        return np.maximum(zipfs, np.maximum(zipfs.max(axis=0) - _FOREIGN, _RAREST)) @ telling

    def zipfs(self, rows: np.ndarray, language_scores: np.ndarray) -> np.ndarray:
        """How common each word is where the languages score so; 0 if it is in none."""
        scores = language_scores + _HOME_ADVANTAGE
        handicaps = np.minimum(scores.max() - scores, _FOREIGN)
        zipfs = self.frequencies[:, rows] / STEPS
        return np.where(zipfs > 0, np.maximum(zipfs - handicaps[:, None], 0.1), 0).max(axis=0)

    def spelling_chance(self, word: str) -> float:
        """log10 of the chance that a word which is not listed is spelt so."""
        letters = np.array([0, 0, *(_LETTER_NUMBERS.get(letter, 0) for letter in word), 0])
        return float(self.trigrams[letters[:-2], letters[1:-1], letters[2:]].sum())


def likeliest_language(language_scores: np.ndarray) -> str:
    return LANGUAGES[int((language_scores + _HOME_ADVANTAGE).argmax())]


@cache
def lexicon() -> Lexicon:
    with np.load(DATA / "lexicon.npz") as arrays:
        return Lexicon(**arrays)
