"""A face's words, respaced, tagged with their likely roles, and mended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coverfinder.recognition.naming.proposals.features import describe
from coverfinder.recognition.naming.proposals.lexicon import LANGUAGES, lexicon
from coverfinder.recognition.naming.proposals.slips import mended
from coverfinder.recognition.naming.proposals.spacing import respaced
from coverfinder.recognition.naming.proposals.tagger import tagger
from coverfinder.recognition.naming.proposals.tokens import Lettering, Role, Token, stem
from coverfinder.recognition.naming.proposals.usage import Usage

_MAX_TOKENS = 100  # more is a page of text, whose title comes early if at all
_SHELF_VOTE = 1.5  # in Zipf, for the language of most of a shelf
_SHELF_QUORUM = 3
_WORTH_MENDING = 0.05


@dataclass(frozen=True, eq=False)
class Parse:
    lettering: Lettering  # respaced, but as it was read
    texts: list[str]  # each token, mended
    rows: np.ndarray  # of each text in the lexicon
    roles: np.ndarray  # (tokens, roles) probabilities
    whole: float  # the log odds that no word of the title is lost or cut short
    shelf_languages: np.ndarray  # what its neighbours add to each language's score

    @property
    def tokens(self) -> list[Token]:
        return self.lettering.tokens

    @property
    def as_author(self) -> np.ndarray:
        return self.roles[:, Role.AUTHOR] + self.roles[:, Role.MORE_AUTHOR]


def parse_shelf(letterings: Sequence[Lettering]) -> list[Parse | None]:
    """None for a face with no words."""
    scores = [_language_scores(lettering.tokens[:_MAX_TOKENS]) for lettering in letterings]
    votes = np.zeros(len(LANGUAGES))
    for own in scores:
        odds = 10 ** (own - own.max())
        votes += odds / odds.sum()
    shelf = _SHELF_VOTE * votes / max(votes.max(), _SHELF_QUORUM)
    return [_parse(lettering, own, shelf) for lettering, own in zip(letterings, scores, strict=True)]


def _language_scores(tokens: Sequence[Token]) -> np.ndarray:
    return lexicon().language_scores(lexicon().rows([stem(token.text) for token in tokens]))


def _parse(lettering: Lettering, language_scores: np.ndarray, shelf: np.ndarray) -> Parse | None:
    words = lexicon()
    tokens = respaced(lettering.tokens[:_MAX_TOKENS], Usage(words, language_scores + shelf))[:_MAX_TOKENS]
    if not tokens:
        return None
    lettering, language_scores = replace(lettering, tokens=tokens), _language_scores(tokens)
    roles, whole = tagger().tag(*describe(lettering, words, language_scores))
    usage = Usage(words, language_scores + shelf)
    as_words = roles[:, Role.TITLE] + roles[:, Role.SUBTITLE]
    as_names = roles[:, Role.AUTHOR] + roles[:, Role.MORE_AUTHOR]
    texts, lines = [token.text for token in tokens], [-1, *(token.line for token in tokens), -1]
    for i in np.flatnonzero(as_words + as_names > _WORTH_MENDING):
        ends = (lines[i] != lines[i + 1], lines[i + 1] != lines[i + 2])
        texts[i] = mended(tokens[i], usage, as_names[i] > as_words[i], ends)
    return Parse(lettering, texts, words.rows([stem(text) for text in texts]), roles, whole, shelf)
