"""Proposals bettered by the reference: a real title, full authors and a year where it has the book.

Three small conditional logits say which title the face shows, if any; whose work of that title it is, if anyone's; and
how far the spine's own proposal can then be trusted.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np
from rapidfuzz import fuzz

from coverfinder.books.titles import fold, split_title
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_signs import (
    AuthorSigns,
    Found,
    OwnSigns,
    TitleOption,
    TitleSigns,
    main_key,
    own_signs,
    title_options,
)
from coverfinder.recognition.naming.reference_sources import ReferenceSource, SearchResults
from coverfinder.recognition.naming.weighing import fitted
from coverfinder.recognition.reading.lettering import Face
from coverfinder.reference.works import ReferenceWork

Proposed = TypeVar("Proposed", bound=Any)
ReferenceWeights = Mapping[str, np.ndarray]  # by the names in MODELS

MODELS: dict[str, type[TitleSigns | AuthorSigns | OwnSigns]] = {
    "title": TitleSigns,
    "author": AuthorSigns,
    "own": OwnSigns,
}
ISBN_SURENESS = 0.99  # publishers have been known to use a number twice

# The fitted odds are understated by this much. Who has a reference expects a catalogue that needs no checking, so the
# sureness that lets a tenth of the spine's own proposals be wrong should let through only three in a hundred here.
_CAUTION = 0.5
_LEAST_CHANCE = 0.1
_RETITLING = 0.5  # the least probability of a title that is given without its author
_WITH_AUTHOR_AS_READ, _WITHOUT_AUTHOR = 0.85, 0.75  # what such a record is worth to its owner, beside a whole one


@dataclass(frozen=True)
class ReferenceProposal(Proposal):
    """One work of the reference."""

    year: int | None = None

    @classmethod
    def of_isbn(cls, work: ReferenceWork) -> "ReferenceProposal":
        return cls(work.full_title, work.authors, ISBN_SURENESS, work.year)


@cache
def reference_weights() -> ReferenceWeights:
    """As `python -m training.reference` wrote them."""
    named = json.loads(files(__package__).joinpath("reference_weights.json").read_text(encoding="utf-8"))
    return {model: np.array([named[model][name] for name in signs._fields]) for model, signs in MODELS.items()}


def propose_from_reference(
    faces: Sequence[Face], own: Sequence[Proposal], source: ReferenceSource | SearchResults
) -> list[Proposal]:
    """For faces that stand together and their own proposals. One that the reference names is a `ReferenceProposal`."""
    options = title_options(faces, own, [fitted(face, source) for face in faces], source.size)
    return [best_proposal(*pair, reference_weights()) for pair in zip(own, options, strict=True)]


def with_proposal(record: Proposed, proposal: Proposal) -> Proposed:
    """An `Unknown`, or another dataclass with its fields."""
    origin = "reference" if isinstance(proposal, ReferenceProposal) else "read"
    return replace(record, **{"year": None, **vars(proposal), "origin": origin})


def best_proposal(own: Proposal, titles: Sequence[TitleOption], weights: ReferenceWeights) -> Proposal:
    whole, others = rival_proposals(own, titles, weights)
    rivals = [replace(one, sureness=float(_chances([signs], weights["own"])[0])) for one, signs in others]
    best = max([*rivals, whole] if whole else rivals, key=_worth, default=own)
    odds = _CAUTION * best.sureness / (1 - min(best.sureness, 0.999))
    return replace(best, sureness=round(odds / (1 + odds), 3))


def rival_proposals(
    own: Proposal, titles: Sequence[TitleOption], weights: ReferenceWeights
) -> tuple[ReferenceProposal | None, list[tuple[Proposal, OwnSigns]]]:
    """The likeliest work; and with their signs, the spine's own proposal and what a title alone makes of that."""
    chances = _chances([title.signs for title in titles], weights["title"]).tolist() if titles else []
    others, whole = [own] if own.title else [], None
    if (chance := max(chances, default=0.0)) > _LEAST_CHANCE:
        title = titles[chances.index(chance)]
        whole = _likeliest_work(title, chance, own, weights)
        if chance > _RETITLING:
            others = [one for one in others if main_key(one.title) != title.key] + _retitled(own, title.likeliest)
    work_listed = whole.sureness if whole else 0.0
    return whole, [(one, own_signs(own, one, titles, chances, work_listed)) for one in others]


def _worth(proposal: Proposal) -> float:
    if isinstance(proposal, ReferenceProposal):
        return proposal.sureness
    return proposal.sureness * (_WITH_AUTHOR_AS_READ if proposal.authors else _WITHOUT_AUTHOR)


def _likeliest_work(
    title: TitleOption, title_chance: float, own: Proposal, weights: ReferenceWeights
) -> ReferenceProposal | None:
    if not title.authors:
        return None
    chances = _chances([author.signs for author in title.authors], weights["author"])
    works = title.authors[int(chances.argmax())].works
    years = [one.listing.record.year for one in works if one.listing.record.year]
    sureness = title_chance * float(chances.max())
    return ReferenceProposal(_title(works, own), works[0].listing.authors, sureness, min(years, default=None))


def _retitled(own: Proposal, listed: Found) -> list[Proposal]:
    """With and without the authors that were read. Words of the title are none."""
    title = _with_volume(listed.listing.record.main_title, listed, own)
    words = fold(title).replace(" ", "")
    authors = tuple(name for name in own.authors if fuzz.partial_ratio(fold(name).replace(" ", ""), words) < 80)
    return [Proposal(title, names) for names in dict.fromkeys([authors, ()])]


def _chances(signs: Sequence[Sequence[float]], weights: np.ndarray) -> np.ndarray:
    odds = np.exp(np.array(signs, float) @ weights)
    return odds / (1 + odds.sum())


def _title(works: Sequence[Found], own: Proposal) -> str:
    """What follows the main title is given if the face shows it, or if it is a subtitle on which all records agree."""
    best, work = works[0], works[0].listing.record
    if best.fit.features.subtitle > 0.5:
        return _with_volume(work.full_title, best, own)
    is_settled = work.subtitle and all(one.listing.title == work.full_title for one in works)
    return _with_volume(f"{work.main_title}: {work.subtitle}" if is_settled else work.main_title, best, own)


def _with_volume(title: str, listed: Found, own: Proposal) -> str:
    """A set is often one work in the reference, but each of its volumes is a book."""
    parts = split_title(title)
    volume = listed.fit.wording.volume or (split_title(own.title).volume if own.title else "")
    return f"{title} (Vol. {volume})" if volume and not parts.volume and volume not in parts.main.split() else title
