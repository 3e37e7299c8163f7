"""How likely a word is, in the language that a face seems to be in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coverfinder.recognition.naming.proposals.lexicon import STEPS, Lexicon

_NAME_SHARE = -1.2  # log10 of the share of a spine's words that are given names, and that are surnames
_UNLISTED_SHARE = -1.3
_RAREST_LISTED = -6.5
_COMMON_ZIPF = 3.6  # more than any slip or pair run together has in the word lists


@dataclass(frozen=True, eq=False)
class Usage:
    """Words are folded, and chances are in log10."""

    words: Lexicon
    language_scores: np.ndarray

    def knows(self, word: str) -> bool:
        return bool(self.words.rows([word])[0])

    def is_common(self, word: str) -> bool:
        return bool(self.words.zipfs(self.words.rows([word]), self.language_scores)[0] >= _COMMON_ZIPF)

    def listed_chances(self, words: Sequence[str]) -> np.ndarray:
        rows = self.words.rows(words)
        as_name = self.words.names[:, rows].max(axis=0) / STEPS + _NAME_SHARE
        return np.where(rows > 0, np.maximum(self.words.zipfs(rows, self.language_scores), as_name) - 9, -np.inf)

    def unlisted_chance(self, word: str) -> float:
        return min(_UNLISTED_SHARE + self.words.spelling_chance(word), _RAREST_LISTED)

    def chances(self, words: Sequence[str]) -> list[float]:
        listed = self.listed_chances(words).tolist()
        return [max(chance, self.unlisted_chance(word)) for word, chance in zip(words, listed, strict=True)]
