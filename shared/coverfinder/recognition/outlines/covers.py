"""From the network's maps to a quad for each face-out cover."""

import cv2
import numpy as np

from coverfinder.photos.geometry import project, rectangle
from coverfinder.recognition.outlines.maps import COVER_RIM, COVER_STRIDE, Maps

_THRESHOLD = 0.45
_FINE_STRIDE = 2
_MIN_SIDE_PX = 24
_MAX_ELONGATION = 2.2


def find_covers(maps: Maps) -> list[tuple[np.ndarray, float]]:
    """Each likely cover's quad, clockwise from its corner nearest the top left, and its score."""
    cores = cv2.resize(maps.covers, None, fx=COVER_STRIDE / _FINE_STRIDE, fy=COVER_STRIDE / _FINE_STRIDE)
    unit = rectangle(1, 1)
    covers = []
    for contour in cv2.findContours((cores > _THRESHOLD).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        box = cv2.minAreaRect(contour)
        if min(box[1]) * _FINE_STRIDE < _MIN_SIDE_PX or max(box[1]) > _MAX_ELONGATION * min(box[1]):
            continue
        core = _corners(cv2.convexHull(contour), cv2.boxPoints(box))
        score = cv2.mean(cores, cv2.fillConvexPoly(np.zeros(cores.shape, np.uint8), np.int32(core), 1))[0]
        picture_from_core = cv2.getPerspectiveTransform(unit, (core + 0.5) * _FINE_STRIDE)
        covers.append((project(picture_from_core, (unit - COVER_RIM) / (1 - 2 * COVER_RIM)), score))
    return covers


def _corners(hull: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The hull's own four sides, which follow perspective, unless they stray far from the box around it."""
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2) if len(hull) >= 4 else box
    if np.linalg.norm(quad[:, None] - box, axis=2).min(axis=0).max() > 0.2 * np.linalg.norm(box[0] - box[2]):
        quad = box
    quad = quad if cv2.contourArea(quad, oriented=True) > 0 else quad[::-1]
    return np.roll(quad, -int(quad.sum(axis=1).argmin()), axis=0)
