"""Examples from real shelves, and from a commercial reader's text of a public library's spines."""

import csv
import json
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from coverfinder.books.records import Book
from coverfinder.books.titles import title_key
from coverfinder.recognition.naming.fit import fit
from coverfinder.recognition.naming.transcript import Transcript
from coverfinder.recognition.reading.lettering import Face
from training.naming.examples import Example, Truth, people

_LEAST_LIKENESS = 0.7


def cached(path: Path, make: Callable[[], object]):
    """Reading takes most of the time, and only changes with the reader."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def keyed_photos(data: Path, books: Sequence[Book]) -> dict[Path, list[Truth]]:
    """The books that each photo of `owners/` and `shelves/` shows."""
    photos = defaultdict(list)
    with (data / "owners/key.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["title"] != "?":
                photos[data / "owners" / row["photo"]].append(Truth(row["title"].lstrip("~"), people(row["authors"])))
    namesakes = defaultdict(set)
    for book in books:
        namesakes[title_key(book.title)].add(book.authors)
    for name, titles in json.loads((data / "shelves/truth.json").read_text(encoding="utf-8")).items():
        authors = [namesakes[title_key(title)] for title in titles]
        photos[data / "shelves" / name] = [
            Truth(title, tuple(sorted(name for names in known for name in names)))
            for title, known in zip(titles, authors, strict=True)
        ]
    return photos


def owner_of(photo: Path) -> str:
    """Photos of one source share the first word of their names."""
    if photo.parent.name == "shelves":
        return "shelves"
    return photo.stem.partition("-")[0].rstrip("0123456789").removesuffix("s")


def labelled(photo: Path, faces: Sequence[Face], keyed: Sequence[Truth]) -> Example:
    """The key gives no outlines, so each of its books goes to the face that resembles it most."""
    likeness = np.zeros((len(faces), len(keyed)))
    for i, face in enumerate(faces):
        transcript = Transcript(face)
        for j, truth in enumerate(keyed):
            x = fit(transcript, truth.title, truth.authors).features
            likeness[i, j] = x.title_share * (0.5 + x.title_evidence) + x.surname + 0.5 * (x.explained - x.number_lost)
    truths: list[Truth | None] = [None] * len(faces)
    for i, j in zip(*linear_sum_assignment(likeness.clip(0) ** 2, maximize=True), strict=True):
        truths[i] = keyed[j] if likeness[i, j] >= _LEAST_LIKENESS else None
    return Example(owner_of(photo), faces, truths)


def text_readings(data: Path) -> Iterator[Example]:
    """Llabrés et al.'s Library Dataset, without what its authors marked as no book or as two."""
    photos = defaultdict(list)
    with (data / "readings/spines.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["not_book"] == row["segmentation_merged_books"] == "False" and row["title"].strip():
                photos[row["image_name"]].append(row)
    for rows in photos.values():
        truths = [Truth(row["title"].strip(), people(row["author"])) for row in rows]
        yield Example("text", [Face.from_text(row["ocr"]) for row in rows], truths)
