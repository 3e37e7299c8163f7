"""Faces whose books are known, with the candidates that a catalogue offers for them."""

import csv
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coverfinder.books.records import Book
from coverfinder.books.titles import fold, split_title, title_key, work_key
from coverfinder.index.title_index import TitleIndex, write_titles
from coverfinder.recognition.naming.fit import fit
from coverfinder.recognition.naming.sources import CatalogueSource, Listing
from coverfinder.recognition.naming.transcript import Transcript
from coverfinder.recognition.naming.weighing import Weighed, fitted
from coverfinder.recognition.reading.lettering import Face

RELATIVE_RATE = 0.04  # of each kind of near relative, besides those listed: about one book in five has some


@dataclass(frozen=True)
class Truth:
    title: str
    authors: tuple[str, ...]

    def is_listed_as(self, listing: Listing) -> bool:
        names = [
            {word for name in one.authors for word in fold(name).split() if len(word) > 1} for one in (self, listing)
        ]
        return title_key(self.title) == title_key(listing.title) and (not all(names) or bool(names[0] & names[1]))


@dataclass(frozen=True, eq=False)
class Example:
    """The faces of one photo."""

    owner: str
    faces: Sequence[Face]
    truths: Sequence[Truth | None]
    candidates: Sequence[Sequence[Weighed]] = ()
    relatives: Sequence[Sequence[Weighed]] = ()  # made up, and never right

    def offered(self, source: CatalogueSource, books: Sequence[Book], rng: random.Random) -> "Example":
        relatives = []
        for face, truth in zip(self.faces, self.truths, strict=True):
            transcript = Transcript(face)
            made = _relatives(truth, books, rng) if truth else []
            relatives.append([Weighed(one, fit(transcript, one.title, one.authors)) for one in made])
        return replace(self, candidates=[fitted(face, source) for face in self.faces], relatives=relatives)

    def thinned(self, listed_share: float, relative_rate: float, rng: random.Random) -> "Example":
        """Against a catalogue that has only that share of the photo's books, and some of their relatives."""
        absent = {truth for truth in dict.fromkeys(self.truths) if truth and rng.random() >= listed_share}
        candidates = [
            [one for one in own if not (truth in absent and truth.is_listed_as(one.listing))]
            + [one for one in relatives if rng.random() < relative_rate]
            for truth, own, relatives in zip(self.truths, self.candidates, self.relatives, strict=True)
        ]
        return replace(self, candidates=candidates)


def listed_books(*lists: Path) -> list[Book]:
    books, works = [], {}
    for path in lists:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                title, authors = row["title"].strip(), people(row["author"])
                books.append(Book(len(books), works.setdefault(work_key(title, authors), len(books)), title, authors))
    return books


def people(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(";") if name.strip())


def source_of(books: Sequence[Book], folder: Path) -> CatalogueSource:
    write_titles(books, folder)
    return CatalogueSource(TitleIndex([(folder, np.ones(len(books), bool))], books.__getitem__))


def _relatives(truth: Truth, books: Sequence[Book], rng: random.Random) -> list[Listing]:
    """A sequel, a forerunner, a sister title, other volumes, a namesake, and another book of the author's."""
    parts = split_title(truth.title)
    words, other = parts.main.split(), rng.choice(books)
    word = max(split_title(other.title).main.split() or ["more"], key=len)
    place = rng.choice([i for i, own in enumerate(words) if len(own) > 3] or [0])
    titles = [
        " ".join(rng.choice([[*words, word], [word, "of", *words]])),
        " ".join(rng.choice([words[:place], words[place + 1 :]])),
        " ".join([*words[:place], word, *words[place + 1 :]]),
        f"{parts.main}, Vol. {rng.randint(1, 12)}",
        parts.main if parts.volume else f"{parts.main} {rng.randint(2, 5)}",
        other.title,
    ]
    made = [Truth(title, truth.authors) for title in titles if len(title) > 3]
    made += [Truth(truth.title, other.authors)] * bool(truth.authors)
    listings = [Listing(one.title, one.authors, one, None) for one in made]
    return [listing for listing in listings if not truth.is_listed_as(listing)]
