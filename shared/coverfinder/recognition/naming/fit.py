"""How well a reading fits one book, by itself: no rivals and no neighbours."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from coverfinder.recognition.naming.features import Comparison, FitSigns
from coverfinder.recognition.naming.spelling import Wording, wording_of
from coverfinder.recognition.naming.transcript import Transcript

Weights = Mapping[str, float]  # by the name of a feature, and "bias"


@cache
def fitted_weights() -> Weights:
    """As `python -m training.naming` wrote them."""
    return json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))


@dataclass(frozen=True, eq=False)
class Fit:
    wording: Wording
    features: FitSigns
    score: float  # the log-likelihood ratio of all its letters that were found
    title_found: Sequence[float]  # from 0 to 1 for each term of `wording.title`
    is_inside_word: bool  # the whole title is only part of a word that was read

    @property
    def log_odds(self) -> float:
        """Against "some book that is not listed", for one of 17,000 titles on a shelf of which half are listed."""
        return self.weighted(fitted_weights())

    def weighted(self, weights: Weights) -> float:
        return weights["bias"] + sum(weights[name] * x for name, x in zip(FitSigns._fields, self.features, strict=True))

    @property
    def contradicts(self) -> Literal["volume", "author", "title"] | None:
        """What is clearly printed that this book would not have. A poor reading contradicts nothing."""
        features = self.features
        if features.other_volume > 0.8:
            return "volume"
        if features.other_author > 1.0:
            return "author"
        if min(features.words_replaced, features.words_lost_though_clear) > 0.8 or features.another_title > 0.9:
            return "title"
        return None


def fit(transcript: Transcript, title: str, authors: Sequence[str]) -> Fit:
    wording = wording_of(title, tuple(authors))
    comparison = Comparison(transcript, wording)
    return Fit(wording, comparison.features(), comparison.score, comparison.title_found, comparison.is_inside_word)
