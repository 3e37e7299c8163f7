"""The likeliest ways to take a parsed face: which tokens are its title, and what the rest then are."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coverfinder.books.titles import fold, number, stated_volume
from coverfinder.recognition.naming.proposals.lexicon import lexicon, likeliest_language
from coverfinder.recognition.naming.proposals.parsing import Parse
from coverfinder.recognition.naming.proposals.tokens import Role, Way, is_unspaced
from coverfinder.recognition.naming.proposals.word_classes import SMALL_WORDS, VOLUME_WORDS
from coverfinder.recognition.naming.proposals.writing import written_title

_SPANS = 6
_LEAST_CHANCE = 1e-4
_LEAST_ROLE = 0.02  # the tagger is trained never to be much surer than this
_CLEAR_SUBTITLE = 0.9  # the least certainty of any of its words


@dataclass(frozen=True, eq=False)
class Draft:
    parse: Parse
    chosen: tuple[int, ...]  # the title's tokens
    log_chance: float  # that just those are the title, by the tagger

    @cached_property
    def roles(self) -> np.ndarray:
        """Each token's probabilities, given the title."""
        roles = self.parse.tagging.roles.copy()
        roles[:, Role.TITLE] *= _LEAST_ROLE
        roles[list(self.chosen)] = np.arange(len(Role)) == Role.TITLE
        return roles / roles.sum(axis=1, keepdims=True)

    @property
    def as_author(self) -> np.ndarray:
        return self.roles[:, Role.AUTHOR] + self.roles[:, Role.MORE_AUTHOR]

    @cached_property
    def language(self) -> str:
        rows = self.parse.rows[[*self.chosen, *self._having(Role.SUBTITLE)]]
        return likeliest_language(lexicon().language_scores(rows) + self.parse.shelf_languages)

    @cached_property
    def title(self) -> str:
        """With its subtitle, if that was read clearly."""
        title, subtitle = self._written(list(self.chosen)), self._having(Role.SUBTITLE)
        follows = bool(title and subtitle) and subtitle[0] == self.chosen[-1] + 1
        if not follows or ":" in title or not all(map(self._is_clear, subtitle)):
            return title
        more = self._written(subtitle)
        is_whole = (sum(map(str.isalpha, more)) > 2 or more.isdigit()) and self.parse.stems[
            subtitle[-1]
        ] not in SMALL_WORDS
        return f"{title}: {more}" if is_whole and is_unspaced(title) == is_unspaced(more) else title

    def volume(self, in_set: bool) -> str | None:
        """As it is written after the title. Any number may be one `in_set`, where neighbours have the same title."""
        chances = self.roles[:, Role.VOLUME]
        for i in sorted(np.flatnonzero(chances > (_LEAST_ROLE if in_set else 0.5)).tolist(), key=lambda i: -chances[i]):
            text = self.parse.texts[i]
            if is_unspaced(text) and stated_volume(text):
                return text
            numeral = number(re.sub(r"^\D+(?=\d)", "", fold(text)))
            if numeral not in (None, "0") and self._is_clear(i) and (in_set or self._numbers_the_title(i)):
                return f"Vol. {numeral}"
        return None

    @property
    def states_its_volume(self) -> bool:
        """In so many words, and not by a bare number, which an ornament or a logo can be read as."""
        return bool(VOLUME_WORDS.intersection(self.parse.stems) or any(map(stated_volume, self.parse.texts)))

    @property
    def has_unclear_volume(self) -> bool:
        numerals = [i for i in self._having(Role.VOLUME) if self.parse.stems[i] not in VOLUME_WORDS]
        return any(not self._is_clear(i) and self._numbers_the_title(i) for i in numerals)

    def _numbers_the_title(self, token: int) -> bool:
        """Rather than its place in a series, in a library, or in a publisher's list, as on spines that read upwards."""
        parse, placings = self.parse, self.parse.lettering.placings
        if self._having(Role.SERIES):
            return False
        if re.match(r"\D+\d", parse.texts[token]) or VOLUME_WORDS.intersection(parse.stems[token - 1 : token]):
            return True
        upwards = bool(placings) and Way.UP in (placings[parse.tokens[i].line].way for i in (self.chosen[0], token))
        return token > self.chosen[-1] and not (upwards or parse.lettering.labelled or self._having(Role.LABEL))

    def _is_clear(self, token: int) -> bool:
        parse, key = self.parse, self.parse.stems[token]
        listed = bool(parse.rows[token]) or not (key.isalpha() and key.isascii())
        return listed and parse.tokens[token].certainty > _CLEAR_SUBTITLE

    def _having(self, role: Role) -> list[int]:
        return np.flatnonzero(self.roles[:, role] > 0.5).tolist()

    def _written(self, tokens: list[int]) -> str:
        return written_title([self.parse.texts[i] for i in tokens], lexicon(), self.language)


def drafts_of(parse: Parse) -> list[Draft]:
    """The likeliest spans, each whole and without what seems to interrupt it."""
    spans = parse.tagging.spans
    covered = (np.cumsum(spans, axis=0) * np.tri(len(spans)).T).sum(axis=1)
    kept = (parse.tagging.roles[:, Role.TITLE] / covered.clip(min=_LEAST_CHANCE)).clip(_LEAST_ROLE, 1 - _LEAST_ROLE)
    lines = [token.line for token in parse.tokens]
    for i in range(1, len(lines) - 1):
        if lines[i - 1] == lines[i] == lines[i + 1] and parse.rows[i]:
            kept[i] = 1.0  # a word between others of its line interrupts nothing
    drafts = []
    for best in np.argsort(-spans, axis=None)[:_SPANS].tolist():
        first, last = divmod(best, len(spans))
        inside, whole = kept[first + 1 : last], tuple(range(first, last + 1))
        if spans[first, last] > _LEAST_CHANCE and any(parse.stems[i] for i in whole):
            least = inside.min(initial=1.0)
            holed = tuple(i for i in whole if i in (first, last) or kept[i] > max(0.5, least)) if least < 0.9 else whole
            for chosen, chance in ({holed: 1 - least, whole: least} if holed != whole else {whole: 1.0}).items():
                drafts.append(Draft(parse, chosen, float(np.log(spans[first, last] * chance))))
    return drafts
