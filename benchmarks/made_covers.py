"""Covers made to be confused with real ones, for growing a catalogue to any size."""

import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.labelled import add_covers
from coverfinder.base.settings import DataFolder

SIZE = (240, 360)
SERIES_VOLUMES = 400
_SYLLABLES = [first + second for first in "BCDFGHKLMNPRSTVW" for second in ("A", "E", "I", "O", "OU", "AR", "EN", "IL")]


class CoverMaker:
    """Cover n is always the same picture. The first few hundred are one series, which shares a frame."""

    def __init__(self, real_covers: Sequence[Path]) -> None:
        self._paths = real_covers
        self._real = lru_cache(None)(
            lambda number: cv2.resize(cv2.imread(str(real_covers[number]), 0), SIZE, interpolation=3)
        )

    def cover(self, number: int) -> np.ndarray:
        """Grey. Past the series, a third are real covers under another title and the rest are collages."""
        rng = np.random.default_rng(number)
        if number < SERIES_VOLUMES:
            return self._volume(number, rng)
        cover = self._any(rng).copy() if number % 3 == 0 else self._collage(rng)
        top = int(rng.uniform(0.05, 0.7) * SIZE[1])
        band = cover[top : top + 80]
        band[:] = np.median(band)
        _letter(band, rng, 235 if band[0, 0] < 128 else 20)
        return cover

    def save(self, numbers: range, folder: Path) -> list[Path]:
        folder.mkdir(exist_ok=True)
        paths = [folder / f"made{number}.jpg" for number in numbers]
        for number, path in zip(numbers, paths, strict=True):
            cv2.imwrite(str(path), self.cover(number))
        return paths

    def _any(self, rng: np.random.Generator) -> np.ndarray:
        return self._real(int(rng.integers(len(self._paths))))

    def _volume(self, number: int, rng: np.random.Generator) -> np.ndarray:
        cover = self._real(0).copy()
        panel = cover[110:250, 30:210]
        panel[:] = 225
        _letter(panel[:80], rng, 25)
        cv2.putText(panel, f"VOLUME {number + 1}", (14, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.75, 25, 2, cv2.LINE_AA)
        return cover

    def _collage(self, rng: np.random.Generator) -> np.ndarray:
        cover = np.empty(SIZE[::-1], np.uint8)
        x, y = (rng.uniform(0.3, 0.7, 2) * SIZE).astype(int)
        for piece in (cover[:y, :x], cover[:y, x:], cover[y:, :x], cover[y:, x:]):
            centre = rng.uniform(0.3, 0.7, 2) * SIZE
            warp = cv2.getRotationMatrix2D(centre, rng.normal(0, 8), rng.uniform(0.8, 1.4))
            warp[:, 2] += np.divide(piece.shape[::-1], 2) - centre
            source = self._any(rng)[:, :: rng.choice([-1, 1])]
            piece[:] = cv2.warpAffine(source, warp, piece.shape[::-1], borderMode=cv2.BORDER_REFLECT)
        return cover


def add_made(folder: DataFolder, maker: CoverMaker, numbers: range) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        add_covers(folder, maker.save(numbers, Path(scratch)))


def _letter(band: np.ndarray, rng: np.random.Generator, tone: int) -> None:
    font = int(rng.choice([cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX]))
    for baseline in (32, 68):
        word = "".join(rng.choice(_SYLLABLES, 3))
        width = cv2.getTextSize(word, font, 1, 2)[0][0]
        scale = min(1.15, 0.9 * band.shape[1] / width)
        cv2.putText(band, word, (int(band.shape[1] - scale * width) // 2, baseline), font, scale, tone, 2, cv2.LINE_AA)
