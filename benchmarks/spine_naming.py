"""How quick naming is: `python -m benchmarks.spine_naming DATA_FOLDER`.

Time is measured on the real readings of `shelves/`, against its list and against that list padded to a million with
titles made of its own words.
"""

import csv
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from coverfinder.books.records import Book
from coverfinder.books.titles import split_title
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from tests.support.lettering import books_of, index_of


def padded(books: list[Book], count: int, rng: random.Random) -> list[Book]:
    words = [word for book in books for word in split_title(book.title).main.split()]
    authors = [book.authors for book in books]
    return books + [
        Book(number, number, " ".join(rng.choices(words, k=rng.randint(1, 6))), rng.choice(authors))
        for number in range(len(books), count)
    ]


def main(data: Path) -> None:
    with (data / "shelves/books.csv").open(encoding="utf-8", newline="") as file:
        books = books_of([(row["title"], row["author"]) for row in csv.DictReader(file)])
    rng, recogniser = random.Random(0), SpineRecogniser(threads=1)
    with tempfile.TemporaryDirectory() as scratch:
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
