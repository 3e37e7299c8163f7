"""Fit the weights that name a face: `python -m training.naming DATA_FOLDER`, about three minutes on one core.

Prints how they do on owners that were left out, and their calibration, and then writes them into the package.
"""

import argparse
import json
import random
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path

from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.reading.networks import Networks
from training.naming.examples import Example, listed_books, source_of
from training.naming.fitting import START, fit_weights, table_of, variants
from training.naming.judging import report
from training.naming.real import cached, keyed_photos, labelled, text_readings
from training.naming.rendered import rendered_shelves

RENDERED_SHELVES = 100


def gathered(data: Path, cache: Path, scratch: Path, seed: int) -> tuple[list[Example], list[Example]]:
    """The real shelves, and the other examples."""
    rng, recogniser = random.Random(seed), SpineRecogniser()
    books = listed_books(data / "shelves/books.csv", data / "owners/books.csv")
    library = listed_books(data / "readings/catalogue.csv")
    source, library_source = source_of(books, scratch / "books"), source_of(library, scratch / "library")
    real = []
    for photo, keyed in keyed_photos(data, books).items():
        read = partial(lambda photo: recogniser.read(Photo(photo)).faces, photo)
        faces = cached(cache / photo.parent.name / f"{photo.stem}.pkl", read)
        real.append(labelled(photo, faces, keyed).offered(source, books, rng))
    shelves = rendered_shelves(books, RENDERED_SHELVES, Networks(), random.Random(seed))
    others = [one.offered(source, books, rng) for one in cached(cache / f"rendered{seed}.pkl", lambda: list(shelves))]
    return real, others + [one.offered(library_source, library, rng) for one in text_readings(data)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds owners/, shelves/ and readings/")
    parser.add_argument("--cache", type=Path, help="keeps what was read; empty it when the reader changes")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        real, others = gathered(args.data, args.cache or Path(scratch), Path(scratch), args.seed)
    rng = random.Random(args.seed)
    tried = variants(others, rng)
    general = fit_weights(table_of(tried[::3], START), START)  # sees no real shelf, so leaving one out is fair
    table = table_of(tried + variants(real, rng), general)
    report(real, {owner: fit_weights(table, general, owner) for owner in {one.owner for one in real}}, rng)
    weights = json.dumps(fit_weights(table, general), indent=1)
    Path(str(files("coverfinder.recognition.naming") / "weights.json")).write_text(weights + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
