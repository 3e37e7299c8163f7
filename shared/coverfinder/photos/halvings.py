"""A picture at a half, a quarter and so on of its size, from which any scale can be had without aliasing."""

import threading

import cv2
import numpy as np


class Halvings:
    """Each is made when it is first asked for. None is made from one with a side under `min_side_px`."""

    def __init__(self, pixels: np.ndarray, min_side_px: int = 4) -> None:
        self._levels, self._min_side_px = [pixels], min_side_px
        self._growing = threading.Lock()

    def within(self, reduction: float) -> tuple[np.ndarray, float]:
        """The smallest that is reduced no more than this, and its scale."""
        level = int(np.log2(max(reduction, 1)))
        with self._growing:
            while len(self._levels) <= level and min(self._levels[-1].shape[:2]) >= self._min_side_px:
                last = self._levels[-1]
                even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
                self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        level = min(level, len(self._levels) - 1)
        return self._levels[level], 0.5**level
