"""Labelled pictures, read from a folder that has a folder for each class."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coverfinder.base.errors import InvalidInputError, TooLargeError
from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.batches import for_each_photo
from coverfinder.photos.folders import images_under
from coverfinder.scenes.pictures import working_pixels

MAX_PICTURES = 20_000  # the SVMs' Gram matrix grows with the square


@dataclass(frozen=True, eq=False)
class LabelledPictures:
    pictures: list[np.ndarray]  # from `working_pixels`
    classes: np.ndarray  # (n,) positions in `labels`
    labels: tuple[str, ...]

    def subset(self, rows: np.ndarray) -> "LabelledPictures":
        return LabelledPictures([self.pictures[row] for row in rows], self.classes[rows], self.labels)

    def require(self, least: int, purpose: str) -> None:
        if len(self.labels) < 2:
            raise InvalidInputError(f"{purpose} needs two classes or more, each a folder of pictures")
        counts = Counter(self.classes.tolist())
        if short := [label for number, label in enumerate(self.labels) if counts[number] < least]:
            raise InvalidInputError(f"{purpose} needs {least} pictures a class; add some to: {', '.join(short)}")


def read_labelled(
    folder: Path, colour: bool, on_error: Callable[[Exception], None], progress: Progress = unreported
) -> LabelledPictures:
    """A picture's label is the name of the folder directly under `folder`. Unreadable ones go to `on_error`."""
    linked = sorted(
        child for child in folder.iterdir() if child.is_symlink() and child.is_dir()
    )  # the walk skips these
    paths = [path for root in (folder, *linked) for path in images_under(root, on_error)]
    if len(paths) > MAX_PICTURES:
        raise TooLargeError(f"{folder}: {len(paths):,} pictures are over the limit of {MAX_PICTURES:,}")
    if all(path.parent == folder for path in paths):
        raise InvalidInputError(f"{folder}: expected a folder of pictures for each class")
    for path in paths:
        if path.parent == folder:
            on_error(InvalidInputError(f"{path}: left out, since it is in no class's folder"))
    paths = [path for path in paths if path.parent != folder]
    read = dict(for_each_photo(lambda photo: working_pixels(photo, colour), paths, on_error, "Reading", progress))
    names = [unicodedata.normalize("NFC", path.relative_to(folder).parts[0]) for path in read]
    labels, classes = np.unique(names, return_inverse=True)
    return LabelledPictures(list(read.values()), classes, tuple(labels.tolist()))
