"""The few weights that are fitted on real shelves, by the names of the signs that they weigh."""

import json
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from coverfinder.recognition.naming.proposals.lexicon import DATA
from coverfinder.recognition.naming.proposals.people import PersonSigns
from coverfinder.recognition.naming.proposals.title_signs import DraftSigns


class BareSigns(NamedTuple):
    """Of a proposal from bare text, which shows neither the layout nor the reader's doubts."""

    base: float
    odds: float  # the log odds that it would have had otherwise

    @classmethod
    def of(cls, sureness: float) -> "BareSigns":
        return cls(1.0, math.log((sureness + 1e-3) / (1.001 - sureness)))


Signs = DraftSigns | PersonSigns | BareSigns


class Weights(NamedTuple):
    """Choosing a title is apart from trusting it, or the shortest would win by having the fewest faults."""

    rank: dict[str, float]  # which draft of a face is best
    title: dict[str, float]  # whether that one is right
    person: dict[str, float]  # whether a phrase is an author
    bare: dict[str, float]  # how far to trust a proposal from bare text


def ranked(rivals: Sequence[DraftSigns], weights: dict[str, float]) -> tuple[int, DraftSigns]:
    """The best, and its signs with its `lead` over the others."""
    scores = np.array([_score(signs, weights) for signs in rivals])
    best = int(scores.argmax())
    return best, rivals[best]._replace(lead=float(scores[best] - np.logaddexp.reduce(scores)))


def chance(signs: Signs, weights: dict[str, float]) -> float:
    return 0.5 + 0.5 * math.tanh(_score(signs, weights) / 2)


def _score(signs: Signs, weights: dict[str, float]) -> float:
    return sum(getattr(signs, name) * weight for name, weight in weights.items())


@cache
def fitted_weights() -> Weights:
    return Weights(**json.loads((DATA / "weights.json").read_text(encoding="utf-8")))
