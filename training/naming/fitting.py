"""A conditional logit, each of whose weights keeps the sign that its feature's name promises."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from coverfinder.recognition.naming import features, neighbours
from coverfinder.recognition.naming.features import FitSigns
from coverfinder.recognition.naming.fit import Weights
from coverfinder.recognition.naming.neighbours import Setting
from coverfinder.recognition.naming.weighing import by_itself, settings
from training.naming.examples import RELATIVE_RATE, Example

NAMES = ("bias", *FitSigns._fields, *Setting._fields)
START: Weights = dict.fromkeys(NAMES, 0.0) | {"bias": -8, "title_share": 6, "title_evidence": 2, "surname": 3}

_LISTED_SHARES = (1.0, 1.0, 0.9, 0.6, 0.2, 0.0)  # of a shelf's books, in the catalogues that it is tried against
_TRUST = {"rendered": 0.6, "text": 0.2}  # beside a real shelf's face; the labels of the text are noisy
_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each candidate; those of one face follow each other."""

    values: np.ndarray  # (rows, len(NAMES))
    right: np.ndarray  # (rows,) bool
    faces: np.ndarray  # (rows,) numbered from 0
    owners: np.ndarray  # (faces,)


def variants(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Each example against several catalogues. Real shelves are few, and meet them all."""
    return [
        example.thinned(share, RELATIVE_RATE, rng)
        for example in examples
        for share in (rng.sample(_LISTED_SHARES, 2) if example.owner in _TRUST else _LISTED_SHARES)
    ]


def table_of(examples: Sequence[Example], weights: Weights) -> Table:
    """`weights` only choose among editions, and say what the neighbours are."""
    values, right, faces, owners = [], [], [], []
    for example in examples:
        alone = [by_itself(own, weights) for own in example.candidates]
        for truth, own, around in zip(example.truths, alone, settings(example.faces, alone), strict=True):
            values += [(1, *one.fit.features, *setting) for one, setting in zip(own, around, strict=True)]
            right += [bool(truth and truth.is_listed_as(one.listing)) for one in own]
            faces += [len(owners)] * len(own)
            owners += [example.owner] * bool(own)
    return Table(np.array(values, float), np.array(right), np.array(faces), np.array(owners))


def fit_weights(table: Table, start: Weights, left_out: str | None = None) -> Weights:
    trust = np.array([(owner != left_out) * _TRUST.get(owner, 1.0) for owner in table.owners]) / len(_LISTED_SHARES)
    unlisted = np.bincount(table.faces, table.right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.minimum(table.values @ weights, 80))
        total, right = 1 + np.bincount(table.faces, odds), unlisted + np.bincount(table.faces, odds * table.right)
        slope = trust[table.faces] * odds * (1 / total[table.faces] - table.right / right[table.faces])
        ridge = _RIDGE * weights * (np.arange(len(weights)) > 0)
        return trust @ np.log(total / right) + ridge @ weights, slope @ table.values + 2 * ridge

    against = {*FitSigns._fields[features.FIRST_AGAINST :], *Setting._fields[neighbours.FIRST_AGAINST :], "bias"}
    bounds = [(None, 0) if name in against else (0, None) for name in NAMES]
    best = minimize(loss, [start[name] for name in NAMES], jac=True, bounds=bounds)
    return dict(zip(NAMES, best.x.round(3).tolist(), strict=True))
