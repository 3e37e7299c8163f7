"""How quick naming is, and what its confidence means: `python -m benchmarks.spine_naming DATA_FOLDER`.

Time is measured on the real readings of `shelves/`, against its list and against that list padded to a million with
titles made of its own words. Confidence is measured on simulated readings of the list's books, half of which are then
taken out of the catalogue; their sequels and namesakes stay in.
"""

import csv
import random
import string
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from coverfinder.books.records import Book
from coverfinder.books.titles import split_title, title_key
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.naming.choosing import MATCH_PROBABILITY, judge
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.results import SURE
from tests.support.lettering import books_of, index_of, spine_of

SIMULATED = 4000


def padded(books: list[Book], count: int, rng: random.Random) -> list[Book]:
    words = [word for book in books for word in split_title(book.title).main.split()]
    authors = [book.authors for book in books]
    return books + [
        Book(number, number, " ".join(rng.choices(words, k=rng.randint(1, 6))), rng.choice(authors))
        for number in range(len(books), count)
    ]


def misread(text: str, rng: random.Random) -> str:
    """One word in twenty is lost, and one letter in fifty changed."""
    kept = " ".join(word for word in text.split() if rng.random() > 0.05)
    return "".join(rng.choice(string.ascii_lowercase) if rng.random() < 0.02 else letter for letter in kept)


def simulated(book: Book, rng: random.Random) -> Face:
    parts = split_title(book.title)
    author = book.authors[0] if book.authors else ""
    lines = [
        (parts.main, 60),
        (parts.volume, 50),
        (parts.subtitle if rng.random() < 0.3 else "", 30),
        (rng.choice([author, author, author.rpartition(" ")[2], ""]), rng.choice([35, 45, 70])),
        (rng.choice(["Penguin", "Wiley", "Harper", ""]), 30),
    ]
    read = [(misread(text, rng), height) for text, height in lines]
    return spine_of(*((text, height) for text, height in read if text), certainty=rng.uniform(0.93, 1))


def calibrate(books: list[Book], folder: Path, rng: random.Random) -> None:
    shelved = rng.sample(list({book.work_id: book for book in books}.values()), SIMULATED)
    absent = {book.work_id for book in shelved[: SIMULATED // 2]}
    titles = index_of(books, folder, [book.work_id not in absent for book in books])
    verdicts = [(judge(simulated(book, rng), titles), book) for book in shelved]
    named = [
        (v.probability, title_key(v.book.title) == title_key(book.title), v.book.work_id == book.work_id)
        for v, book in verdicts
        if v.book
    ]
    for low, high in ((MATCH_PROBABILITY, SURE), (SURE, 1.01)):
        band = [(title, work) for probability, title, work in named if low <= probability < high]
        wrong, namesakes = sum(not title for title, _ in band), sum(title and not work for title, work in band)
        print(f"confidence from {low}: {len(band)} named, {wrong} with a wrong title, {namesakes} with another author")


def main(data: Path) -> None:
    with (data / "shelves/books.csv").open(encoding="utf-8", newline="") as file:
        books = books_of([(row["title"], row["author"]) for row in csv.DictReader(file)])
    rng, recogniser = random.Random(0), SpineRecogniser(threads=1)
    with tempfile.TemporaryDirectory() as scratch:
        calibrate(books, Path(scratch, "half"), rng)
        readings = [recogniser.read(Photo(path)) for path in sorted((data / "shelves").glob("*.jpg"))]
        for listed in (books, padded(books, 1_000_000, rng)):
            titles = index_of(listed, Path(scratch, str(len(listed))))
            times, named = [], 0
            for reading in readings:
                started = time.process_time()
                named += len(recogniser.name(reading, titles).matches)
                times.append(1000 * (time.process_time() - started))
            print(
                f"{len(listed):,} titles: mean {np.mean(times):.0f} ms a photo, at most {max(times):.0f}; {named} named"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
