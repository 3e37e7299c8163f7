"""Pictures with their books' outlines, and the real shelves that are labelled so."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from coverfinder.photos.geometry import side_lengths

SPINE, COVER, UNSURE = range(3)


@dataclass(frozen=True, eq=False)
class Labelled:
    pixels: np.ndarray  # RGB
    quads: np.ndarray  # (n, 4, 2) float32; a spine's first side is a long one
    kinds: np.ndarray  # (n,)
    has_covers: bool = True  # if not, a cover that the network finds in it counts little against it


def read_shelves(folder: Path) -> list[Labelled]:
    shelves = []
    for path in sorted((folder / "images").iterdir()):
        pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        quads = np.reshape([_as_quad(polygon) for polygon in read_polygons(path, pixels.shape[1::-1])], (-1, 4, 2))
        shelves.append(Labelled(pixels, quads, np.full(len(quads), SPINE, np.int8), has_covers=False))
    return shelves


def read_polygons(image: Path, size: tuple[int, ...]) -> list[np.ndarray]:
    """In pixels, from the `labels/` beside its folder. YOLO's format: a class, then each x and y as a share."""
    lines = (image.parent.with_name("labels") / f"{image.stem}.txt").read_text().splitlines()
    return [(np.array(line.split()[1:], float).reshape(-1, 2) * size).astype(np.float32) for line in lines]


def _as_quad(polygon: np.ndarray) -> np.ndarray:
    hull = cv2.convexHull(polygon).reshape(-1, 2)
    quad = hull if len(hull) == 4 else cv2.boxPoints(cv2.minAreaRect(hull))
    first, second = side_lengths(quad)
    return quad if first > second else np.roll(quad, 1, axis=0)
