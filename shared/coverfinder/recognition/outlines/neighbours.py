"""Which books stand, or lie, side by side."""

from collections.abc import Sequence

import numpy as np

from coverfinder.recognition.outlines.edges import Strip

_NEIGHBOURS = 6


class Rows:
    def __init__(self, strips: list[Strip]) -> None:
        self.strips = strips
        self._centres = np.array([strip.centre for strip in strips]).reshape(-1, 2)
        self._axes = np.array([strip.axis for strip in strips]).reshape(-1, 2)
        self._lengths = np.array([strip.length for strip in strips])

    def beside(self, strip: Strip) -> list[Strip]:
        """The nearest others that are parallel to it and abreast of it, nearest first."""
        offsets = self._centres - strip.centre
        lengths = np.maximum(self._lengths, strip.length)
        sideways = np.abs(offsets @ strip.across)
        parallel, abreast = np.abs(self._axes @ strip.axis) > 0.95, np.abs(offsets @ strip.axis) < 0.5 * lengths
        near = np.flatnonzero(parallel & abreast & (sideways < 0.6 * lengths))
        return [self.strips[i] for i in near[np.argsort(sideways[near])] if self.strips[i] is not strip][:_NEIGHBOURS]


def extents(strip: Strip, others: Sequence[Strip]) -> np.ndarray:
    """(n, 2): where the others start and end, as places along this strip."""
    centres = np.array([(other.centre - strip.middle) @ strip.axis for other in others])
    return centres[:, None] + np.outer([other.length for other in others], [-0.5, 0.5])


def gaps(strip: Strip, row: Sequence[Strip]) -> list[float]:
    """The space up to the next book, against `across` and along it; infinite where there is none."""
    nearest = [np.inf, np.inf]
    for other in row:
        abreast = other.middle + other.axis * ((strip.centre - other.middle) @ other.axis)
        offset = float((abreast - strip.centre) @ strip.across)
        nearest[offset > 0] = min(nearest[offset > 0], abs(offset) - (strip.width + other.width) / 2)
    return nearest
