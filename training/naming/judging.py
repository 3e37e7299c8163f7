"""Figures for owners whose shelves the weights never saw."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from coverfinder.recognition.naming.fit import Weights
from coverfinder.recognition.naming.weighing import MATCH_PROBABILITY, among_neighbours, by_itself
from coverfinder.recognition.results import SURE
from training.naming.examples import Example
from training.naming.fitting import variants

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 0.99, 1.001)


def answers(examples: Sequence[Example], weights: Mapping[str, Weights]) -> Iterator[tuple[float, bool]]:
    """The probability of each face's likeliest book, and whether that is right. `weights` is by owner."""
    for example in examples:
        own = weights[example.owner]
        weighed = among_neighbours(example.faces, [by_itself(found, own) for found in example.candidates], own)
        for truth, found in zip(example.truths, weighed, strict=True):
            if found:
                yield found[0].probability, bool(truth and truth.is_listed_as(found[0].listing))


def report(examples: Sequence[Example], weights: Mapping[str, Weights], rng: random.Random) -> None:
    print("Leaving out one owner at a time: books outlined, named, wrong (and sure); named when they are not listed")
    for owner in [*sorted(weights), "all"]:
        own = [example for example in examples if owner in (example.owner, "all")]
        named = [(p, right) for p, right in answers(own, weights) if p >= MATCH_PROBABILITY]
        wrong = [p for p, right in named if not right]
        unlisted = answers([example.thinned(0, 0, rng) for example in own], weights)
        print(
            f"{owner:12} {sum(bool(truth) for example in own for truth in example.truths):4}"
            f" {len(named) - len(wrong):4} {len(wrong):3} ({sum(p >= SURE for p in wrong)})"
            f" {sum(p >= MATCH_PROBABILITY for p, _ in unlisted):3}"
        )
    print("Calibration, with from none to all of the books listed: confidence, answers, mean confidence, share right")
    given = list(answers(variants(examples, rng), weights))
    for low, high in pairwise(_BANDS):
        if band := [(p, right) for p, right in given if low <= p < high]:
            mean, right = (sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"{low:.2f} to {high:.2f} {len(band):5} {mean:6.3f} {right:6.3f}")
