"""Pictures at the working size of the scene encoders."""

import cv2
import numpy as np

from coverfinder.photos.photo import Photo

WORKING_SIDE_PX = 256  # pictures are scaled to the area of this square
_MAX_ASPECT = 4.0  # a longer panorama is squeezed, so that its short side still holds a descriptor


def working_pixels(photo: Photo, colour: bool = False) -> np.ndarray:
    """(h, w) grey or (h, w, 3) RGB uint8, with the photo's shape and a fixed area."""
    pixels = photo.colour(2 * WORKING_SIDE_PX) if colour else photo.grey(2 * WORKING_SIDE_PX)
    return resized(pixels, size_with_area(pixels, WORKING_SIDE_PX))


def size_with_area(pixels: np.ndarray, side: float) -> tuple[int, int]:
    """Width and height in the picture's proportions, with the area of a square of `side`."""
    stretch = np.sqrt(np.clip(pixels.shape[1] / pixels.shape[0], 1 / _MAX_ASPECT, _MAX_ASPECT))
    return round(side * stretch), round(side / stretch)


def resized(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    shrinking = size[0] * size[1] < 0.5 * pixels.shape[0] * pixels.shape[1]  # cubic is sharper, but aliases below this
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def as_grey(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def as_colour(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
