"""Opening the index's `.npy` files."""

from pathlib import Path

import numpy as np

_MAPPED_FROM_BYTES = 128 * 1024


def open_array(path: Path) -> np.ndarray:
    """A large one is mapped, so that processes share its pages. Small ones are many, and each map holds a file open."""
    return np.asarray(np.load(path, mmap_mode="r" if path.stat().st_size >= _MAPPED_FROM_BYTES else None))
