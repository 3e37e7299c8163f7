"""What speaks for a title of the reference, for an author of that title, and for the spine's own proposal.

Title and author are asked apart. Among millions of works most titles have namesakes, so a spine may well show which
title it is and not whose; and a book that the reference lacks may still have its title spelt there.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz

from coverfinder.books.titles import fold, split_title, surname, title_key, without_article
from coverfinder.recognition.naming.fit import Fit
from coverfinder.recognition.naming.neighbours import Setting, Shelf
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_sources import is_credited
from coverfinder.recognition.naming.weighing import Weighed
from coverfinder.recognition.reading.lettering import Face
from coverfinder.reference.works import ReferenceWork

Found = Weighed[ReferenceWork]

_TITLES_WEIGHED = 4
_LEAST_SHARE = 0.3
_BY_ANOTHER = 4.0  # in log-odds
_SMALL_REFERENCE, _LARGE_REFERENCE = 40_000, 10_000_000  # the sizes that the weights were fitted at


class TitleSigns(NamedTuple):
    base: float
    fit: float  # the log-odds that the naming step gives the title's likeliest work
    readers: float
    namesakes: float
    crowded: float  # 0 in a small reference, 1 in a large one, where some title resembles any reading
    crowded_fit: float
    share: float  # of the title's letters that are there
    whole: float
    lost: float  # words
    small_words_lost: float
    runs_on: float  # words are left over beside it
    credited: float  # an author's surname is on the face
    other_author: float  # which speaks against the work more than against its title
    subtitle: float
    proposed: float  # the spine's own proposal has this title
    surely_proposed: float
    surely_mended: float  # a sure proposal has another title, whose letters are much the same
    surely_another: float
    holds_proposal: float  # the proposal is a part of this title and subtitle, whose author is on the face
    outshone: float  # by how much another title fits better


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
    common_title: float  # several authors have used it, and nothing shows this one
    hanger_on: float  # it has a subtitle or note that the face lacks, as a study guide does
    readers: float
    rivals: float  # by how much more another author's work of this title is read
    author_beside: float


class OwnSigns(NamedTuple):
    """For a proposal that takes from the reference a title at most."""

    base: float
    sureness: float  # its own log-odds
    listed: float  # the probability of its title among the reference's
    surely_listed: float
    other_title: float  # the probability of the others
    overshadowed: float  # its title is a part of another, whose author is on the face
    authored: float
    lone_name: float  # which is as often a publisher's
    work_listed: float  # the probability of a work of the reference, whose author this one then replaces


@dataclass(frozen=True, eq=False)
class AuthorOption:
    works: list[Found]  # of one title and author, the likeliest first
    signs: AuthorSigns


@dataclass(frozen=True, eq=False)
class TitleOption:
    key: str  # its `main_key`
    likeliest: Found
    signs: TitleSigns
    authors: list[AuthorOption]


def title_options(
    faces: Sequence[Face], own: Sequence[Proposal], found: Sequence[Sequence[Found]], works: int
) -> list[list[TitleOption]]:
    """For each face of a photo, from the candidates that a reference of so many `works` has for it."""
    crowded = max(math.log(works / _SMALL_REFERENCE) / math.log(_LARGE_REFERENCE / _SMALL_REFERENCE), 0.0)
    titles = [_by_title(candidates, face) for face, candidates in zip(faces, found, strict=True)]
    shelf = Shelf(faces, [(groups[0][0].fit, _chance(groups[0][0])) if groups else None for groups in titles])
    return [
        [_option(group, groups, proposal, crowded, partial(shelf.setting, number)) for group in groups]
        for number, (proposal, groups) in enumerate(zip(own, titles, strict=True))
    ]


def own_signs(
    own: Proposal, answer: Proposal, titles: Sequence[TitleOption], chances: Sequence[float], work_listed: float
) -> OwnSigns:
    """`chances` are those of the `titles`."""
    key = main_key(answer.title)
    others = [(title, chance) for title, chance in zip(titles, chances, strict=True) if title.key != key]
    listed = sum(chances) - sum(chance for _, chance in others)
    shadows = (title.signs.credited * _holds(title.likeliest, key) for title, _ in others)
    return OwnSigns(
        base=1.0,
        sureness=_log_odds(own.sureness) * (main_key(own.title) == key) * (1 - listed),
        listed=listed,
        surely_listed=max(_log_odds(listed), 0.0),
        other_title=sum(chance for _, chance in others),
        overshadowed=(1 - listed) * max(shadows, default=0.0),
        authored=bool(answer.authors) * listed,
        lone_name=listed * (len(" ".join(answer.authors).split()) == 1),
        work_listed=bool(answer.authors) * work_listed,
    )


def main_key(title: str | None) -> str:
    """Without the volume, which a spine often has where the reference has none."""
    return without_article(split_title(title).main).replace(" ", "") if title else ""


def _by_title(found: Sequence[Found], face: Face) -> list[list[Found]]:
    text = fold(face.text).replace(" ", "")

    def rank(one: Found) -> float:
        """A study guide often has the book's author as its second."""
        authors = one.listing.authors
        by_another = len(authors) > 1 and one.fit.features.surname > 0.4 and not is_credited(authors[0], text)
        return _unseen_extras(one) + _BY_ANOTHER * by_another - one.fit.log_odds - one.listing.prior

    groups = defaultdict(list)
    for one in sorted(found, key=rank):
        features = one.fit.features
        is_shown = features.title_share > _LEAST_SHARE or features.subtitle * features.surname > _LEAST_SHARE
        if is_shown and one.fit.contradicts != "volume" and not features.volume_unseen:
            groups[title_key(one.listing.title)].append(one)
    return list(groups.values())[:_TITLES_WEIGHED]


