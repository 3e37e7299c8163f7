"""What speaks for a title of the reference, for an author of that title, and for the spine's own proposal.

Title and author are asked apart. Among millions of works most titles have namesakes, so a spine may well show which
title it is and not whose; and a book that the reference lacks may still have its title spelt there.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz

from coverfinder.books.titles import fold, split_title, surname, title_key, without_article
from coverfinder.recognition.naming.neighbours import Shelf
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.weighing import Weighed
from coverfinder.recognition.reading.lettering import Face
from coverfinder.reference.works import ReferenceWork

Found = Weighed[ReferenceWork]

_TITLES_WEIGHED = 4
_SMALL_REFERENCE, _LARGE_REFERENCE = 40_000, 10_000_000  # the sizes that the weights were fitted at


class TitleSigns(NamedTuple):
    base: float
    fit: float  # the log-odds that the naming step gives the title's likeliest work
    readers: float
    namesakes: float
    crowded: float  # 0 in a small reference, 1 in a large one, where some title resembles any reading
    crowded_and_credited: float
    crowded_and_short: float
    whole: float
    explained: float
    credited: float  # an author's surname is on the face
    other_author: float  # which speaks against the work more than against its title
    proposed: float  # the spine's own proposal has this title
    surely_proposed: float
    like_proposal: float
    within_proposal: float  # which has further words
    surely_another: float
    author_beside: float
    series_beside: float
    named_elsewhere: float


class AuthorSigns(NamedTuple):
    base: float
    surname: float
    given_name: float
    like_proposal: float
    unlike_proposal: float
    other_author: float
    subtitle: float
    label_agrees: float
    long_title: float
    crowded_and_uncredited: float
    readers: float
    rivals: float  # by how much more another author's work of this title is read
    author_beside: float


class OwnSigns(NamedTuple):
    """For a proposal that takes from the reference a title at most."""

    base: float
    sureness: float  # its own log-odds
    listed: float  # the probability of its title among the reference's
    surely_listed: float
    retitled: float
    other_title: float  # the probability of the others
    authored: float
    work_listed: float  # the probability of a work of the reference, whose author this one then replaces


@dataclass(frozen=True, eq=False)
class AuthorOption:
    works: list[Found]  # of one title and first author, the likeliest first
    signs: AuthorSigns


@dataclass(frozen=True, eq=False)
class TitleOption:
    likeliest: Found
    signs: TitleSigns
    authors: list[AuthorOption]


def title_options(
    faces: Sequence[Face], own: Sequence[Proposal], found: Sequence[Sequence[Found]], works: int
) -> list[list[TitleOption]]:
    """For each face of a photo, from the candidates that a reference of so many `works` has for it."""
    crowded = max(math.log(works / _SMALL_REFERENCE) / math.log(_LARGE_REFERENCE / _SMALL_REFERENCE), 0.0)
    titles = [_by_title(candidates) for candidates in found]
    shelf = Shelf(faces, [(groups[0][0].fit, _chance(groups[0][0])) if groups else None for groups in titles])
    return [
        [_option(group, proposal, crowded, shelf, number) for group in groups]
        for number, (proposal, groups) in enumerate(zip(own, titles, strict=True))
    ]


def own_signs(own: Proposal, answer: Proposal, listed: float, other_title: float, author_listed: float) -> OwnSigns:
    retitled = main_key(own.title) != main_key(answer.title)
    return OwnSigns(
        base=1.0,
        sureness=0.0 if retitled else _log_odds(own.sureness),
        listed=listed,
        surely_listed=max(_log_odds(listed), 0.0),
        retitled=retitled,
        other_title=other_title,
        authored=bool(answer.authors),
        work_listed=bool(answer.authors) * listed * author_listed,
    )


def main_key(title: str | None) -> str:
    """Without the volume, which a spine often has where the reference has none."""
    return without_article(split_title(title).main).replace(" ", "") if title else ""


def _by_title(found: Sequence[Found]) -> list[list[Found]]:
    groups = defaultdict(list)
    for one in sorted(found, key=lambda one: -one.fit.log_odds - one.listing.prior):
        if (
            one.fit.contradicts != "volume"
            and not one.fit.features.volume_unseen
            and one.fit.features.title_share > 0.3
        ):
            groups[title_key(one.listing.title)].append(one)
    return list(groups.values())[:_TITLES_WEIGHED]


def _option(group: list[Found], own: Proposal, crowded: float, shelf: Shelf, number: int) -> TitleOption:
    best, features = group[0], group[0].fit.features
    listed, proposed = main_key(best.listing.title), main_key(own.title)
    agrees, setting = listed == proposed, shelf.setting(number, best.fit)
    by_author = defaultdict(list)
    for one in group:
        if one.listing.authors:
            by_author[surname(one.listing.authors[0])].append(one)
    signs = TitleSigns(
        base=1.0,
        fit=max(best.fit.log_odds, -15.0) / 4,
        readers=max(one.listing.prior for one in group),
        namesakes=math.log(max(len(by_author), 1)),
        crowded=crowded,
        crowded_and_credited=crowded * features.surname,
        crowded_and_short=crowded * (1 - features.surname) * (1 - _length(listed)),
        whole=features.title_whole,
        explained=features.explained,
        credited=features.surname,
        other_author=features.other_author,
        proposed=agrees,
        surely_proposed=agrees * own.sureness,
        like_proposal=(not agrees) * max(fuzz.ratio(listed, proposed) / 40 - 1.5, 0.0),
        within_proposal=not agrees and listed in proposed,
        surely_another=(not agrees) * own.sureness,
        author_beside=setting.author_beside,
        series_beside=setting.series_beside,
        named_elsewhere=setting.named_elsewhere,
    )
    authors = [
        AuthorOption(
            works, _author_signs(works, group, own, crowded, shelf.setting(number, works[0].fit).author_beside)
        )
        for works in by_author.values()
    ]
    return TitleOption(best, signs, authors)


def _author_signs(works: list[Found], group: list[Found], own: Proposal, crowded: float, beside: float) -> AuthorSigns:
    listing, features = works[0].listing, works[0].fit.features
    names, read = ([fold(name).replace(" ", "") for name in authors] for authors in (listing.authors, own.authors))
    likeness = max((fuzz.partial_ratio(a, b) * min(len(a), len(b), 6) / 600 for a in names for b in read), default=0.0)
    readers = max(one.listing.prior for one in works)
    return AuthorSigns(
        base=1.0,
        surname=features.surname,
        given_name=features.given_name,
        like_proposal=max(2.5 * likeness - 1.5, 0.0),
        unlike_proposal=bool(read) and likeness < 0.7,
        other_author=features.other_author,
        subtitle=features.subtitle,
        label_agrees=features.label_agrees,
        long_title=_length(main_key(listing.title)),
        crowded_and_uncredited=crowded * (1 - features.surname),
        readers=readers,
        rivals=max(one.listing.prior for one in group) - readers,
        author_beside=beside,
    )


def _length(key: str) -> float:
    """From 0 to 1, for a title so long that it is seldom used twice."""
    return min(len(key.encode()) / 25, 1.0)


def _chance(one: Found) -> float:
    return 1 / (1 + math.exp(-one.fit.log_odds))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 0.01), 0.99)
    return math.log(probability / (1 - probability))
