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

from coverfinder.books.titles import split_title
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

MODELS = {"title": TitleSigns, "author": AuthorSigns, "own": OwnSigns}
ISBN_SURENESS = 0.99  # publishers have been known to use a number twice

_RETITLING = 0.5  # the least probability of a title that is given without its author
_WITHOUT_AUTHOR = 0.85  # what a record with only the spine's own author, or none, is worth beside a whole one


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
    whole, rest, signs = rival_proposals(own, titles, weights)
    sureness = round(float(_chances([signs], weights["own"])[0]), 3) if rest.title else 0.0
    if whole and whole.sureness > max(_WITHOUT_AUTHOR * sureness, 0.1):
        return whole
    return Proposal(rest.title, rest.authors, sureness)


def rival_proposals(
    own: Proposal, titles: Sequence[TitleOption], weights: ReferenceWeights
) -> tuple[ReferenceProposal | None, Proposal, OwnSigns]:
    """The likeliest work, and the spine's own proposal, perhaps with its title mended, with what speaks for that."""
    if not titles:
        return None, own, own_signs(own, own, 0.0, 0.0, 0.0)
    chances = _chances([title.signs for title in titles], weights["title"])
    title, chance = titles[int(chances.argmax())], float(chances.max())
    whole, author_chance = None, 0.0
    if title.authors:
        author_chances = _chances([author.signs for author in title.authors], weights["author"])
        works, author_chance = title.authors[int(author_chances.argmax())].works, float(author_chances.max())
        years = [one.listing.record.year for one in works if one.listing.record.year]
        sureness = min(round(chance * author_chance, 3), 0.999)
        whole = ReferenceProposal(_title(works, own), works[0].listing.authors, sureness, min(years, default=None))
    rest = own
    if chance > _RETITLING and not _is_spelt_alike(own.title, title.likeliest.listing.title):
        rest = Proposal(_with_volume(title.likeliest.listing.record.title, own), own.authors)
    same = np.array([main_key(one.likeliest.listing.title) == main_key(rest.title) for one in titles])
    return whole, rest, own_signs(own, rest, float(chances[same].sum()), float(chances[~same].sum()), author_chance)


def _chances(signs: Sequence[Sequence[float]], weights: np.ndarray) -> np.ndarray:
    odds = np.exp(np.array(signs, float) @ weights)
    return odds / (1 + odds.sum())


def _title(works: Sequence[Found], own: Proposal) -> str:
    """A subtitle is given if the face shows it, or if the author has this title with no other."""
    best = works[0]
    is_settled = best.fit.features.subtitle > 0.5 or len({one.listing.record.subtitle for one in works}) == 1
    return _with_volume(best.listing.title if is_settled else best.listing.record.title, own)


def _with_volume(title: str, own: Proposal) -> str:
    """A set is often one work in the reference, but each of its volumes is a book."""
    volume = split_title(own.title).volume if own.title else ""
    if not volume or split_title(title).volume or volume in split_title(title).main.split():
        return title
    return f"{title} (Vol. {volume})"


def _is_spelt_alike(own: str | None, listed: str) -> bool:
    return own is not None and split_title(own).main == split_title(listed).main
