"""Fitting the sureness weights on real shelves, and judging them on owners that were left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from coverfinder.recognition.naming.proposals.drafts import Draft, drafts_of
from coverfinder.recognition.naming.proposals.parsing import Parse
from coverfinder.recognition.naming.proposals.people import PersonSigns, people_of
from coverfinder.recognition.naming.proposals.proposing import Proposal, choose
from coverfinder.recognition.naming.proposals.title_signs import title_signs
from coverfinder.recognition.naming.proposals.weights import BareSigns, Signs, Weights, ranked
from coverfinder.recognition.results import SURE_PROPOSAL
from training.naming.real import owner_of
from training.proposals.owners import KeyedBook, paired

_FAULTS = ("open_start", "open_end", "scraps", "unexplained")
_RANKING = ("tagged", *_FAULTS, "cut_lines", "inner_marks", "holes", "has_name")
_TRUSTING = ("base", "lead", "tagged", *_FAULTS, "whole", "sizes", "doubt", "mended_words", "gaps", "authored")
_PENALTY = 2.0  # on the square of each weight's distance from what is expected of it
# Few real spines show the last three.
_EXPECTED = {"tagged": 0.7, "odds": 1.0, "open_start": -2.0, "open_end": -2.0, "scraps": -1.0}
_BANDS = (0.0, 0.25, 0.5, 0.75, 0.9, 1.001)

Judged = tuple[Signs, bool]  # and whether it is right


@dataclass(frozen=True, eq=False)
class KeyedShelf:
    photo: Path
    books: list[KeyedBook]
    parses: list[Parse | None]

    @cached_property
    def drafts(self) -> list[list[tuple[Draft, list[KeyedBook]]]]:
        """Of each face, with the books that have each one's title."""
        faces = filter(None, map(drafts_of, filter(None, self.parses)))
        return [[(draft, [b for b in self.books if b.has_title(draft.title)]) for draft in face] for face in faces]

    @cached_property
    def titles(self) -> list[list[Judged]]:
        return [[(title_signs(draft), bool(books)) for draft, books in face] for face in self.drafts]

    @cached_property
    def people(self) -> list[Judged]:
        """Those beside a right title."""
        found = []
        for draft, books in (right[0] for face in self.drafts if (right := [pair for pair in face if pair[1]])):
            judged = [(person.signs, any(b.allows([person.name]) for b in books)) for person in people_of(draft)]
            # Where the key names only a first author, the others may well be right too.
            sound = self.photo.parent.name == "owners" or not any(right for _, right in judged)
            found += [(signs, right) for signs, right in judged if (sound or right) and books[0].authors]
        return found


def fit_weights(shelves: Sequence[KeyedShelf]) -> Weights:
    faces = [face for shelf in shelves for face in shelf.titles]
    rank = _fitted([face for face in faces if any(right for _, right in face)], _RANKING, or_none=False)
    chosen = [(ranked([signs for signs, _ in face], rank), face) for face in faces]
    titles = [[(signs, face[best][1])] for (best, signs), face in chosen]
    people = [[person] for shelf in shelves for person in shelf.people]
    title, person = _fitted(titles, _TRUSTING, or_none=True), _fitted(people, PersonSigns._fields, or_none=True)
    return Weights(rank, title, person, bare={"odds": 1.0})


def with_bare_text(weights: Weights, shelves: Sequence[KeyedShelf]) -> Weights:
    """`shelves` are parsed from the text of each face alone."""
    judged = []
    for shelf in shelves:
        proposals = [proposal for parse in shelf.parses if (proposal := choose([parse], weights)[0]).title]
        for proposal in proposals:
            right = any(book.has_title(proposal.title) and book.allows(proposal.authors) for book in shelf.books)
            judged.append([(BareSigns.of(proposal.sureness), right)])
    return weights._replace(bare=_fitted(judged, BareSigns._fields, or_none=True))


def _fitted(choices: Sequence[Sequence[Judged]], names: Sequence[str], or_none: bool) -> dict[str, float]:
    """A conditional logit for each choice among rivals. With `or_none`, "none of them" is a rival that scores 0."""
    signs = np.array([[getattr(signs, name) for name in names] for rivals in choices for signs, _ in rivals], float)
    right = np.array([right for rivals in choices for _, right in rivals])
    choice = np.repeat(np.arange(len(choices)), [len(rivals) for rivals in choices])
    unanswered = np.bincount(choice, right) == 0
    expected = np.array([_EXPECTED.get(name, 0.0) for name in names])
    penalties = _PENALTY * (np.array(names) != "base")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((signs @ weights).clip(-50, 50))
        total, wanted = or_none + np.bincount(choice, odds), unanswered + np.bincount(choice, odds * right)
        gradient = (odds / total[choice] - odds * right / wanted[choice]) @ signs + penalties * (weights - expected)
        return np.log(total / wanted).sum() + penalties @ (weights - expected) ** 2 / 2, gradient

    weights = minimize(loss, expected, jac=True, method="L-BFGS-B").x
    return dict(zip(names, weights.round(3).tolist(), strict=True))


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
        surest = sorted((proposal for proposal in proposals if proposal.title), key=lambda p: -p.sureness)
        verdicts = [(p.sureness, b is not None) for p, b in zip(surest, paired(shelf.books, surest, True), strict=True)]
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
        yield f"sureness {low:.2f} to {high:.2f}: {sum(band)} of {len(band)} right"
