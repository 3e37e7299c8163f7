"""Make what proposals use: `python -m training.proposals DATA_FOLDER`, about five minutes on one core.

Writes into the package. The last step prints how proposals do on owners that were left out, and their calibration.
"""

import argparse
import json
import random
import tempfile
from functools import partial
from itertools import chain
from pathlib import Path

from coverfinder.books.titles import title_key
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.naming.proposals.lexicon import DATA, lexicon
from coverfinder.recognition.naming.proposals.of_faces import lettering_of
from coverfinder.recognition.naming.proposals.parsing import parse_shelf
from coverfinder.recognition.naming.proposals.tokens import Lettering
from training.naming.real import cached
from training.proposals.books import make_book
from training.proposals.calibration import KeyedShelf, fit_weights, left_out, summary, with_bare_text
from training.proposals.library import library_books, library_readings
from training.proposals.network import batches_of, fit_tagger
from training.proposals.owners import keyed_photos
from training.proposals.phrases import Phrases
from training.proposals.printing import print_book
from training.proposals.word_lists import write_lexicon

MADE_BOOKS = 130_000
STEPS = ("lexicon", "tagger", "weights")


def make_tagger(data: Path, rng: random.Random) -> None:
    # One of the owners is the library whose catalogue is trained on.
    judged = [books for photo, books in keyed_photos(data).items() if photo.parent.name == "owners"]
    held_out = {title_key(book.title) for book in chain(*judged)}
    phrases = Phrases(lexicon(), library_books(data / "readings", held_out), rng)
    made = (print_book(make_book(phrases, rng), rng) for _ in range(MADE_BOOKS))
    batches = batches_of(chain(made, library_readings(data / "readings", held_out)), lexicon(), rng)
    fit_tagger(batches, DATA / "tagger.npz", rng, print)


def make_weights(data: Path, cache: Path) -> None:
    recogniser, shelves, texts = SpineRecogniser(), [], []
    for photo, books in keyed_photos(data).items():
        read = partial(lambda photo: recogniser.read(Photo(photo)).faces, photo)
        faces = cached(cache / photo.parent.name / f"{photo.stem}.pkl", read)
        shelves.append(KeyedShelf(photo, books, parse_shelf([lettering_of(face) for face in faces])))
        texts.append(KeyedShelf(photo, books, [parse_shelf([Lettering.of_text(face.text)])[0] for face in faces]))
    print(*summary(left_out(shelves)), sep="\n")
    weights = with_bare_text(fit_weights(shelves), texts)
    (DATA / "weights.json").write_text(json.dumps(weights._asdict(), indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds owners/, shelves/ and readings/")
    parser.add_argument("--start", choices=STEPS, default=STEPS[0], help="keep what the steps before it made")
    parser.add_argument("--cache", type=Path, help="keeps what was read; empty it when the reader changes")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    steps = STEPS[STEPS.index(args.start) :]
    if "lexicon" in steps:
        write_lexicon(DATA / "lexicon.npz")
    if "tagger" in steps:
        make_tagger(args.data, random.Random(args.seed))
    with tempfile.TemporaryDirectory() as scratch:
        make_weights(args.data, args.cache or Path(scratch))


if __name__ == "__main__":
    main()
