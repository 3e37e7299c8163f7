"""Shelf photos against stock RapidOCR, in CPU time on one thread: `python -m benchmarks.spine_speed DATA_FOLDER`.

The catalogue has `shelves/books.csv` and `covers/references/`. For the last row, each spine that was found is learned
by sight from the photo, which is then matched again from a slightly different angle.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.labelled import add_covers
from coverfinder.base.settings import DataFolder, Settings
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import add_picture, store_picture
from coverfinder.indexing.updating import update_index
from coverfinder.lists.importing import import_list
from coverfinder.lists.reading import read_list_file
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import rectangle, side_lengths
from coverfinder.photos.photo import Photo, rectify
from coverfinder.recognition.finder import Finder, MatchOptions
from coverfinder.recognition.results import Match, PhotoResult


def timed(label: str, photos: list[bytes], work: Callable) -> list:
    results, seconds = [], []
    for photo in photos:
        started = time.process_time()
        results.append(work(photo))
        seconds.append(time.process_time() - started)
    print(f"{label:18} mean {np.mean(seconds):.2f} s:", *(f"{s:.1f}" for s in seconds), flush=True)
    return results


def learn(folder: DataFolder, photo: Photo, result: PhotoResult) -> None:
    """As if the user had confirmed every spine."""
    with Catalogue(folder) as catalogue:
        for spine in (*result.matches, *result.unknown):
            title = spine.book.title if isinstance(spine, Match) else spine.title
            book_id = spine.book.id if isinstance(spine, Match) else add_book(catalogue, Details(title or "Untitled"))
            width, height = side_lengths(spine.corners)
            crop = rectify(photo.colour(), spine.corners, (round(width), round(height)))
            digest = store_picture(folder, Photo(as_jpeg(Image.fromarray(crop))))
            add_picture(catalogue, book_id, digest, "spine", "scan")


def from_another_angle(photo: Photo) -> bytes:
    size = (photo.width, photo.height)
    seen = rectangle(*size) + np.array([(0.02, 0.01), (0, -0.02), (-0.01, 0.02), (0.01, 0)]) * size
    return as_jpeg(Image.fromarray(cv2.convertScaleAbs(rectify(photo.colour(), seen, size), alpha=0.9)))


def main(data: Path) -> None:
    photos = [path.read_bytes() for path in sorted((data / "shelves").glob("*.jpg"))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = DataFolder(Path(scratch)).create()
        with Catalogue(folder) as catalogue:
            import_list(catalogue, read_list_file(data / "shelves/books.csv", "books.csv"))
        add_covers(folder, sorted((data / "covers/references").iterdir()))
        update_index(folder)
        finder = Finder(Settings(folder), threads=1)
        finder.match([Photo(photos[0])])
        timed("--only spines", photos, lambda photo: finder.match([Photo(photo)], MatchOptions(only="spines")))
        results = timed("the whole job", photos, lambda photo: finder.match([Photo(photo)])[0])
        print(f"peak memory, indexing included: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
        for photo, result in zip(photos, results, strict=True):
            learn(folder, Photo(photo), result)
        update_index(folder)
        again = [from_another_angle(Photo(photo)) for photo in photos]
        timed("learned by sight", again, lambda photo: finder.match([Photo(photo)]))
    from rapidocr import RapidOCR  # only now, so that it counts for nothing in the memory above

    stock = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    timed("stock RapidOCR", photos, lambda photo: stock(photo).txts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
