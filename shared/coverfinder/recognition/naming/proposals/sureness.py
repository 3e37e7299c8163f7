"""How likely each draft of a face is to be right: a conditional logit, in which "none of them" scores 0."""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.drafts import Draft
from coverfinder.recognition.naming.proposals.lexicon import DATA, STEPS, lexicon
from coverfinder.recognition.naming.proposals.tokens import Role, is_unspaced, stem

_RARE_ZIPF = 2.8
_WIDE_GAP = 1.5


class Signs(NamedTuple):
    """What speaks for and against a draft."""

    base: float
    tagged: float  # the tagger's log probability of its title
    whole: float  # the tagger's log odds that no word is lost
    doubt: float  # the log of how many letters the reader expects to have got wrong
    unlisted_words: float
    rare_words: float
    mended_words: float
    parted_words: float  # at a space that the reader did not see
    open_start: float  # it starts with a word that joins
    open_end: float  # it ends with one
    scrap: float  # a lone letter or sign among its words
    few_letters: float
    cut_lines: float  # ends of it that lie inside a line, with nothing to mark them
    holes: float  # words inside it that are left out
    size: float  # the log of its height against the tallest lettering
    unexplained: float  # large lettering that is neither title nor author
    authored: float
    author_doubt: float  # that any author is one, and is spelt as a known name
    author_misread: float


def signs_of(draft: Draft) -> Signs:
    parse, chosen = draft.parse, list(draft.chosen)
    tokens, words = [parse.tokens[i] for i in chosen], lexicon()
    stems = [stem(text) for text in parse.texts]
    keys = [stems[i] for i in chosen]
    spelt = [i for i in chosen if stems[i].isalpha() and stems[i].isascii()]
    zipfs = words.frequencies[:, parse.rows[spelt]].max(axis=0) / STEPS
    letters = np.array([len(key.encode()) for key in stems])
    heights = np.array(
        [parse.lettering.placings[t.line].height if parse.lettering.placings else 1.0 for t in parse.tokens]
    )
    tallest = heights[letters > 2].max(initial=heights[chosen].max())
    names = [i for person in draft.people for i in person]
    rest = (letters > 2) * (heights / tallest) ** 2 * (1 - draft.roles[:, [Role.IMPRINT, Role.LABEL]].sum(axis=1))
    rest[chosen + names] = 0
    as_author = draft.roles[names][:, [Role.AUTHOR, Role.MORE_AUTHOR]].sum(axis=1)
    return Signs(
        base=1.0,
        tagged=draft.log_chance,
        whole=min(parse.whole, 4.0),
        doubt=math.log1p(30 * sum(len(token.text) * (1 - token.certainty) for token in tokens)),
        unlisted_words=min(int((parse.rows[spelt] == 0).sum()), 2),
        rare_words=min(int(((zipfs < _RARE_ZIPF) & (parse.rows[spelt] > 0)).sum()), 2),
        mended_words=min(sum(parse.texts[i] != parse.tokens[i].text for i in chosen), 2),
        parted_words=min(sum(token.parted for token in tokens[1:]), 2),
        open_start=keys[0] in classes.SMALL_WORDS - classes.ARTICLES or not keys[0],
        open_end=keys[-1] in classes.SMALL_WORDS or parse.texts[chosen[-1]] == "&",
        scrap=any(_is_scrap(key) for key in keys),
        few_letters=max(2.0 - math.log(letters[chosen].sum()), 0.0),
        cut_lines=_is_cut(draft, chosen[0]) + _is_cut(draft, chosen[-1] + 1),
        holes=min(sum(after > before + 1 for before, after in pairwise(chosen)), 2),
        size=math.log(heights[chosen].max() / tallest),
        unexplained=math.log1p(rest.sum()),
        authored=bool(names),
        author_doubt=1 - (as_author * np.where(parse.rows[names] > 0, 1.0, 0.7)).max() if names else 0.0,
        author_misread=min(10 * (1 - max(parse.tokens[i].certainty for i in names)), 1.0) if names else 0.0,
    )


def _is_scrap(key: str) -> bool:
    return len(key) == 1 and key not in classes.SMALL_WORDS and (key.isalpha() or is_unspaced(key))


def _is_cut(draft: Draft, at: int) -> bool:
    """Between the token `at` and the one before."""
    tokens = draft.parse.tokens
    if at in (0, len(tokens)):
        return False
    before, after = tokens[at - 1], tokens[at]
    marked = (
        not (before.text[-1].isalnum() and after.text[0].isalnum()) or before.text.isupper() != after.text.isupper()
    )
    return before.line == after.line and not marked and (after.parted or after.gap < _WIDE_GAP)


def chances_of(signs: Sequence[Signs] | np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.exp(np.array(signs, float) @ weights)
    return odds / (1 + odds.sum())


@cache
def fitted_weights() -> np.ndarray:
    named = json.loads((DATA / "sureness.json").read_text(encoding="utf-8"))
    return np.array([named[name] for name in Signs._fields])
