"""Turn a rough placement into an exact one, by rectifying the photo and pulling its tiles onto the picture's."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from coverfinder.photos import geometry
from coverfinder.photos.distortions import convolve
from coverfinder.recognition.covers.resampling import Resampler
from coverfinder.recognition.covers.tiles import TILE_PX, Detail, Tiles, match_tiles, tile_grid
from coverfinder.retrieval.compiled import compiled

_ENOUGH_TILES = 400  # with more, every other one pins the corners as well


@dataclass(frozen=True, eq=False)
class Overlay:
    """A stored picture and the part of the photo where it is thought to lie, at one size."""

    photo_from_crop: np.ndarray
    expected: Detail
    seen: Detail
    tiles: Tiles
    in_view: np.ndarray  # (rows, columns) bool: the tiles that the photo's edge does not cut off


class Registration:
    """One picture against one photo, at a working size of about `area_px`."""

    def __init__(self, photo: Resampler, picture: Resampler, area_px: float, noise_floor: float) -> None:
        height, width = picture.height, picture.width
        scale = np.sqrt(area_px / (width * height))
        self.size = (max(TILE_PX, round(width * scale)), max(TILE_PX, round(height * scale)))
        self.sharp = picture.resized(self.size).astype(np.float32)
        self._photo, self._noise_floor = photo, noise_floor
        self._expected = Detail.of(self.sharp, noise_floor)

    def expect_blur(self, kernel: np.ndarray) -> None:
        self._expected = Detail.of(convolve(self.sharp, kernel), self._noise_floor)

    def crop(self, quad: np.ndarray) -> np.ndarray:
        return self._photo.resample(self._photo_from_crop(quad), self.size)

    def overlay(self, quad: np.ndarray, radius_px: int, chosen: np.ndarray | None = None) -> Overlay:
        photo_from_crop = self._photo_from_crop(quad)
        seen = Detail.of(self._photo.resample(photo_from_crop, self.size), self._noise_floor)
        tiles = match_tiles(self._expected, seen, radius_px, chosen)
        x, y = geometry.project(photo_from_crop, tiles.centres.reshape(-1, 2)).T
        in_view = (x >= 0) & (x < self._photo.width) & (y >= 0) & (y < self._photo.height)
        return Overlay(photo_from_crop, self._expected, seen, tiles, in_view.reshape(tiles.correlations.shape))

    def refine(
        self, quad: np.ndarray, radius_px: int, max_rounds: int, hopeless: Callable[[Overlay], bool] | None = None
    ) -> tuple[np.ndarray, Overlay]:
        """A better quad, and the last overlay, which was made just before the last correction."""
        corners = geometry.rectangle(*self.size)
        grid = tile_grid(self._expected)
        chosen = np.indices(grid).sum(axis=0) % 2 == 0 if np.prod(grid) > _ENOUGH_TILES else None
        for _ in range(max_rounds):
            overlay = self.overlay(quad, radius_px, chosen)
            if hopeless and hopeless(overlay):
                break
            moved = geometry.project(_correction(overlay, max(self.size), radius_px), corners)
            better = geometry.project(overlay.photo_from_crop, moved)
            if not is_plausible(better, self.size):
                break
            quad = better
            if np.abs(moved - corners).max() < 0.4 * radius_px:
                break
        return quad, overlay

    def _photo_from_crop(self, quad: np.ndarray) -> np.ndarray:
        return cv2.getPerspectiveTransform(geometry.rectangle(*self.size), quad)


def is_plausible(quad: np.ndarray, size: tuple[int, int]) -> bool:
    """Whether a flat thing of this (width, height) could look so to a camera: not mirrored, folded or squashed."""
    lengths, turns = geometry.edges_and_turns(quad)
    stretches = lengths / (*size, *size)
    convex = (turns > 0.4 * lengths * lengths[[1, 2, 3, 0]]).all()
    return bool(convex and lengths.min() > 6 and stretches.max() < 3.5 * stretches.min())


def _correction(overlay: Overlay, side_px: int, radius_px: int) -> np.ndarray:
    """The homography that best explains the tiles' shifts. An edge counts only across itself."""
    tiles = overlay.tiles
    trusted = overlay.in_view & (tiles.correlations > 0.5)
    trust = (tiles.correlations[trusted] - 0.5) ** 2
    points, shifts, structure = tiles.centres[trusted] / side_px, tiles.shifts[trusted], tiles.structure[trusted]
    step = np.zeros(8)
    for slack_px in (radius_px, radius_px / 2.5, 0.5):
        normal, target = _normal_equations(points, shifts, structure, trust, step, float(slack_px))
        step = np.linalg.solve(normal + np.eye(8) * (1e-5 * normal[2, 2] + 1e-6), target)
    unit = np.eye(3) + np.append(step / side_px, 0).reshape(3, 3)
    return geometry.scaling(side_px) @ unit @ geometry.scaling(1 / side_px)


@compiled
def _normal_equations(
    points: np.ndarray, shifts: np.ndarray, structure: np.ndarray, trust: np.ndarray, step: np.ndarray, slack_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """One round of reweighted least squares on a homography's eight numbers, about the identity."""
    normal, target = np.zeros((8, 8)), np.zeros(8)
    across, down = np.zeros(8), np.zeros(8)
    for tile in range(len(points)):
        x, y = points[tile, 0], points[tile, 1]
        across[0], across[1], across[2], across[6], across[7] = x, y, 1, -x * x, -x * y
        down[3], down[4], down[5], down[6], down[7] = x, y, 1, -x * y, -y * y
        miss_x, miss_y = np.float64(shifts[tile, 0]), np.float64(shifts[tile, 1])
        for at in range(8):
            miss_x -= across[at] * step[at]
            miss_y -= down[at] * step[at]
        xx, xy, yy = structure[tile, 0], structure[tile, 1], structure[tile, 2]
        miss = (xx * miss_x**2 + 2 * xy * miss_x * miss_y + yy * miss_y**2) / (xx + yy + 1e-6)
        weight = trust[tile] / (1 + 2 * miss / slack_px**2) ** 2
        for at in range(8):
            by_x, by_y = weight * (xx * across[at] + xy * down[at]), weight * (xy * across[at] + yy * down[at])
            target[at] += by_x * shifts[tile, 0] + by_y * shifts[tile, 1]
            for other in range(8):
                normal[at, other] += by_x * across[other] + by_y * down[other]
    return normal, target
