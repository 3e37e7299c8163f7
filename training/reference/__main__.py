"""Fit the weights that name a book from the reference: `python -m training.reference DATA_FOLDER SMALL LARGE`.

SMALL and LARGE are libraries whose references were built from DATA_FOLDER/dumps, and from those padded to ten million
works by `benchmarks.reference.made_dumps`. Prints how the weights do on owners that were left out, then writes them.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from coverfinder.base.settings import DataFolder
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.naming.from_reference import MODELS, best_proposal
from coverfinder.recognition.naming.proposals.of_faces import propose_shelf
from coverfinder.recognition.naming.proposals.of_text import propose_from_text
from coverfinder.recognition.naming.reference_sources import ReferenceSource
from coverfinder.recognition.reading.networks import Networks
from coverfinder.reference.location import reference_file
from coverfinder.reference.store import Reference
from training.naming.examples import Truth, listed_books, people
from training.naming.real import cached, labelled, text_readings
from training.naming.rendered import rendered_shelves
from training.proposals.owners import keyed_photos
from training.reference.fitting import fit_all
from training.reference.judging import summary
from training.reference.trials import Trial

_RENDERED_SHELVES = 100
_TEXT_PHOTOS = 60
_ABSENT_SHARES = (0.0, 0.25)  # beyond the seventh of the owners' books that the dumps lack


def gathered(
    data: Path, sources: Sequence[ReferenceSource], cache: Path, seed: int
) -> tuple[dict[Path, list[Trial]], list[Trial]]:
    """The real shelves by photo, with a trial for each source, and the other trials."""
    recogniser, real = SpineRecogniser(), {}
    for photo, keyed in keyed_photos(data).items():
        read = partial(lambda photo: recogniser.read(Photo(photo)).faces, photo)
        faces = cached(cache / photo.parent.name / f"{photo.stem}.pkl", read)
        example = labelled(photo, faces, [Truth(book.title, people(book.authors)) for book in keyed])
        own = propose_shelf(faces)
        real[photo] = [Trial.of(example, own, source) for source in sources]
    books = listed_books(data / "shelves/books.csv", data / "owners/books.csv")
    shelves = rendered_shelves(books, _RENDERED_SHELVES, Networks(), random.Random(seed))
    others = [(one, propose_shelf(one.faces)) for one in cached(cache / f"rendered{seed}.pkl", lambda: list(shelves))]
    texts = random.Random(seed).sample(list(text_readings(data)), _TEXT_PHOTOS)
    others += [(one, [propose_from_text(face.text) for face in one.faces]) for one in texts]
    return real, [Trial.of(*other, sources[number % len(sources)]) for number, other in enumerate(others)]


def fit_and_report(data: Path, real: dict[Path, list[Trial]], others: list[Trial], seed: int) -> None:
    rng, trials = random.Random(seed), [trial for own in real.values() for trial in own]
    varied = [trial.thinned(share, rng) for trial in trials + others for share in _ABSENT_SHARES]
    fits = fit_all(varied, [None, *sorted({trial.example.owner for trial in trials})])
    judged = {photo: own for photo, own in real.items() if photo.parent.name == "owners"}
    for same_size in zip(*judged.values(), strict=True):
        proposed = {
            photo: [
                best_proposal(*pair, fits[trial.example.owner]) for pair in zip(trial.own, trial.options, strict=True)
            ]
            for photo, trial in zip(judged, same_size, strict=True)
        }
        print(f"Among {same_size[0].works:,} works, each owner left out:", *summary(data, proposed), sep="\n  ")
    named = {
        model: dict(zip(signs._fields, fits[None][model].round(3).tolist(), strict=True))
        for model, signs in MODELS.items()
    }
    path = Path(str(files("coverfinder.recognition.naming") / "reference_weights.json"))
    path.write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds owners/, shelves/, readings/ and dumps/")
    parser.add_argument("libraries", type=Path, nargs=2)
    parser.add_argument("--cache", type=Path, help="keeps what was read; empty it when the reader changes")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    sources = [ReferenceSource(Reference(reference_file(DataFolder(root)))) for root in args.libraries]
    with tempfile.TemporaryDirectory() as scratch:
        real, others = gathered(args.data, sources, args.cache or Path(scratch), args.seed)
    fit_and_report(args.data, real, others, args.seed)


if __name__ == "__main__":
    main()
