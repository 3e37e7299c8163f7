"""From the lettering of a shelf's books to their titles and authors, and how sure each is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coverfinder.books.titles import split_title, title_key
from coverfinder.recognition.naming.proposals.drafts import Draft, drafts_of
from coverfinder.recognition.naming.proposals.parsing import Parse, parse_shelf
from coverfinder.recognition.naming.proposals.sureness import chances_of, fitted_weights, signs_of
from coverfinder.recognition.naming.proposals.tokens import Lettering, Role

_LIKELY_VOLUME = 0.5
_POSSIBLE_VOLUME = 0.03  # enough, where a neighbour has the same title and another number


@dataclass(frozen=True)
class Proposal:
    title: str | None = None  # with any subtitle after a colon, and any volume in brackets
    authors: tuple[str, ...] = ()
    sureness: float = 0.0  # the probability that the title is right and the authors name nobody else


def propose_all(letterings: Sequence[Lettering]) -> list[Proposal]:
    """For books that stand together."""
    return choose(parse_shelf(letterings), fitted_weights())


def choose(parses: Sequence[Parse | None], weights: np.ndarray) -> list[Proposal]:
    chosen = [_best_draft(parse, weights) if parse else None for parse in parses]
    numbered = defaultdict(set)
    for draft, _ in filter(None, chosen):
        if volume := draft.volume(_POSSIBLE_VOLUME):
            numbered[title_key(draft.title)].add(volume)
    return [
        _proposal(*best, in_set=len(numbered[title_key(best[0].title)]) > 1) if best else Proposal() for best in chosen
    ]


def _best_draft(parse: Parse, weights: np.ndarray) -> tuple[Draft, float]:
    drafts = drafts_of(parse)
    if not drafts or parse.roles[:, Role.TITLE].max() < 0.1:
        return Draft(parse, (), 0.0), 0.0
    chances = chances_of([signs_of(draft) for draft in drafts], weights)
    return drafts[int(chances.argmax())], float(chances.max())


def _proposal(draft: Draft, sureness: float, in_set: bool) -> Proposal:
    if not (title := draft.title):
        return Proposal(None, draft.authors)
    volume = draft.volume(_POSSIBLE_VOLUME if in_set else _LIKELY_VOLUME)
    if volume and not split_title(title).volume:
        title = f"{title} ({volume})"
    return Proposal(title, draft.authors, round(sureness, 3))
