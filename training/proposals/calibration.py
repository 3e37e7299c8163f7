"""Fitting the sureness weights on real shelves, and judging them on owners that were left out."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from coverfinder.recognition.naming.proposals.drafts import drafts_of
from coverfinder.recognition.naming.proposals.parsing import Parse
from coverfinder.recognition.naming.proposals.proposing import Proposal, choose
from coverfinder.recognition.naming.proposals.sureness import Signs, chances_of, signs_of
from coverfinder.recognition.results import SURE_PROPOSAL
from training.proposals.owners import KeyedBook, owner_of, paired

_PENALTY = 2.0  # on the square of each weight's distance from trusting the tagger alone
_TAGGER_ALONE = np.array([name == "tagged" for name in Signs._fields], float)
_BANDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 1.001)


@dataclass(frozen=True, eq=False)
class KeyedShelf:
    photo: Path
    books: list[KeyedBook]
    parses: list[Parse | None]

    @cached_property
    def choices(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each face, its drafts' signs and which of them are right."""
        return [
            (
                np.array([signs_of(draft) for draft in drafts], float),
                np.array([any(b.has_title(d.title) and b.allows(d.authors) for b in self.books) for d in drafts]),
            )
            for drafts in map(drafts_of, filter(None, self.parses))
            if drafts
        ]


def fit_weights(shelves: Sequence[KeyedShelf]) -> np.ndarray:
    choices = [choice for shelf in shelves for choice in shelf.choices]
    penalties = _PENALTY * (np.array(Signs._fields) != "base")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = penalties @ (weights - _TAGGER_ALONE) ** 2 / 2, penalties * (weights - _TAGGER_ALONE)
        for signs, right in choices:
            chances = chances_of(signs, weights)
            likelihood = max(chances @ right if right.any() else 1 - chances.sum(), 1e-300)
            total -= np.log(likelihood)
            gradient += (chances - chances * right / likelihood) @ signs
        return total, gradient

    return minimize(loss, _TAGGER_ALONE, jac=True, method="L-BFGS-B").x


def write_weights(weights: np.ndarray, path: Path) -> None:
    path.write_text(json.dumps(dict(zip(Signs._fields, weights.round(3).tolist(), strict=True)), indent=1) + "\n")


def left_out(shelves: Sequence[KeyedShelf]) -> dict[KeyedShelf, list[Proposal]]:
    """Each shelf's proposals, by weights fitted on the other owners."""
    owners = {owner_of(shelf.photo) for shelf in shelves}
    weights = {owner: fit_weights([s for s in shelves if owner_of(s.photo) != owner]) for owner in owners}
    return {shelf: choose(shelf.parses, weights[owner_of(shelf.photo)]) for shelf in shelves}


def summary(proposed: dict[KeyedShelf, list[Proposal]]) -> Iterator[str]:
    tallies: dict[str, Counter[str]] = {}
    judged = []
    for shelf, proposals in proposed.items():
        named = [
            (b, p) for b, p in zip(paired(shelf.books, proposals, False), proposals, strict=True) if b and b.legible
        ]
        ranked = sorted((proposal for proposal in proposals if proposal.title), key=lambda p: -p.sureness)
        verdicts = [(p.sureness, b is not None) for p, b in zip(ranked, paired(shelf.books, ranked, True), strict=True)]
        judged += verdicts
        tallies.setdefault(shelf.photo.parent.name, Counter()).update(
            books=sum(book.legible for book in shelf.books),
            titles=len(named),
            whole=sum(book.has_author(proposal.authors) for book, proposal in named),
            good=sum(right for sureness, right in verdicts if sureness >= SURE_PROPOSAL),
            junk=sum(not right for sureness, right in verdicts if sureness >= SURE_PROPOSAL),
        )
    for folder, n in tallies.items():
        yield (
            f"{folder}: of {n['books']} books, {n['titles']} titles right, {n['whole']} with the printed author; "
            f"accept-all makes {n['good']} right records and {n['junk']} junk"
        )
    for low, high in pairwise(_BANDS):
        band = [right for sureness, right in judged if low <= sureness < high]
        yield f"sureness {low:.1f} to {high:.1f}: {sum(band)} of {len(band)} right"
