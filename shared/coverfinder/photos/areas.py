"""How much convex quadrilaterals cover, and how much of it they share."""

import cv2
import numpy as np
from numpy.typing import ArrayLike


def area(quad: ArrayLike) -> float:
    return cv2.contourArea(np.asarray(quad, np.float32))


def shared_area(a: ArrayLike, b: ArrayLike) -> float:
    # OpenCV loses most of the area between edges that all but coincide, so let those coincide exactly.
    return cv2.intersectConvexConvex(*(np.round(np.asarray(quad, np.float32) * 16) / 16 for quad in (a, b)))[0]


def overlap(a: ArrayLike, b: ArrayLike) -> float:
    """Intersection over union."""
    both = shared_area(a, b)
    return both / max(area(a) + area(b) - both, 1e-9)


def share_inside(inner: ArrayLike, outer: ArrayLike) -> float:
    """How much of `inner` lies in `outer`, from 0 to 1."""
    return shared_area(inner, outer) / max(area(inner), 1e-9)
