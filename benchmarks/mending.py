"""How records made from photos are mended: python -m benchmarks.mending DATA LIBRARY [DUMPS]

LIBRARY is a data folder into which DATA's photos were scanned with --accept, each at a place named by its stem, by
this version or an earlier one. It is left unchanged. DATA has key.tsv, and books.csv with the true books among others.
"""

import csv
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.owners_key import KeyedBook, read_key
from coverfinder import Library
from coverfinder.reference.building import build_reference
from coverfinder.scans.store.spots import spots_at_place

Key = dict[str, list[KeyedBook]]


def named_spots(library: Library, key: Key) -> dict[int, tuple[str, bool]]:
    """Each one's book, and whether its photo shows a book of that title."""
    by_stem = {Path(photo).stem: books for photo, books in key.items()}
    return {
        spot.id: (
            f"{spot.book.title} / {', '.join(spot.book.authors)}",
            any(book.has_title(spot.book.title) for book in by_stem[place.name]),
        )
        for place in library.places()
        for spot in spots_at_place(library.catalogue, place.id)
        if spot.book
    }


def trial(name: str, source: Path, key: Key, change: Callable[[Library], object]) -> None:
    with tempfile.TemporaryDirectory() as scratch, Library(shutil.copytree(source, Path(scratch, "data"))) as library:
        before, start = named_spots(library, key), time.process_time()
        change(library)
        library.mend()
        seconds, after = time.process_time() - start, named_spots(library, key)
        right = [sum(is_right for _, is_right in spots.values()) for spots in (before, after)]
        print(
            f"{name}: right titles {right[0]} of {len(before)} -> {right[1]} of {len(after)}; {library.mended}; "
            f"{len(library.books(only='unchecked'))} still unchecked; {seconds:.1f} CPU s"
        )
        for spot_id, (now, is_right) in after.items():
            if not is_right and now != (then := before.get(spot_id, ("a doubt",))[0]):
                print(f"    not in the key: {then}  ->  {now}")


def main(data: Path, source: Path, dumps: Path | None = None) -> None:
    key = read_key(data)
    titles = {book.title for books in key.values() for book in books}
    with tempfile.TemporaryDirectory() as scratch, (data / "books.csv").open(encoding="utf-8") as file:
        others, (heading, *rows) = Path(scratch, "others.csv"), csv.reader(file)
        with others.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([heading, *(row for row in rows if row[0] not in titles)])
        trial("Nothing new", source, key, lambda library: None)
        trial("The true list", source, key, lambda library: library.add(data / "books.csv"))
        trial("The list without these books", source, key, lambda library: library.add(others))
    if dumps:
        trial("The reference", source, key, lambda library: build_reference(library.settings.folder, dumps))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
