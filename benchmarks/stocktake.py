"""How often a stocktake is right on real shelves: `python -m benchmarks.stocktake DATA_FOLDER`.

Real second photos are few, so each photo of `shelves/` is also photographed again in software, from another angle and
in other light, with and without one book. The recognisers run once a photo; their outlines are carried over.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.books.details import Details
from coverfinder.books.titles import title_key
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.places import ensure_place
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import as_corners, project, rectangle, side_lengths
from coverfinder.photos.photo import Photo
from coverfinder.recognition.finder import Finder
from coverfinder.recognition.results import SURE, PhotoResult, Unknown
from coverfinder.scans.recording import settle_scan, store_photo
from coverfinder.scans.records import Spot
from coverfinder.scans.reports import ScanReport, report_scan
from coverfinder.scans.review import decide
from coverfinder.scans.store.scans import finish_scan, open_scan
from coverfinder.scans.store.spots import spots_at_place
from coverfinder.scans.tracking.shelf_index import ShelfIndex

SIDE_PX = 1600


def scan(root: Path, photo: Photo, result: PhotoResult) -> ScanReport:
    with Catalogue(DataFolder(root)) as catalogue:
        scan_id = open_scan(catalogue, ensure_place(catalogue, "Shelf"))
        store_photo(catalogue, scan_id, photo, result)
        settle_scan(catalogue, ShelfIndex(catalogue.folder), scan_id)
        finish_scan(catalogue, scan_id)
        return report_scan(catalogue, scan_id)


def first_scan(root: Path, photo: Photo, result: PhotoResult) -> list[Spot]:
    """Every outline with a title is accepted, so copies that were read alike share a book."""
    scan(root, photo, result)
    with Catalogue(DataFolder(root)) as catalogue:
        titled = [spot for spot in spots_at_place(catalogue, 1) if spot.reading.title]
        return [decide(catalogue, spot.id, Details(spot.reading.title)).spot for spot in titled]


def rescan(root: Path, photo: Photo, result: PhotoResult) -> tuple[ScanReport, set[int]]:
    """On a copy of the library. Also gives the books that are called missing."""
    with tempfile.TemporaryDirectory() as scratch:
        report = scan(shutil.copytree(root, Path(scratch, "data")), photo, result)
    return report, {change.book.id for change in report.changes if change.kind == "missing"}


def photographed_again(
    pixels: np.ndarray, quads: list[np.ndarray], rng: np.random.Generator
) -> tuple[Photo, PhotoResult]:
    """The outlines come without text, so that the books must be known by their look."""
    height, width = pixels.shape[:2]
    frame = rectangle(width, height)
    moved = (frame - frame.mean(axis=0)) * rng.uniform(0.85, 0.95) + frame.mean(axis=0)
    way = cv2.getPerspectiveTransform(frame, (moved + rng.normal(0, 0.025, (4, 2)) * (width, height)).astype("f"))
    view = cv2.GaussianBlur(cv2.warpPerspective(pixels, way, (width, height)), None, rng.uniform(0.4, 1.5))
    light = cv2.resize(rng.uniform(0.55, 1.1, (2, 3)), (width, height))[..., None] * rng.uniform(0.9, 1.1, 3)
    view = (view * light + 4 * rng.standard_normal((height, width, 1))).clip(0, 255).astype(np.uint8)
    outlines = [Unknown(as_corners(project(way, quad) + rng.normal(0, 1.5, (4, 2)))) for quad in quads]
    return Photo(as_jpeg(Image.fromarray(view))), PhotoResult("again", width, height, 0, [], outlines)


def without(
    pixels: np.ndarray, quads: list[np.ndarray], taken: np.ndarray
) -> Iterator[tuple[str, np.ndarray, list[np.ndarray]]]:
    """The shelf with a dark gap for one book, and with the books to its right pushed up."""
    others = [quad for quad in quads if not np.allclose(quad, taken, atol=1)]
    mask = cv2.fillConvexPoly(np.zeros(pixels.shape[:2], np.uint8), taken.astype(np.int32), 1)
    yield "gap", np.where(mask[..., None], (0.25 * pixels.mean(axis=(0, 1))).astype(np.uint8), pixels), others

    step, (top, bottom) = round(side_lengths(taken)[0]), ((taken[0] + taken[1]) / 2, (taken[2] + taken[3]) / 2)
    if abs(bottom[1] - top[1]) > 3 * abs(bottom[0] - top[0]):
        rows, columns = np.indices(pixels.shape[:2])
        seam = top[0] + (rows - top[1]) * (bottom[0] - top[0]) / (bottom[1] - top[1]) - step / 2
        closed = np.where((columns > seam)[..., None], np.roll(pixels, -step, axis=1), pixels)
        yield "gap closed", closed, [quad - (step * (quad[:, 0].mean() > taken[:, 0].mean()), 0) for quad in others]


def simulated(paths: list[Path], finder: Finder) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    rng, seconds = np.random.default_rng(0), []
    for path in paths:
        with tempfile.TemporaryDirectory() as scratch:
            root, photo, (result,) = Path(scratch), Photo(path), finder.match([Photo(path)])
            books = first_scan(root, photo, result)
            started = time.process_time()
            rescan(root, Photo(photo.content + b"\0"), result)
            seconds.append(time.process_time() - started)
            pixels = photo.colour(SIDE_PX)
            scale = pixels.shape[1] / result.width
            quads = [np.multiply(unknown.corners, scale) for unknown in result.unknown]
            trials = [("unchanged", pixels, quads, None), ("unchanged, nothing outlined", pixels, [], None)]
            for spot in [books[number] for number in rng.permutation(len(books))[:2]]:
                taken = np.multiply(spot.sighting.corners, pixels.shape[1] / spot.sighting.photo.width)
                trials += [(*trial, spot.book.id) for trial in without(pixels, quads, taken)]
            for name, shelf, outlines, book_id in trials:
                report, missing = rescan(root, *photographed_again(shelf, outlines, rng))
                tallies[name].update(
                    standing=len(books) - bool(book_id),
                    followed=report.books,
                    wrongly_missing=len(missing - {book_id}),
                    taken=bool(book_id),
                    found_missing=book_id in missing,
                )
    for name, tally in tallies.items():
        print(f"{name}: {dict(tally)}")
    print(f"recording a rescan: median {median(seconds):.2f} s of CPU")


def real(groups: list[list[Path]], finder: Finder) -> None:
    """Real second photos, from other sides and in other light. Any book called missing counts as an error."""
    for group in groups:
        results = {path: finder.match([Photo(path)])[0] for path in group}
        for first, second in permutations(group, 2):
            with tempfile.TemporaryDirectory() as scratch:
                books = first_scan(Path(scratch), Photo(first), results[first])
                report, missing = rescan(Path(scratch), Photo(second), results[second])
            names = f"{first.parent.name}/{first.name} then {second.name}"
            print(f"{names}: {report.books} of {len(books)} followed, {len(missing)} wrongly missing")


def sure(shelves: Path, folder: DataFolder) -> None:
    """How many of the matches that need no tap are right, among the titles of `books.csv`."""
    environment = {**os.environ, "COVERFINDER_DATA": str(folder.root)}
    subprocess.run([sys.executable, "-m", "coverfinder", "add", shelves / "books.csv"], env=environment, check=False)
    finder, wrong, total = Finder(Settings(folder), threads=1), Counter(), 0
    for name, titles in json.loads((shelves / "truth.json").read_bytes()).items():
        (result,) = finder.match([Photo(shelves / name)])
        named = Counter(title_key(match.book.title) for match in result.matches if match.confidence >= SURE)
        wrong += named - Counter(map(title_key, titles))
        total += named.total()
    print(f"sure matches: {total}, of which not among the labels: {dict(wrong)}")


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        finder = Finder(Settings(DataFolder(Path(scratch))), threads=1)
        real([sorted(place.glob("*.jpg")) for place in sorted((data / "places").iterdir())], finder)
        simulated(sorted((data / "shelves").glob("*.jpg")), finder)
        sure(data / "shelves", DataFolder(Path(scratch)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
