"""The likeliest ways to take a parsed face: which tokens are its title, and what the rest then are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coverfinder.books.titles import fold, number, stated_volume
from coverfinder.recognition.naming.proposals.lexicon import lexicon, likeliest_language
from coverfinder.recognition.naming.proposals.parsing import Parse
from coverfinder.recognition.naming.proposals.tokens import Role, is_unspaced, stem
from coverfinder.recognition.naming.proposals.writing import written_name, written_title

_DRAFTS = 6
_LEAST_ROLE = 0.003  # the tagger is never surer than this
_WORTH_TRYING = 0.03
_CLEAR_SUBTITLE = 0.9  # the least certainty of any of its words
_LEAST_AUTHOR = 0.6
_MAX_AUTHORS = 6


@dataclass(frozen=True, eq=False)
class Draft:
    parse: Parse
    chosen: tuple[int, ...]  # the title's tokens
    log_chance: float  # that just those are the title, by the tagger

    @cached_property
    def roles(self) -> np.ndarray:
        """Each token's probabilities, given the title."""
        roles = self.parse.roles.copy()
        roles[:, Role.TITLE] *= 0.5  # what is left of it still speaks against the other roles
        roles[list(self.chosen)] = np.arange(len(Role)) == Role.TITLE
        return roles / roles.sum(axis=1, keepdims=True)

    @cached_property
    def people(self) -> list[list[int]]:
        """The tokens of each author."""
        starts, continues = self.roles[:, Role.AUTHOR], self.roles[:, Role.MORE_AUTHOR]
        people: list[list[int]] = []
        for i in np.flatnonzero(starts + continues > 0.5).tolist():
            if not people or people[-1][-1] != i - 1 or starts[i] > continues[i]:
                people.append([])
            people[-1].append(i)
        return [person for person in people if (starts + continues)[person].max() > _LEAST_AUTHOR][:_MAX_AUTHORS]

    @property
    def authors(self) -> tuple[str, ...]:
        names = (written_name([self.parse.texts[i] for i in person]) for person in self.people)
        return tuple(dict.fromkeys(name for name in names if len(name) > 1))

    @cached_property
    def title(self) -> str:
        """With its subtitle, if that was read clearly."""
        title, subtitle = self._written(list(self.chosen)), self._having(Role.SUBTITLE)
        clear = all(
            self.parse.tokens[i].certainty > _CLEAR_SUBTITLE
            and (self.parse.rows[i] or not stem(self.parse.texts[i]).isalpha())
            for i in subtitle
        )
        follows = bool(title and subtitle) and subtitle[0] == self.chosen[-1] + 1
        if follows and clear and ":" not in title and (written := self._written(subtitle)):
            return f"{title}: {written}"
        return title

    def volume(self, least_chance: float) -> str | None:
        """As it is written after the title. Beside the name of a series, a number is only the book's place in it."""
        chances = self.roles[:, Role.VOLUME]
        if self._having(Role.SERIES) and least_chance >= 0.5:
            return None
        for i in sorted(np.flatnonzero(chances > least_chance), key=lambda i: -chances[i]):
            text = self.parse.texts[i]
            if is_unspaced(text) and stated_volume(text):
                return text
            if not is_unspaced(text) and (
                numeral := number((fold(text).split() or [""])[-1].lstrip("#no") or "-") or number(fold(text))
            ):
                return f"Vol. {numeral}"
        return None

    def _having(self, role: Role) -> list[int]:
        return np.flatnonzero(self.roles[:, role] > 0.5).tolist()

    def _written(self, tokens: list[int]) -> str:
        words, parse = lexicon(), self.parse
        language = likeliest_language(words.language_scores(parse.rows[tokens]) + parse.shelf_languages)
        return written_title([parse.texts[i] for i in tokens], words, language)


def drafts_of(parse: Parse) -> list[Draft]:
    """Best first by the tagger. A title is a run of the tokens that may be in one, or all that probably are."""
    chances = parse.roles[:, Role.TITLE].clip(_LEAST_ROLE, 1 - _LEAST_ROLE)
    gains, none = np.log(chances / (1 - chances)).tolist(), float(np.log1p(-chances).sum())
    possible = np.flatnonzero(chances > _WORTH_TRYING).tolist()
    runs = [possible[start:end] for end in range(1, len(possible) + 1) for start in range(end)]
    runs += [_without_holes(run, parse) for run in runs if len(run) > 1 and len(possible) < 30]
    runs.append(np.flatnonzero(chances > 0.5).tolist())
    scores = {tuple(run): none + sum(gains[i] for i in run) for run in runs}
    best = sorted(scores, key=lambda run: -scores[run])
    worded = (run for run in best if any(stem(parse.texts[i]) for i in run))
    return [Draft(parse, run, scores[run]) for run, _ in zip(worded, range(_DRAFTS), strict=False)]


def _without_holes(run: list[int], parse: Parse) -> list[int]:
    lines = {parse.tokens[i].line for i in run}
    return [i for i in range(run[0], run[-1] + 1) if parse.tokens[i].line in lines]
