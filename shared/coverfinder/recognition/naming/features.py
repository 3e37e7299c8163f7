"""What a face says for and against one listed book, as named numbers.

The rival to beat is the book's near relative: its sequel, its workbook, the same title by someone else. Found words
therefore count for a limited amount, while missing words, and prominent words left over, count against.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from coverfinder.books.titles import number
from coverfinder.recognition.naming.alignment import UNSEEN, align
from coverfinder.recognition.naming.proposals.word_classes import CONJUNCTIONS, PREPOSITIONS, SMALL_WORDS, VOLUME_WORDS
from coverfinder.recognition.naming.spelling import Term, Wording, worth
from coverfinder.recognition.naming.transcript import ReadWord, Transcript

_CONNECTIVES = {word for word in PREPOSITIONS | CONJUNCTIONS if len(word) > 1} - {"by"}
_PART_WORDS = VOLUME_WORDS - {"book", "livre", "libro", "livro", "no", "n", "nr"}
_SEEN = 0.3  # a letter of this probability is there


class FitSigns(NamedTuple):
    """Each is 0 where it has nothing to say, and seldom over 3. The first part speak for the book."""

    title_evidence: float = 0  # the log of the title's log-likelihood ratio
    title_share: float = 0
    title_whole: float = 0
    rare_words: float = 0  # found whole, in any field
    surname: float = 0
    given_name: float = 0
    authorless: float = 0  # none is listed, so none can be missed
    subtitle: float = 0
    series: float = 0
    volume_seen: float = 0
    label_agrees: float = 0  # a library's label has the start of the surname or title
    explained: float = 0  # the share of the clear lettering that the book accounts for

    words_lost: float = 0
    words_lost_though_clear: float = 0
    words_replaced: float = 0  # lost, while others are left over beside the title
    small_words_lost: float = 0
    number_lost: float = 0
    letters_contradicted: float = 0
    disorder: float = 0
    title_is_name: float = 0
    title_is_printing: float = 0
    title_is_series: float = 0  # its own subtitle, which tells it from the others, is not there
    word_runs_on: float = 0  # a word of the title is only part of a longer one
    line_runs_on: float = 0
    phrase_runs_on: float = 0
    text_runs_on: float = 0  # in a reading that has no layout
    connective_left: float = 0
    large_words_left: float = 0
    another_title: float = 0  # hardly a word of this one is there, and others clearly are
    other_author: float = 0
    words_in_place_of_author: float = 0
    other_volume: float = 0
    volume_unseen: float = 0
    volume_unlisted: float = 0
    number_left: float = 0


FIRST_AGAINST = FitSigns._fields.index("words_lost")


class Comparison:
    """One book laid over one face."""

    def __init__(self, transcript: Transcript, wording: Wording) -> None:
        self._transcript, self._wording = transcript, wording
        alignment = align(transcript.frames, wording.spelling)
        self._columns, self._owners = alignment.columns.tolist(), alignment.owners.tolist()
        self._title_score, self.score = float(alignment.scores[0]), float(alignment.scores.sum())
        self._seen = [
            min(math.log(p / UNSEEN) / math.log(_SEEN / UNSEEN), 1.0) if p else 0.0
            for p in alignment.probabilities.tolist()
        ]
        self.title_found = [self._found(term) for term in wording.title]
        self._title_words = self._words_of([t for t, f in zip(wording.title, self.title_found, strict=True) if f > 0.3])
        self.is_inside_word = any(worth(word.text) > wording.title_letters for word in self._title_words)
        self._size = max((word.size for word in self._title_words), default=math.inf)
        self._left = {
            word: sum(self._owners[column] < 0 for column in word.columns) / len(word.columns)
            for word in transcript.words
            if not word.is_printing and (word.text not in wording.words or word.text in SMALL_WORDS)
        }

    def features(self) -> FitSigns:
        title, authors = self._title(), self._authors()
        left = self._leftovers(authors["surname"])
        return FitSigns(
            **title,
            **authors,
            **left,
            **self._volume(),
            another_title=max(1 - 3 * title["title_share"], 0) * self._plain_words_left(),
            words_replaced=min(title["words_lost"], 1) * min(left["line_runs_on"] + left["phrase_runs_on"], 1),
        )

    def _found(self, term: Term) -> float:
        """From 0, if under a third of the term's letters are there, to 1."""
        return max(1.5 * sum(self._seen[term.letters]) / len(term.text) - 0.5, 0.0)

    def _letters_found(self, terms: Sequence[Term]) -> float:
        return sum(worth(term.text) * self._found(term) for term in terms)

    def _plain_words_left(self) -> float:
        """From 0 to 1, for three that are clear and neither names nor small."""
        words = [(word, share) for word, share in self._left.items() if word.text not in SMALL_WORDS]
        plain = [share * word.clarity for word, share in words if word.name < 0.5 and worth(word.text) > 3]
        return min(sum(plain) / 3, 1)

    def _is_spelt(self, word: ReadWord) -> bool:
        return word.text in self._wording.words or all(self._owners[column] >= 0 for column in word.columns)

    def _words_of(self, terms: Sequence[Term]) -> list[ReadWord]:
        at = self._transcript.word_at
        return list(dict.fromkeys(at[c] for term in terms for c in self._columns[term.letters] if c in at))

    def _title(self) -> dict[str, float]:
        wording, words, at = self._wording, self._title_words, self._transcript.word_at
        found = dict(zip(wording.title, self.title_found, strict=True))
        lost = min(sum(max(1 - share / 0.3, 0) for share in found.values()), 3)
        every = self._transcript.words
        clear = sum(word.clarity * len(word.text) for word in every) / max(sum(len(word.text) for word in every), 1)
        contradicted = sum(
            (1 - seen) * at[column].clarity ** 2
            for term in wording.title
            for column, seen in zip(self._columns[term.letters], self._seen[term.letters], strict=True)
            if column in at
        )
        places = [max(self._columns[term.letters]) for term, share in found.items() if share > 0.3]
        other_name = any(word.name > 0.8 and share > 0.5 for word, share in self._left.items())
        named = self._letters_found(wording.surnames) < 2 if wording.surnames else not other_name
        return {
            "title_evidence": math.log1p(min(self._title_score, 60) / 4),
            "title_share": self._letters_found(wording.title) / max(wording.title_letters, 1),
            "title_whole": min(found.values(), default=0) ** 2 * min(0.4 + self._letters_found(wording.title) / 10, 1),
            "rare_words": math.log1p(sum(word.rarity for word in every if self._is_spelt(word))),
            "words_lost": lost,
            "words_lost_though_clear": min(lost, 1.5) * (clear * (1 - self._transcript.face.unread)) ** 4,
            "small_words_lost": min(sum(1 - self._found(t) for t in wording.small_words if t.text != "and"), 2),
            "number_lost": max((1 - share for term, share in found.items() if _is_numbered(term.text)), default=0),
            "letters_contradicted": min(5 * contradicted / max(self._letters_found(wording.title), 4), 2),
            "disorder": min(sum(after < before for before, after in pairwise(places)), 2),
            "title_is_name": max(named * min((word.name for word in words), default=0), wording.is_byline),
            "title_is_printing": named * (bool(words) and all(word.is_printing for word in words)),
        }

    def _authors(self) -> dict[str, float]:
        wording = self._wording
        initial = [term.text for term in (*wording.surnames[:1], *wording.title[:1])]
        marks = [mark for mark in self._transcript.label_marks if len(mark) > 2]
        return {
            "surname": max((self._found(t) * min(0.4 + worth(t.text) / 10, 1) for t in wording.surnames), default=0),
            "given_name": max(map(self._found, wording.given_names), default=0),
            "authorless": not wording.surnames,
            "subtitle": math.log1p(self._letters_found(wording.subtitle) / 6),
            "series": math.log1p(self._letters_found(wording.notes) / 6),
            "label_agrees": any(text.startswith(mark) for text in initial for mark in marks),
        }

    def _leftovers(self, surname: float) -> dict[str, float]:
        wording, words = self._wording, self._transcript.words
        laid_out = self._transcript.face.has_layout
        own = self._title_words + self._words_of(wording.small_words)
        phrases, lines = {word.phrase for word in self._title_words}, {word.line for word in self._title_words}
        beside = {word for a, b in pairwise(words) if a.phrase == b.phrase for word in (a, b) if a in own or b in own}
        sums = dict.fromkeys(("word_runs_on", "line_runs_on", "phrase_runs_on", "text_runs_on", "connective_left"), 0.0)
        large = names = others = unexplained = 0.0
        for word, share in self._left.items():
            letters = share * worth(word.text) * word.clarity
            unexplained += letters * word.size
            amount, size = min(letters / 5, 1) ** 1.5, min(word.size / self._size, 2)
            if word.text[-1] == "+" and not any("+" in own_word for own_word in wording.words):
                sums["word_runs_on"] += 1
            elif word in own:
                sums["word_runs_on"] += min(letters / 3, 1)
            elif word.text in SMALL_WORDS:
                sums["connective_left"] += share * word.clarity * (word.text in _CONNECTIVES and word in beside)
            elif not word.text.isdigit() and word.text not in VOLUME_WORDS:
                names, others = names + amount * word.name**2, others + amount
                amount *= min(max((0.9 - word.name) / 0.4, 0), 1)
                if not laid_out:
                    sums["text_runs_on"] += amount * (word in beside)
                elif word.phrase in phrases:
                    sums["line_runs_on" if word.line in lines and word in beside else "phrase_runs_on"] += amount
                else:
                    large += amount * size**2
        ink = sum(worth(word.text) * word.clarity * word.size for word in words if not word.is_printing)
        author_missed = bool(wording.surnames) * max(1 - 2.5 * surname, 0)
        subtitle_missed = bool(wording.subtitle) and self._letters_found(wording.subtitle) < 3
        return {
            **{name: min(total, 1.5) for name, total in sums.items()},
            "large_words_left": math.log1p(large),
            "other_author": author_missed * min(names, 1.5),
            "words_in_place_of_author": author_missed * min(others, 1.5),
            "title_is_series": subtitle_missed * min(others - names, 3) / 3,
            "explained": (1 - unexplained / (ink + 1e-9)) * bool(self._title_words),
        }

    def _volume(self) -> dict[str, float]:
        wording, stated = self._wording, self._transcript.stated_volume
        numbers = [
            (value, word)
            for word, share in self._left.items()
            if share > 0.5 and (value := number(word.text.removeprefix("vol").lstrip("#")))
        ]
        printed = {stated, *(number(word.text) for word in self._transcript.words if not word.is_printing)}
        seen = wording.volume in printed | {value for value, _ in numbers}
        foreign = [(v, word) for v, word in numbers if v not in wording.numbers and 0 < int(v[:9]) < 200]
        left = max((word.clarity * min(word.size / self._size, 1) ** 2 for v, word in foreign if v != "1"), default=0)
        differs = bool(stated) and stated not in wording.numbers
        clear = max((word.clarity for _, word in foreign if word.text.isdigit()), default=0)
        # Straight after the title, "Volume 2" is a part of the work; elsewhere it may be a place in a series.
        words = self._transcript.words
        part = any(a in self._title_words and b.text in _PART_WORDS for a, b in pairwise(words))
        if wording.volume:
            return {
                "volume_seen": seen and not differs,
                "other_volume": differs or (not seen) * clear,
                "volume_unseen": not seen and self._letters_found(wording.subtitle) < 6,
            }
        is_later = differs and stated.partition("-")[0] != "1"  # a record with no volume may well be of the first
        return {"other_volume": is_later and part, "volume_unlisted": is_later, "number_left": left}


def _is_numbered(term: str) -> bool:
    """Such a term tells books apart that are otherwise alike, as "++" does."""
    return (number(term) is not None and term not in ("i", "one")) or term[-1] in "+#"
