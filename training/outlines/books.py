"""Made-up books as solids: a stock of printed faces, and the panels of one book wherever it is put."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from coverfinder.photos.geometry import rectangle, side_lengths
from training.outlines import jackets
from training.outlines import materials as stock
from training.outlines.camera import Panel
from training.outlines.labels import SPINE, Labelled

_REAL_SHARE = 0.12  # of the spines, which are cut from the real shelves and recoloured
_DEEPER = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Volume:
    spine: np.ndarray  # lying down, head to the left
    height: float
    thickness: float
    depth: float


class Printer:
    """Prints the books of one scene, in runs that look alike, since those are the hardest to tell apart."""

    def __init__(self, rng: Random, real_spines: list[np.ndarray], covers: list[np.ndarray]) -> None:
        self._rng, self._real_spines, self.covers = rng, real_spines, covers
        self._tone = rng.choices((None, "dark", "light"), (7, 2, 1.5))[0]
        self._slenderness = stock.log_uniform(rng, 6, 22)
        self._variety = rng.choice((0.02, 0.06, 0.1, 0.16))
        self._series = rng.choice((0.03, 0.15, 0.5))
        self._labels = rng.random() if rng.random() < 0.25 else None
        self._gloss, self._roundness = rng.random() ** 2, rng.random()
        self._run: list[Volume] = []
        self._pages = jackets.page_edges(rng)

    def next(self) -> Volume:
        if not self._run:
            self._run = self._print_run()
        return self._run.pop()

    def _print_run(self) -> list[Volume]:
        rng = self._rng
        count = rng.randint(2, 9) if rng.random() < self._series else 1
        height = min(max(rng.gauss(0.97, self._variety), 0.6), 1.22)
        slenderness, design = self._slenderness * math.exp(rng.gauss(0, 0.42)), rng.random()
        if rng.random() < 0.05:  # a dictionary, or a doorstop of a paperback
            slenderness = rng.uniform(3, 6)
        tone, unevenness = self._tone if rng.random() < 0.7 else None, rng.choice((0, 0.15, 0.3))
        real = self._real_spine() if self._real_spines and rng.random() < _REAL_SHARE else None
        run = []
        for _ in range(count):
            own = min(max(slenderness * math.exp(rng.gauss(0, unevenness)), 2.8), 50)
            face = jackets.spine(Random(design), rng, own, tone) if real is None else real.copy()
            if self._labels is not None and rng.random() < 0.9:
                jackets.label(Random(self._labels), rng, face)
            run.append(Volume(self._curved(face), height, height * len(face) / face.shape[1], 0.66 * height))
        return run

    def _real_spine(self) -> np.ndarray:
        face = self._rng.choice(self._real_spines)[..., self._rng.sample(range(3), 3)]
        width = jackets.SPINE_LENGTH_PX * len(face) / face.shape[1] * self._rng.uniform(0.7, 1.2)
        return stock.resized(face, jackets.SPINE_LENGTH_PX, width)

    def _curved(self, face: np.ndarray) -> np.ndarray:
        """Shaded towards its hinges, with the streak of light that a glossy spine throws back."""
        rng, (width, length) = self._rng, face.shape[:2]
        across = np.linspace(-1, 1, width, dtype=np.float32)[:, None]
        falloff = self._roundness * rng.uniform(0.1, 0.7) * np.abs(across) ** rng.choice((2, 4, 8, 16))
        face = stock.shaded(face, (1 - falloff + rng.gauss(0, 0.07) * across) * rng.uniform(0.88, 1.05))
        if rng.random() < self._gloss:
            place = rng.choice((rng.uniform(-1, 1), -0.85, 0.85))
            streak = np.exp(-(((across - place) / stock.log_uniform(rng, 0.05, 0.6)) ** 2))
            patches = np.clip(stock.clouds(rng, length, 1, (rng.randint(2, 9), 1)) * 0.5 + 0.5, 0, 1)
            shine = streak * patches * stock.log_uniform(rng, 20, 190)
            stock.paste(face, (245, 248, 255), 0, 0, shine.astype(np.uint8))
        return face

    def solid(self, volume: Volume, head: np.ndarray, angle: float, kind: int | None = SPINE) -> list[Panel]:
        """`head` is the corner where the spine's picture starts, and `angle` turns it from lying to standing."""
        rng = self._rng
        along = np.array([math.cos(angle), math.sin(angle), rng.gauss(0, 0.012)]) * volume.height
        across = np.array([-math.sin(angle), math.cos(angle), rng.gauss(0, 0.04)]) * volume.thickness
        paint = volume.spine[len(volume.spine) // 2, rng.randrange(volume.spine.shape[1])].tolist()
        side = rng.choice(self.covers).transpose(1, 0, 2) if rng.random() < 0.6 else stock.plain(2, 2, tuple(paint))
        rim = rng.choice((1, 1, 4))
        pages = cv2.copyMakeBorder(self._pages, rim, rim, 1, 0, cv2.BORDER_CONSTANT, value=paint)
        deep = _DEEPER * volume.depth
        return [
            Panel(head, along, across, volume.spine, kind=kind),
            Panel(head, deep, along, side.transpose(1, 0, 2), rng.uniform(0.5, 1), two_sided=False),
            Panel(head + across, along, deep, side, rng.uniform(0.45, 0.9), two_sided=False),
            Panel(head + across, deep, -across, pages, rng.uniform(0.6, 1), two_sided=False),
            Panel(head + along, deep, across, pages, rng.uniform(0.6, 1), two_sided=False),
        ]

    def face_out(self, corner: np.ndarray, across: np.ndarray, down: np.ndarray, kind: int) -> list[Panel]:
        """A cover, and the edges of the book behind it."""
        rng = self._rng
        deep = np.cross(across, down)
        deep *= stock.log_uniform(rng, 0.03, 0.2) * np.linalg.norm(down) / np.linalg.norm(deep)
        pages = self._pages.transpose(1, 0, 2) if rng.random() < 0.7 else stock.plain(2, 2, stock.colour(rng, "dark"))
        face = rng.choice(self.covers).copy()
        for _ in range(rng.choice((0, 0, 1, 2))):  # a lamp in its gloss
            stock.glare(rng, face)
        if rng.random() < 0.15:  # a case, or the boards around a jacket
            face = cv2.copyMakeBorder(
                face, *[rng.randint(4, 12)] * 4, cv2.BORDER_CONSTANT, value=stock.colour(rng, "dark")
            )
        return [
            Panel(corner, across, down, face, kind=kind),
            Panel(corner + deep, down, -deep, self.next().spine, 0.8),
            Panel(corner + across, deep, down, pages, 0.8),
            Panel(corner, deep, across, pages, 0.9),
            Panel(corner + down, deep, across, pages, 0.7),
        ]


def cut_spines(shelves: list[Labelled]) -> list[np.ndarray]:
    """The labelled spines that are large enough, straightened and lying down."""
    spines = []
    for shelf in shelves:
        for quad in shelf.quads:
            length, width = (round(side) for side in side_lengths(quad))
            if length > 140 and 3 * width < length < 30 * width:
                spine_from_photo = cv2.getPerspectiveTransform(quad, rectangle(length, width) - 0.5)
                spines.append(cv2.warpPerspective(shelf.pixels, spine_from_photo, (length, width))[1:-1, 1:-1])
    return spines
