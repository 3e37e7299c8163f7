"""What the reader is given on a Latin shelf besides clean lines. Untaught, the chooser takes it for other scripts."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from training.scripts.printing import ornament

Words = Callable[[], np.ndarray]  # the ink of a new Latin line


def cluttered(words: Words, random: Random) -> np.ndarray:
    kinds = (_with_logo, _with_logo, _turned_block, _two_lines, _illegible, _illegible, _pattern, _cut)
    return np.ascontiguousarray(random.choice(kinds)(lambda: _trimmed(words()), random))


def _trimmed(ink: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width]


def _as_high(ink: np.ndarray, height: int) -> np.ndarray:
    return cv2.resize(ink, (round(ink.shape[1] * height / len(ink)) + 2, height), interpolation=cv2.INTER_AREA)


def _block(words: Words, lines: int, width: int) -> np.ndarray:
    return np.vstack([np.pad(words(), ((3, 3), (0, width)))[:, :width] for _ in range(lines)])


def _with_logo(words: Words, random: Random) -> np.ndarray:
    line = words()
    if random.random() < 0.5:
        logo = np.rot90(_block(words, random.randint(1, 4), random.randint(40, 120)), random.choice((1, 3)))
    else:
        logo = _trimmed(ornament(random))[:, :50]
    parts = [line, np.zeros((len(line), random.randint(3, 20)), np.uint8), _as_high(logo, len(line))]
    return np.hstack(parts[:: random.choice((1, -1))])


def _turned_block(words: Words, random: Random) -> np.ndarray:
    """Lines that run across the spine, taken for one that runs along it."""
    return _as_high(np.rot90(_block(words, random.randint(3, 9), random.randint(40, 130)), random.choice((1, 3))), 36)


def _two_lines(words: Words, random: Random) -> np.ndarray:
    return _as_high(_block(words, random.randint(2, 3), random.randint(120, 320)), 36)


def _illegible(words: Words, random: Random) -> np.ndarray:
    line = words()
    return _as_high(_as_high(line, random.randint(3, 7)), len(line))


def _pattern(words: Words, random: Random) -> np.ndarray:
    """A spiral binding or a border."""
    motif = _trimmed(ornament(random) if random.random() < 0.6 else words())[:, : random.randint(6, 22)]
    return np.tile(np.pad(motif, ((0, 0), (0, random.randint(0, 8)))), (1, random.randint(8, 18)))


def _cut(words: Words, random: Random) -> np.ndarray:
    """The edge of the spine hides part of each letter."""
    line = words()
    return line[:: random.choice((1, -1))][: round(len(line) * random.uniform(0.4, 0.75)) + 1][::-1]
