"""Which shelf is this? `python -m benchmarks.shelves DATA_FOLDER [PLACES [SCRATCH_FOLDER]]`.

The library holds `places/`, each photo of `shelves/` as a place of its own, and collages of strips of the photos in
`spine-boxes/` up to 1,000 places. Each real photo is then left out in turn, and asked about. A scratch folder is kept,
and used again.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.catalogue.pictures import digest_of
from coverfinder.catalogue.places import ensure_place
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.recognition.results import PhotoResult
from coverfinder.scans.locating import propose_place
from coverfinder.scans.recording import store_photo
from coverfinder.scans.store.scans import get_photo, open_scan, reference_photos
from coverfinder.scans.tracking.counting import count_photo
from coverfinder.scans.tracking.shelf_index import ShelfIndex

STRIP = (64, 768)


def collages(folder: Path, count: int) -> Iterator[tuple[str, Photo]]:
    rng = np.random.default_rng(0)
    sources = [cv2.resize(Photo(path).colour(1600), (1280, STRIP[1])) for path in sorted(folder.iterdir())]
    for number in range(count):
        starts = zip(rng.integers(len(sources), size=16), rng.integers(1280 - STRIP[0], size=16), strict=True)
        pixels = np.hstack([sources[source][:, x : x + STRIP[0]] for source, x in starts])
        yield f"Room {number % 20} / Shelf {number}", Photo(as_jpeg(Image.fromarray(pixels)))


def add_place(catalogue: Catalogue, index: ShelfIndex, name: str, photo: Photo) -> None:
    place_id = ensure_place(catalogue, name)
    nothing = PhotoResult(photo.name, photo.width, photo.height, 0, [], [])
    photo_id = store_photo(catalogue, open_scan(catalogue, place_id), photo, nothing)
    count_photo(catalogue, index, get_photo(catalogue, photo_id), place_id)


def ask(catalogue: Catalogue, index: ShelfIndex, path: Path, left_out: list[Path]) -> tuple[str | None, float]:
    """The place proposed, and the milliseconds from opening the file."""
    digests = json_list(digest_of(Photo(other)) for other in left_out)
    catalogue.execute("UPDATE scan_photos SET reference = digest NOT IN (SELECT value FROM json_each(?))", (digests,))
    started = time.perf_counter()
    place = propose_place(catalogue, index, Photo(path)).place
    return place.name if place else None, (time.perf_counter() - started) * 1000


def main(data: Path, size: int, scratch: Path) -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    views = {path: path.parent.name for path in sorted(data.glob("places/*/*.jpg"))}
    strangers = {path: path.stem for path in sorted(data.glob("shelves/*.jpg"))}
    real = views | strangers
    with Catalogue(DataFolder(scratch)) as catalogue:
        index = ShelfIndex(catalogue.folder)
        if not reference_photos(catalogue):
            for path, name in real.items():
                add_place(catalogue, index, name, Photo(path))
            for name, photo in collages(data / "spine-boxes/images", size - len(set(real.values()))):
                add_place(catalogue, index, name, photo)
        ask(catalogue, index, next(iter(real)), [])  # builds or loads the index, and the compiled code

        own = {path: [other for other in real if real[other] == real[path]] for path in real}
        trials = {
            "views, with the place's others scanned": [(path, [path], views[path]) for path in views],
            "views, with one other scanned": [
                (path, [view for view in own[path] if view != kept], views[path])
                for path in views
                for kept in own[path]
                if kept != path
            ],
            "shelves never scanned": [(path, own[path], None) for path in real],
        }
        for name, cases in trials.items():
            answers = [(*ask(catalogue, index, path, left_out), truth) for path, left_out, truth in cases]
            right = sum(answer == truth for answer, _, truth in answers)
            wrong = sum(answer not in (None, truth) for answer, _, truth in answers)
            times = [milliseconds for _, milliseconds, _ in answers]
            print(
                f"{name}: {right}/{len(cases)} right, {wrong} given a wrong place; "
                f"median {median(times):.0f} ms, slowest {max(times):.0f} ms, among {size} places"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        places = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
        main(Path(sys.argv[1]), places, Path(sys.argv[3] if len(sys.argv) > 3 else temporary))
