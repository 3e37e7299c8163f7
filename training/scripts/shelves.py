"""A plain shelf of lettered spines, for judging whole photos in scripts of which there are no real ones."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np
from PIL import Image

from coverfinder.photos.encoding import as_jpeg

_HEIGHT_PX, _MARGIN_PX = 900, 60


def shelf_photo(books: Sequence[tuple[np.ndarray, np.ndarray]], random: Random) -> bytes:
    """A JPEG. Each book is the ink of its title and that of its author, as level lines. They are lettered downwards."""
    spines = [_spine(title, author, random) for title, author in books]
    pixels = np.full(
        (_HEIGHT_PX, sum(spine.shape[1] + 2 for spine in spines) + 2 * _MARGIN_PX, 3), (38, 28, 22), np.uint8
    )
    pixels[-_MARGIN_PX:] = (150, 110, 70)
    left = _MARGIN_PX
    for spine in spines:
        pixels[-_MARGIN_PX - len(spine) : -_MARGIN_PX, left : left + spine.shape[1]] = spine
        left += spine.shape[1] + 2
    grain = np.random.default_rng(random.getrandbits(32)).normal(0, 4, (*pixels.shape[:2], 1))
    seen = np.clip(cv2.GaussianBlur(pixels, (0, 0), 0.9) + grain, 0, 255).astype(np.uint8)
    return as_jpeg(Image.fromarray(seen))


def _spine(title: np.ndarray, author: np.ndarray, random: Random) -> np.ndarray:
    width, length = random.randint(62, 95), random.randint(680, 800)
    is_dark = random.random() < 0.5
    cloth = np.array([random.randint(30, 130) if is_dark else random.randint(160, 245) for _ in range(3)])
    cover = np.zeros((width, length))
    for ink, middle, room, size in ((title, 0.36, 0.58, 0.5), (author, 0.84, 0.24, 0.28)):
        x, y, across, down = cv2.boundingRect(ink)
        scale = min(room * length / across, size * width / down)
        fitted = cv2.resize(ink[y : y + down, x : x + across], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        top, left = (width - len(fitted)) // 2, round(middle * length - fitted.shape[1] / 2)
        cover[top : top + len(fitted), left : left + fitted.shape[1]] = fitted / 255
    shading = 1 - 0.3 * np.linspace(-1, 1, width)[:, None, None] ** 4
    return np.rot90((cloth + cover[..., None] * ((240 if is_dark else 25) - cloth)) * shading, -1).astype(np.uint8)
