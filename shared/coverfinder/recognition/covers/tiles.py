"""Compare two aligned pictures tile by tile, whatever the lighting."""

from dataclasses import dataclass

import cv2
import numpy as np

from coverfinder.retrieval.compiled import compiled
from coverfinder.retrieval.keypoints import summit

TILE_PX = 12
STRIDE_PX = 6


@dataclass(frozen=True, eq=False)
class Detail:
    """A picture's fine structure, apart from its lighting."""

    pattern: np.ndarray  # (h, w) float32, of about unit contrast wherever there is any
    contrast: np.ndarray  # (h, w) float32, grey levels
    brightness: np.ndarray  # (h, w) float32, grey levels
    smooth: np.ndarray  # (h, w) float32: the picture itself, less its noise

    @classmethod
    def of(cls, grey: np.ndarray, noise_floor: float) -> "Detail":
        """Detail of less than `noise_floor` grey levels is left faint, not stretched to unit contrast."""
        smooth = cv2.GaussianBlur(grey.astype(np.float32, copy=False), (5, 5), 0.8)
        brightness = cv2.blur(cv2.blur(smooth, (5, 5)), (5, 5))
        fine = smooth - brightness
        contrast = cv2.blur(cv2.blur(np.abs(fine), (7, 7)), (5, 5))
        return cls(fine / (contrast + noise_floor), contrast, brightness, smooth)


@dataclass(frozen=True, eq=False)
class Tiles:
    """Every array is (rows, columns), followed by the shape given."""

    centres: np.ndarray  # (2,) x and y in the reference
    correlations: np.ndarray  # at the best shift, from -1 to 1
    shifts: np.ndarray  # (2,) from the reference to the other picture
    structure: np.ndarray  # (3,) the reference's mean xx, xy and yy gradient products

    @property
    def cornerness(self) -> np.ndarray:
        """The structure tensor's lesser eigenvalue: 0 where a tile is blank, or holds only a straight edge."""
        xx, xy, yy = np.moveaxis(self.structure, -1, 0)
        return (xx + yy - np.hypot(xx - yy, 2 * xy)) / 2

    def sample(self, pixels: np.ndarray) -> np.ndarray:
        """A picture's values at the tiles' centres."""
        rows, columns = self.correlations.shape
        return pixels[TILE_PX // 2 :: STRIDE_PX, TILE_PX // 2 :: STRIDE_PX][:rows, :columns]


def tile_grid(picture: Detail) -> tuple[int, int]:
    """Rows and columns."""
    height, width = picture.pattern.shape
    return (height - TILE_PX) // STRIDE_PX + 1, (width - TILE_PX) // STRIDE_PX + 1


def match_tiles(reference: Detail, other: Detail, radius_px: int, chosen: np.ndarray | None = None) -> Tiles:
    """Look for each tile of the reference, or only the `chosen` ones, within `radius_px` of the same position."""
    chosen = np.ones(tile_grid(reference), bool) if chosen is None else chosen
    padded = cv2.copyMakeBorder(other.pattern, *[radius_px] * 4, cv2.BORDER_CONSTANT)
    energies = cv2.boxFilter(padded * padded, -1, (TILE_PX, TILE_PX), anchor=(0, 0), normalize=False)
    found = _search(reference.pattern, padded, energies, radius_px, chosen)
    return Tiles(found[..., :2], found[..., 2], found[..., 3:5], found[..., 5:])


@compiled
def _search(
    reference: np.ndarray, padded: np.ndarray, energies: np.ndarray, radius: int, chosen: np.ndarray
) -> np.ndarray:
    rows, columns = chosen.shape
    found = np.zeros((rows, columns, 8), np.float32)
    span, side = 2 * radius + 1, TILE_PX + 2 * radius
    # Tile and window are laid out with one row length, so that each shift costs a single long dot product.
    length = (TILE_PX * side + 31) // 32 * 32
    tile, window = np.zeros(length, np.float32), np.zeros(length + span * side, np.float32)
    scores = np.empty((span, span), np.float32)
    slack = np.float32(0.01 * TILE_PX**2)  # keeps blank tiles from correlating
    for row in range(rows):
        for column in range(columns):
            top, left, out = row * STRIDE_PX, column * STRIDE_PX, found[row, column]
            out[0], out[1] = left + (TILE_PX - 1) / 2, top + (TILE_PX - 1) / 2
            if not chosen[row, column]:
                continue
            energy = np.float32(0)
            for y in range(TILE_PX):
                for x in range(TILE_PX):
                    value = reference[np.uint32(top + y), np.uint32(left + x)]
                    tile[np.uint32(y * side + x)] = value
                    energy += value * value
            if energy < slack:
                continue
            for y in range(side):
                for x in range(side):
                    window[np.uint32(y * side + x)] = padded[np.uint32(top + y), np.uint32(left + x)]
            best_y = best_x = radius
            best = -1.0
            for down in range(span):
                for across in range(span):
                    product, start = np.float32(0), np.uint64(down * side + across)
                    for at in range(length):
                        product += tile[at] * window[start + np.uint64(at)]
                    score = product / np.sqrt((energy + slack) * (energies[top + down, left + across] + slack))
                    scores[down, across] = score
                    if score > best:
                        best, best_y, best_x = score, down, across
            out[2], out[3], out[4] = best, best_x - radius, best_y - radius
            if 0 < best_x < span - 1:
                out[3] += summit(scores[best_y, best_x - 1], best, scores[best_y, best_x + 1])
            if 0 < best_y < span - 1:
                out[4] += summit(scores[best_y - 1, best_x], best, scores[best_y + 1, best_x])
            _measure_structure(tile, side, out[5:])
    return found


@compiled
def _measure_structure(tile: np.ndarray, side: int, out: np.ndarray) -> None:
    xx = xy = yy = np.float32(0)
    for y in range(TILE_PX - 1):
        for x in range(TILE_PX - 1):
            at, below, one = np.uint64(y * side + x), np.uint64(y * side + side + x), np.uint64(1)
            falling, rising = tile[below + one] - tile[at], tile[at + one] - tile[below]
            dx, dy = falling + rising, falling - rising
            xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    count = 4 * (TILE_PX - 1) ** 2
    out[0], out[1], out[2] = xx / count, xy / count, yy / count
