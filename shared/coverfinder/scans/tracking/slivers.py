"""Books that a photo's frame cuts off. Another photo will show them better, so one is no new book by itself."""

from collections.abc import Sequence

import numpy as np

from coverfinder.photos.corners import Corners
from coverfinder.photos.geometry import side_lengths

_EDGE = 0.006  # of the photo's longer side: outlines stop a little short of the frame
_STUB = 0.5  # of the usual length


class Frame:
    """One photo, with the outlines of all its books."""

    def __init__(self, size: tuple[int, int], outlines: Sequence[Corners]) -> None:
        self._size = size
        sides = [sorted(side_lengths(corners)) for corners in outlines] or [[0.0, 0.0]]
        self.usual_width, self.usual_length = np.median(sides, axis=0)

    def cuts_off(self, corners: Corners) -> bool:
        """Along its length, or leaving only a stub. A book whose very top or foot is out of view is all there."""
        quad, margin = np.array(corners), _EDGE * max(self._size)
        width, length = side_lengths(quad)
        beyond = np.concatenate([quad < margin, quad > np.subtract(self._size, margin)], axis=1)  # (corner, edge)
        if max(width, length) < _STUB * self.usual_length:
            return bool(beyond.any())
        along_edge = (beyond & np.roll(beyond, -1, axis=0)).any(axis=1)
        long_sides = along_edge[1::2] if length > width else along_edge[::2]
        return bool(long_sides.any())

    def is_sliver(self, corners: Corners) -> bool:
        width, length = sorted(side_lengths(corners))
        return (width < self.usual_width or length < _STUB * self.usual_length) and self.cuts_off(corners)
