"""From the network's maps to a quad for each face-out cover."""

import cv2
import numpy as np

from coverfinder.recognition.outlines.maps import COVER_RIM, COVER_STRIDE, Maps

_THRESHOLDS = (0.4, 0.7)  # the first joins the parts of one cover, and the second parts covers that touch
_FINE_STRIDE = 2
_MIN_SIDE_PX = 24
_MAX_ELONGATION = 2.2
_MAX_STRAY = 0.12  # in diagonals
_USUAL_SPILL = 0.2  # the mean probability on the rim of a whole cover


def find_covers(maps: Maps) -> list[tuple[np.ndarray, float]]:
    """Each likely cover's quad, clockwise from its corner nearest the top left, and its score. They may overlap."""
    cores = cv2.resize(maps.covers, None, fx=COVER_STRIDE / _FINE_STRIDE, fy=COVER_STRIDE / _FINE_STRIDE)
    covers = []
    for threshold in _THRESHOLDS:
        for contour in cv2.findContours((cores > threshold).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
            0
        ]:
            box = cv2.minAreaRect(contour)
            if min(box[1]) * _FINE_STRIDE < _MIN_SIDE_PX or max(box[1]) > _MAX_ELONGATION * min(box[1]):
                continue
            core = _corners(cv2.convexHull(contour), cv2.boxPoints(box))
            rim = (2 * core - np.roll(core, 1, axis=0) - np.roll(core, -1, axis=0)) * COVER_RIM / (1 - 2 * COVER_RIM)
            inside, around = (_sum_and_area(cores, quad) for quad in (core, core + rim))
            spilt = (around[0] - inside[0]) / max(around[1] - inside[1], 1)  # much, if this is only part of a core
            covers.append(((core + rim + 0.5) * _FINE_STRIDE, inside[0] / inside[1] - max(spilt - _USUAL_SPILL, 0)))
    return covers


def _sum_and_area(cores: np.ndarray, quad: np.ndarray) -> tuple[float, int]:
    x, y, width, height = cv2.boundingRect(quad.clip(0, np.array(cores.shape[::-1], np.float32) - 1))
    part = cores[y : y + height, x : x + width]
    mask = cv2.fillConvexPoly(np.zeros(part.shape, np.uint8), np.rint(quad - (x, y)).astype(np.int32), 1).view(bool)
    return float(part[mask].sum()), max(int(mask.sum()), 1)


def _corners(hull: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The hull's own four sides, which follow perspective, unless they stray far from the box around it."""
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2) if len(hull) >= 4 else box
    if np.linalg.norm(quad[:, None] - box, axis=2).min(axis=0).max() > _MAX_STRAY * np.linalg.norm(box[0] - box[2]):
        quad = box
    quad = quad if cv2.contourArea(quad, oriented=True) > 0 else quad[::-1]
    return np.roll(quad, -int(quad.sum(axis=1).argmin()), axis=0)
