"""The three conditional logits, in each of which "none of these" scores 0."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from coverfinder.recognition.naming.from_reference import MODELS, ReferenceWeights, rival_proposals
from training.reference.trials import Trial, is_right

_TRUST = {"rendered": 0.2, "text": 0.1}  # beside a real shelf's face; the labels of the text are noisy
_RIDGE = 0.3
# With so few real books, and made-up reader counts, these could otherwise come out with a sign that makes no sense.
_FOR = {"readers", "holds_proposal", "credited"}
_AGAINST = {"rivals", "runs_on", "small_words_lost", "surely_mended", "overshadowed"}
_SETTLED = 0.9  # beside a work this sure, the spine's own proposal is never used


class Choice(NamedTuple):
    owner: str
    signs: Sequence[Sequence[float]]  # a row an option
    right: Sequence[bool]


class Table:
    def __init__(self, model: str, choices: Iterable[Choice]) -> None:
        kept = [choice for choice in choices if choice.signs]
        self._names = MODELS[model]._fields
        self._owners = [choice.owner for choice in kept]
        self._signs = np.array([row for choice in kept for row in choice.signs], float)
        self._right = np.concatenate([choice.right for choice in kept])
        self._choices = np.repeat(np.arange(len(kept)), [len(choice.signs) for choice in kept])

    def fit(self, left_out: str | None) -> np.ndarray:
        signs, choices = self._signs, self._choices
        trust = np.array([(owner != left_out) * _TRUST.get(owner, 1.0) for owner in self._owners])
        none_right = np.bincount(choices, self._right) == 0
        ridge = _RIDGE * (np.array(self._names) != "base")

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = np.exp(np.clip(signs @ weights, -80, 80))
            total, right = 1 + np.bincount(choices, odds), none_right + np.bincount(choices, odds * self._right)
            slope = trust[choices] * odds * (1 / total[choices] - self._right / right[choices])
            return trust @ np.log(total / right) + ridge @ weights**2, slope @ signs + 2 * ridge * weights

        bounds = [(0 if name in _FOR else None, 0 if name in _AGAINST else None) for name in self._names]
        return minimize(loss, np.zeros(len(ridge)), jac=True, bounds=bounds).x


def fit_all(trials: Sequence[Trial], owners_left_out: Iterable[str | None]) -> dict[str | None, ReferenceWeights]:
    titles, authors = Table("title", _title_choices(trials)), Table("author", _author_choices(trials))
    real = [trial for trial in trials if trial.example.owner not in _TRUST]
    fits = {}
    for owner in owners_left_out:
        weights = {"title": titles.fit(owner), "author": authors.fit(owner)}
        fits[owner] = {**weights, "own": Table("own", _own_choices(real, weights)).fit(owner)}
    return fits


def _title_choices(trials: Sequence[Trial]) -> Iterator[Choice]:
    for trial in trials:
        for book, titles in zip(trial.books, trial.options, strict=True):
            right = [is_right(book, title.likeliest.listing.title) for title in titles]
            yield Choice(trial.example.owner, [title.signs for title in titles], right)


def _author_choices(trials: Sequence[Trial]) -> Iterator[Choice]:
    for trial in trials:
        for book, titles in zip(trial.books, trial.options, strict=True):
            for title in titles:
                if is_right(book, title.likeliest.listing.title) and book.authors:
                    right = [book.allows(author.works[0].listing.authors) for author in title.authors]
                    yield Choice(trial.example.owner, [author.signs for author in title.authors], right)


def _own_choices(trials: Sequence[Trial], weights: ReferenceWeights) -> Iterator[Choice]:
    for trial in trials:
        for book, own, titles in zip(trial.books, trial.own, trial.options, strict=True):
            whole, others = rival_proposals(own, titles, weights)
            for one, signs in [] if whole and whole.sureness > _SETTLED else others:
                yield Choice(trial.example.owner, [signs], [is_right(book, one.title, one.authors)])
