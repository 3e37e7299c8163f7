"""A face's words, respaced, tagged with their likely roles, and mended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coverfinder.recognition.naming.proposals.features import describe
from coverfinder.recognition.naming.proposals.lexicon import LANGUAGES, lexicon
from coverfinder.recognition.naming.proposals.slips import mended, reread
from coverfinder.recognition.naming.proposals.spacing import respaced
from coverfinder.recognition.naming.proposals.tagger import Tagging, tagger
from coverfinder.recognition.naming.proposals.tokens import Lettering, Role, Token, stem
from coverfinder.recognition.naming.proposals.usage import Usage

_MAX_TOKENS = 100  # more is a page of text, whose title comes early if at all
_SHELF_VOTE = 1.5  # in Zipf, for the language of most of a shelf
_SHELF_QUORUM = 3  # books; fewer say little of their shelf
_WORTH_MENDING = 0.05


@dataclass(frozen=True, eq=False)
class Parse:
    lettering: Lettering  # respaced, but as it was read
    texts: list[str]  # each token, mended
    stems: list[str]
    rows: np.ndarray  # of each stem in the lexicon
    tagging: Tagging
    shelf_languages: np.ndarray  # what its neighbours add to each language's score

    @property
    def tokens(self) -> list[Token]:
        return self.lettering.tokens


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
    usage = Usage(words, language_scores + shelf)
    tokens = respaced(lettering.tokens[:_MAX_TOKENS], usage)[:_MAX_TOKENS]
    if not tokens:
        return None
    # Bolder mending waits until it is known which words are names.
    texts = [reread(token, usage) for token in tokens]
    shown = [token._replace(text=text) for token, text in zip(tokens, texts, strict=True)]
    language_scores = _language_scores(shown)
    tagging = tagger().tag(*describe(replace(lettering, tokens=shown), words, language_scores))
    usage = Usage(words, language_scores + shelf)
    as_words = tagging.roles[:, Role.TITLE] + tagging.roles[:, Role.SUBTITLE]
    as_names = tagging.roles[:, Role.AUTHOR] + tagging.roles[:, Role.MORE_AUTHOR]
    lines = [-1, *(token.line for token in tokens), -1]
    for i in np.flatnonzero(as_words + as_names > _WORTH_MENDING):
        ends = (lines[i] != lines[i + 1], lines[i + 1] != lines[i + 2])
        texts[i] = mended(tokens[i], usage, as_names[i] > as_words[i], ends)
    stems = [stem(text) for text in texts]
    return Parse(replace(lettering, tokens=tokens), texts, stems, words.rows(stems), tagging, shelf)
