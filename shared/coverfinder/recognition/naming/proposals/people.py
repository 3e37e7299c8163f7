"""The phrases beside a title that may be its authors, and what speaks for each."""

import math
from typing import NamedTuple

import numpy as np

from coverfinder.recognition.naming.proposals.drafts import Draft
from coverfinder.recognition.naming.proposals.lexicon import STEPS, lexicon
from coverfinder.recognition.naming.proposals.tokens import Role, is_unspaced
from coverfinder.recognition.naming.proposals.word_classes import UNSPACED_CREDITS, UNSPACED_HELPERS
from coverfinder.recognition.naming.proposals.writing import written_name

_WORTH_TRYING = 0.04
_WEAK_END = 0.5  # of a name's likeliest word: below it, a word at either end is something else
_FOOT = 0.85


class PersonSigns(NamedTuple):
    base: float
    tagged: float  # the tagger's log odds
    one_word: float
    surname: float  # its last word is a listed surname
    given_name: float  # its first is a listed given name or an initial; or it ends with the Chinese for "by"
    everyday: float  # how much commoner its most everyday word is as a word than as a name, in Zipf
    unlisted: float
    short: float
    misread: float
    at_foot: float


class Person(NamedTuple):
    name: str
    signs: PersonSigns


def people_of(draft: Draft) -> list[Person]:
    """In the order printed."""
    spelt = [not any(map(str.isdigit, text)) and not text.endswith(UNSPACED_HELPERS) for text in draft.parse.texts]
    chances, runs = draft.as_author * spelt * (draft.roles[:, Role.SUBTITLE] < 0.5), list[list[int]]()
    for i in np.flatnonzero(chances > _WORTH_TRYING).tolist():
        if not runs or runs[-1][-1] != i - 1 or draft.roles[i, Role.AUTHOR] > draft.roles[i, Role.MORE_AUTHOR]:
            runs.append([])
        runs[-1].append(i)
    people = []
    for run in runs:
        strong = [i for i in run if chances[i] > _WEAK_END * chances[run].max()]
        tokens = list(range(strong[0], strong[-1] + 1))
        name = written_name([draft.parse.texts[i] for i in tokens])
        if sum(map(str.isalpha, name)) > 1:
            people.append(Person(name, _signs(draft, tokens)))
    unspaced = is_unspaced(draft.title) and any(is_unspaced(person.name) for person in people)
    # Latin letters beside a Chinese or Japanese name mostly spell out the title.
    return [person for person in people if is_unspaced(person.name)] if unspaced else people


def _signs(draft: Draft, tokens: list[int]) -> PersonSigns:
    parse, words = draft.parse, lexicon()
    rows, stems = parse.rows[tokens], [parse.stems[i] for i in tokens]
    chance = min(float(draft.as_author[tokens].max()), 0.995)
    names = words.names[:, rows] / STEPS
    everyday = words.frequencies[:, rows].max(axis=0) / STEPS - names.max(axis=0).clip(min=2.5)
    long = np.array([len(key) > 3 for key in stems])
    lettering, unspaced = parse.lettering, is_unspaced(stems[0])
    down = lettering.placings[parse.tokens[tokens[0]].line].down / lettering.elongation if lettering.placings else 0.0
    return PersonSigns(
        base=1.0,
        tagged=math.log(chance / (1 - chance)),
        one_word=len(tokens) == 1 and not unspaced,
        surname=names[1, -1] > 0,
        given_name=stems[-1].endswith(UNSPACED_CREDITS)
        or (len(tokens) > 1 and (names[0, 0] > 0 or len(stems[0]) == 1)),
        everyday=float(everyday[long].max(initial=0.0)),
        unlisted=not rows.any() and not unspaced,
        short=max(len(key.encode()) for key in stems) < 5,
        misread=min((3 if unspaced else 10) * (1 - max(parse.tokens[i].certainty for i in tokens)), 1.5),
        at_foot=down > _FOOT,
    )
