"""How well books are outlined, counted and put in rows: `python -m benchmarks.spine_outlines DATA_FOLDER`.

`spine-boxes/` has `images/` and `labels/`, a label being a class and then corners as fractions of the picture.
`owners/key.tsv` has a line for each book of each photo, in row 0 if it is outside the main rows, and titled `?` if it
cannot be named. `photos/` are close-ups of covers, and `no-books/` has none.
"""

import csv
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from coverfinder.photos.areas import overlap
from coverfinder.photos.photo import Photo
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.outlines.outliner import Outliner
from coverfinder.recognition.outlines.rows import rows_of
from training.naming.real import owner_of
from training.outlines.labels import read_polygons


def books_in(recogniser: SpineRecogniser, path: Path) -> list[np.ndarray]:
    return [face.quad for face in recogniser.read(Photo(path)).faces]


def labelled_shelves(recogniser: SpineRecogniser, folder: Path) -> None:
    overlaps, found, labelled = [], 0, 0
    for path in sorted((folder / "images").iterdir()):
        photo = Photo(path)
        truth = [cv2.convexHull(polygon)[:, 0] for polygon in read_polygons(path, (photo.width, photo.height))]
        quads = books_in(recogniser, path)
        table = np.array([[overlap(quad, true) for true in truth] for quad in quads]).reshape(-1, len(truth))
        overlaps += table[linear_sum_assignment(table * (table >= 0.5), maximize=True)].tolist()
        found, labelled = found + len(quads), labelled + len(truth)
    for least in (0.5, 0.75):
        right = sum(share >= least for share in overlaps)
        print(f"IoU {least}: precision {right}/{found} = {right / found:.1%}, recall {right / labelled:.1%}")


def owners(recogniser: SpineRecogniser, folder: Path) -> None:
    """A photo should give an outline for each nameable book of its main rows, and no more than there are books."""
    keyed = defaultdict(list)
    with (folder / "key.tsv").open(encoding="utf-8") as file:
        for book in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            keyed[folder / book["photo"]].append(book)
    tallies: dict[str, Counter] = defaultdict(Counter)
    outliner = Outliner(threads=1)
    for path, books in keyed.items():
        quads, pyramid = books_in(recogniser, path), Pyramid(Photo(path))
        started = time.process_time()
        outliner.find(pyramid)
        spent_ms = round(1000 * (time.process_time() - started))
        rows = [book["row"] for book in books if book["row"] != "0" and book["title"] != "?"]
        tallies[owner_of(path)].update(
            {
                "photos": 1,
                "nameable": len(rows),
                "too few": max(len(rows) - len(quads), 0),
                "too many": max(len(quads) - len(books), 0),
                "keyed rows": len(set(rows)),
                "rows": len(rows_of(quads)),
                "CPU ms": spent_ms,
            }
        )
    columns = list(next(iter(tallies.values())))
    print(f"{'':12}", *(f"{column:>10}" for column in columns))
    for owner, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        print(f"{owner:12}", *(f"{tally[column]:10}" for column in columns))


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    recogniser = SpineRecogniser(threads=1)
    labelled_shelves(recogniser, data / "spine-boxes")
    owners(recogniser, data / "owners")
    for folder in ("no-books", "photos"):
        counts = [len(books_in(recogniser, path)) for path in sorted((data / folder).rglob("*.jpg"))]
        none, one = counts.count(0), counts.count(1)
        print(f"{folder}: no book in {none} photos, one in {one}, more in {len(counts) - none - one}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