def _by_author(group: Sequence[Found]) -> list[list[Found]]:
    """Records of one book differ in their further authors, and in the order of them."""
    books: list[tuple[set[str], list[Found]]] = []
    for one in group:
        if names := set(map(surname, one.listing.authors)):
            if known := next((works for theirs, works in books if names & theirs), None):
                known.append(one)
            else:
                books.append((names, [one]))
    return [works for _, works in books]


def _option(
    group: list[Found], groups: list[list[Found]], own: Proposal, crowded: float, setting: Callable[[Fit], Setting]
) -> TitleOption:
    best, features, by_author = group[0], group[0].fit.features, _by_author(group)
    listed, proposed = main_key(best.listing.title), main_key(own.title)
    agrees, likeness = listed == proposed, max(fuzz.ratio(listed, proposed) / 40 - 1.5, 0.0)
    signs = TitleSigns(
        base=1.0,
        fit=_fit(best),
        readers=max(one.listing.prior for one in group),
        namesakes=math.log(max(len(by_author), 1)),
        crowded=crowded,
        crowded_fit=crowded * _fit(best),
        share=features.title_share,
        whole=features.title_whole,
        lost=features.words_lost,
        small_words_lost=features.small_words_lost,
        runs_on=min(features.word_runs_on + features.line_runs_on + features.phrase_runs_on, 2.0),
        credited=features.surname,
        other_author=features.other_author,
        subtitle=features.subtitle,
        proposed=agrees,
        surely_proposed=agrees * own.sureness,
        surely_mended=(not agrees) * likeness * own.sureness * (1 - features.surname),
        surely_another=(1 - likeness) * own.sureness * (1 - features.surname),
        holds_proposal=(not agrees) * features.surname * _holds(best, proposed),
        outshone=max(_fit(other[0]) for other in groups) - _fit(best),
    )
    authors = [
        AuthorOption(works, _author_signs(works[0], by_author, own, setting(works[0].fit))) for works in by_author
    ]
    return TitleOption(listed, best, signs, authors)


def _author_signs(work: Found, rivals: list[list[Found]], own: Proposal, setting: Setting) -> AuthorSigns:
    listing, features = work.listing, work.fit.features
    names, read = ([fold(name).replace(" ", "") for name in authors] for authors in (listing.authors, own.authors))
    likeness = max((fuzz.partial_ratio(a, b) * min(len(a), len(b), 6) / 600 for a in names for b in read), default=0.0)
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
        common_title=(len(rivals) > 1) * max(1 - 2.5 * features.surname, 0.0),
        hanger_on=_unseen_extras(work),
        readers=listing.prior,
        rivals=max(works[0].listing.prior for works in rivals) - listing.prior,
        author_beside=setting.author_beside,
    )


def _holds(one: Found, key: str) -> bool:
    whole = fold(one.listing.title).replace(" ", "")
    return 3 < len(key) <= len(whole) and fuzz.partial_ratio(key, whole) > 85


def _unseen_extras(one: Found) -> bool:
    wording, features = one.fit.wording, one.fit.features
    return bool(wording.subtitle or wording.notes) and features.subtitle + features.series < 0.5


def _fit(one: Found) -> float:
    return max(one.fit.log_odds, -15.0) / 4


def _length(key: str) -> float:
    """From 0 to 1, for a title so long that it is seldom used twice."""
    return min(len(key.encode()) / 25, 1.0)


def _chance(one: Found) -> float:
    return 1 / (1 + math.exp(-one.fit.log_odds))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 0.01), 0.99)
    return math.log(probability / (1 - probability))
