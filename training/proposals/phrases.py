"""Made-up titles, names, imprints and blurbs, in the languages that proposals know."""

import csv
import gzip
import random
import re
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

import wordfreq

from coverfinder.books.titles import fold
from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.lexicon import CAPITAL, LOWER, STEPS, Lexicon
from training.proposals import patterns
from training.proposals.library import LibraryBook
from training.proposals.word_lists import census_names, is_latin, names_by_locale, package_file, words_of

_SLOT = re.compile(r"\{(\w+)\}")
_UNSPACED_WORDS = 20_000


class Pool:
    """Words to draw by weight."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._words, self._sums = list(weights), list(accumulate(weights.values()))

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self._words, cum_weights=self._sums)[0]


def _flattened(shares: Mapping[str, float]) -> Pool:
    """Titles use rarer words than speech does."""
    return Pool({word: min(share, 2e-4) ** 0.75 for word, share in shares.items()})


class Phrases:
    def __init__(self, words: Lexicon, library: Sequence[LibraryBook], rng: random.Random) -> None:
        self._lexicon, self._rng, self.library = words, rng, library
        self._real_authors = [book.author for book in library if book.author]
        self._foreign_authors = [name for name in self._real_authors if name.isascii() and name.count(" ") < 3]
        self._census = [Pool({name: share**0.85 for name, share in shares.items()}) for shares in census_names()]
        self._locales: dict[str, list[tuple[list[str], list[str]]]] = defaultdict(list)
        for locale, lists in names_by_locale().items():
            if min(map(len, lists)) > 30:
                self._locales[locale.split()[1][:2]].append(lists)
        self._latin = [pair for found in self._locales.values() for pair in found if is_latin(fold(pair[1][0]))]
        self._pools = {(language, "word"): _flattened(self._content(language)) for language in patterns.SMALL_WORDS}
        self._pools |= {("en", kind): pool for kind, pool in self._english().items()}
        for language in ("zh", "ja"):
            frequencies = list(wordfreq.get_frequency_dict(language).items())[:_UNSPACED_WORDS]
            self._pools[language, "word"] = _flattened(
                {w: f for w, f in frequencies if not w.isascii() and w.isalpha()}
            )
        self._followers = self._bigrams()
        self._imprints = sorted(classes.IMPRINTS)

    def _content(self, language: str) -> dict[str, float]:
        shares, words = words_of(language), self._lexicon
        rows = words.rows([fold(word) for word in shares])
        zipfs = words.frequencies[:, rows] / STEPS
        proper = (words.cases[0, rows] >= CAPITAL) & (zipfs.max(axis=0) - zipfs[0] < 1)
        return {word: shares[word] for word, name in zip(shares, proper, strict=True) if len(word) > 3 and not name}

    def _english(self) -> dict[str, Pool]:
        shares = words_of("en")
        rows = self._lexicon.rows([fold(word) for word in shares])
        cases = dict(zip(shares, self._lexicon.cases[0, rows], strict=True))
        named = dict(zip(shares, self._lexicon.names[:, rows].any(axis=0), strict=True))
        kinds: dict[str, dict[str, float]] = defaultdict(dict)
        with gzip.open(package_file("lemminflect", "resources/lemma_lu.csv.gz"), "rt") as file:
            for word, kind, lemmas in csv.reader(file):
                if len(word) > 2 and shares.get(word, 1) < 8e-4 and cases[word] < CAPITAL:
                    if word not in lemmas.split("/"):
                        kind = {"noun": "nouns", "verb": "verbing" if word.endswith("ing") else "verbed"}.get(
                            kind, kind
                        )
                    kinds[kind][word] = shares[word]
                    if kind in ("noun", "adj") and len(word) > 6:
                        kinds[f"learned_{kind}"][word] = shares[word] ** 0.8
        kinds["place"] = {word: shares[word] for word in shares if cases[word] >= CAPITAL and not named[word]}
        kinds["rare"] = {word: 1.0 for word in shares if shares[word] < 3e-7 and cases[word] != LOWER}
        return {kind: _flattened(found) for kind, found in kinds.items()}

    def _bigrams(self) -> dict[str, Pool]:
        counts: dict[str, dict[str, float]] = defaultdict(dict)
        for line in package_file("symspellpy", "frequency_bigramdictionary_en_243_342.txt").read_text().splitlines():
            first, second, count = line.split()
            counts[first][second] = int(count) ** 0.7
        return {word: Pool(followers) for word, followers in counts.items()}

    def filled(self, choices: Sequence[str], language: str) -> str:
        """One of the patterns, with its slots filled."""
        return _SLOT.sub(lambda slot: self._slot(slot[1], language), self._rng.choice(choices))

    def _slot(self, kind: str, language: str) -> str:
        rng = self._rng
        match kind:
            case "art" | "prep" | "conj" | "pron":
                return rng.choice(patterns.SMALL_WORDS[language][kind].split())
            case "person":
                return self.person(language)
            case "given" | "surname":
                return self.person(language).split()[0 if kind == "given" else -1]
            case "number":
                return str(rng.choice([rng.randint(1, 12), rng.randint(1, 99), rng.choice([100, 101, 365, 500, 1001])]))
            case "year":
                return str(rng.randint(rng.choice([1400, 1900, 1980]), 2026))
            case "acronym":
                return "".join(rng.choices(string.ascii_uppercase, k=rng.randint(2, 4)))
            case "made":
                return self.made_word().title()
            case "compound":
                return self._slot("word", language) + self._slot("word", language)
            case "sentence":
                return self._sentence()
            case "imprint":
                return rng.choice(self._imprints).title()
            case "place" | "rare":
                return self._pools["en", kind].draw(rng).title()
        if kind in patterns.FILLERS:
            return self.filled(patterns.FILLERS[kind], language)
        word = self._pools[language if kind == "word" else "en", kind].draw(rng)
        return word.title() if language == "de" and rng.random() < 0.7 else word

    def _sentence(self) -> str:
        rng = self._rng
        words = [rng.choice(patterns.OPENERS) if rng.random() < 0.7 else self._slot("verb", "en")]
        for _ in range(rng.randint(1, 5)):
            followers = self._followers.get(words[-1])
            words.append(followers.draw(rng) if followers else rng.choice(patterns.OPENERS))
        if words[-1] in classes.SMALL_IN_ENGLISH:
            words.append(self._slot("noun", "en"))
        return " ".join(words)

    def made_word(self) -> str:
        """The start of one word and the end of another, so probably in no list."""
        first, second = (self._rng.choice([self._census[1], self._pools["en", "rare"]]).draw(self._rng) for _ in "12")
        return (first[: self._rng.randint(2, 5)] + second[-self._rng.randint(2, 5) :]).lower()

    def person(self, language: str) -> str:
        rng = self._rng
        if language in ("zh", "ja"):
            given, surnames = rng.choice(self._locales[language])
            return rng.choice(surnames) + rng.choice(given)
        if rng.random() < (0.8 if language == "es" else 0.3):
            return rng.choice(self._real_authors if language == "es" else self._foreign_authors)
        if rng.random() < (0.8 if language == "en" else 0.3):
            given, middle, surname = (self._census[kind].draw(rng) for kind in (0, rng.randint(0, 1), 1))
        else:
            lists = rng.choice(self._locales.get(language, self._latin) if rng.random() < 0.6 else self._latin)
            given, middle, surname = (rng.choice(lists[kind]) for kind in (0, 0, 1))
        if rng.random() < 0.3:
            surname = self._slot(rng.choice(["made", "made", "rare", "rare", "place"]), language)
        if rng.random() < 0.07:
            given = self._slot(rng.choice(["made", "rare"]), language)
        a, b = rng.choices("ABCDEFGHJKLMNPRSTVW", k=2)
        if rng.random() < (0.03 if language == "en" else 0.12):
            particle = rng.choice(patterns.PARTICLES.get(language, patterns.PARTICLES["en"]))
            return f"{rng.choice([given, given, self._census[1].draw(rng)])} {particle} {surname}"
        return f"{rng.choice(patterns.GIVEN_NAMES).format(given=given, middle=middle, a=a, b=b)} {surname}"
