"""The labelled cover photos of a data folder, and catalogues of its covers.

DATA/covers/ holds the covers, in any subfolders; DATA/photos/truth.json maps each photo to the stems of those it shows.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from coverfinder.base.settings import DataFolder
from coverfinder.books.records import Book
from coverfinder.catalogue.cover_files import CoverFile, add_cover_files
from coverfinder.catalogue.database import Catalogue
from coverfinder.indexing.updating import update_index


def cover_paths(data: Path) -> list[Path]:
    return sorted(path for path in (data / "covers").rglob("*.*"))


def labelled_photos(data: Path) -> dict[Path, list[str]]:
    labels = json.loads((data / "photos/truth.json").read_text())
    return {data / "photos" / name: stems for name, stems in labels.items()}


def add_covers(folder: DataFolder, paths: Sequence[Path]) -> None:
    with Catalogue(folder) as catalogue:
        add_cover_files(catalogue, [CoverFile(path, path.name) for path in paths], print)


def catalogue_of(data: Path, root: Path) -> DataFolder:
    """Made on first use, and kept."""
    folder = DataFolder(root)
    if not folder.catalogue.exists():
        add_covers(folder, cover_paths(data))
    update_index(folder)
    return folder


def stem_of(book: Book) -> str:
    return Path(book.source or "").stem


def score(labels: Iterable[Sequence[str]], named: Iterable[Sequence[Book]], shown_anywhere: set[str]) -> str:
    """A cover of `shown_anywhere` may really lie, unlabelled, behind the subject; any other is wrong."""
    found = total = wrong = 0
    for wanted, books in zip(labels, named, strict=True):
        stems = [stem_of(book) for book in books]
        found, total = found + len(set(wanted) & set(stems)), total + len(wanted)
        wrong += len(stems) - len(set(stems) & shown_anywhere)
    return f"{found}/{total} found, {wrong} wrong"


def all_stems(labels: dict[Path, list[str]]) -> set[str]:
    return {stem for stems in labels.values() for stem in stems}
