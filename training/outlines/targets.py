"""What the network should say about a crop. `coverfinder.recognition.outlines.maps` describes the maps."""

import math
from typing import NamedTuple

import cv2
import numba
import numpy as np

from coverfinder.photos.geometry import project, rectangle
from coverfinder.recognition.outlines.maps import (
    COVER_RIM,
    COVER_STRIDE,
    END_RIM,
    SHAPE_CHANNELS,
    USUAL_LENGTH_PX,
    USUAL_WIDTH_PX,
)
from training.outlines.labels import COVER, SPINE, Labelled

_THINNEST_PX = 3.0


class Targets(NamedTuple):
    """Each map is (channels, height, width), and is followed by how much each of its places counts."""

    spines: np.ndarray
    spine_weights: np.ndarray
    covers: np.ndarray
    cover_weights: np.ndarray
    shapes: np.ndarray
    shape_weights: np.ndarray


def targets_of(crop: Labelled) -> Targets:
    height, width = crop.pixels.shape[:2]
    spines, shapes = (np.zeros((n, height // k, width // k), np.float32) for n, k in ((1, 2), (SHAPE_CHANNELS, 4)))
    spine_weights, shape_weights = np.ones_like(spines), np.zeros_like(shapes[:1])
    covers, known = np.zeros((height // 2, width // 2), np.float32), np.ones_like(spines[0])
    inner = COVER_RIM + (1 - 2 * COVER_RIM) * rectangle(1, 1)
    for quad, kind in zip(crop.quads, crop.kinds, strict=True):
        if kind == SPINE:
            _mark_spine(quad.astype(np.float64), spines[0], spine_weights[0], shapes, shape_weights[0])
        elif kind == COVER:
            _fill(covers, project(cv2.getPerspectiveTransform(rectangle(1, 1), quad), inner), 1)
        else:
            _fill(known, quad, 0)
    spine_weights *= np.maximum(known, spines > 0)
    size = width // COVER_STRIDE, height // COVER_STRIDE
    covers, known = (cv2.resize(fine, size, interpolation=cv2.INTER_AREA)[None] for fine in (covers, known))
    return Targets(spines, spine_weights, covers, known * (1 if crop.has_covers else 0.2), shapes, shape_weights)


def _fill(half_size: np.ndarray, quad: np.ndarray, value: float) -> None:
    cv2.fillConvexPoly(half_size, np.int32((quad / 2 - 0.5) * 16), value, shift=4)


@numba.njit(cache=True, error_model="numpy")
def _inside(x: float, y: float, start: np.ndarray, end: np.ndarray, centre: np.ndarray) -> float:
    """The distance from a line, positive on the centre's side."""
    run, rise = end[0] - start[0], end[1] - start[1]
    hand = math.copysign(1, run * (centre[1] - start[1]) - rise * (centre[0] - start[0]))
    return hand * (run * (y - start[1]) - rise * (x - start[0])) / max(math.hypot(run, rise), 1e-6)


@numba.njit(cache=True, error_model="numpy")
def _mark_spine(
    quad: np.ndarray, cores: np.ndarray, weights: np.ndarray, shapes: np.ndarray, shape_weights: np.ndarray
) -> None:
    p0, p1, p2, p3 = quad[0], quad[1], quad[2], quad[3]
    centre, axis = (p0 + p1 + p2 + p3) / 4, (p1 + p2 - p0 - p3) / 2
    length = math.hypot(axis[0], axis[1])
    axis /= max(length, 1e-6)
    first, last = -length / 2, length / 2  # of the part that is in the crop
    for k in range(2):
        if abs(axis[k]) > 0.5:
            one, other = -centre[k] / axis[k], (2 * cores.shape[1 - k] - centre[k]) / axis[k]
            first, last = max(first, min(one, other)), min(last, max(one, other))
    seen = max(last - first, 4.0)
    hand = math.copysign(1, (p3[0] + p2[0] - p0[0] - p1[0]) * -axis[1] + (p3[1] + p2[1] - p0[1] - p1[1]) * axis[0])
    for stride in (2, 4):
        rows, columns = (2 * cores.shape[0]) // stride, (2 * cores.shape[1]) // stride
        for row in range(max(int(quad[:, 1].min() / stride), 0), min(int(quad[:, 1].max() / stride) + 1, rows)):
            for column in range(
                max(int(quad[:, 0].min() / stride), 0), min(int(quad[:, 0].max() / stride) + 1, columns)
            ):
                x, y = (column + 0.5) * stride, (row + 0.5) * stride
                near, far = _inside(x, y, p0, p1, centre), _inside(x, y, p3, p2, centre)
                to_end = min(_inside(x, y, p0, p3, centre), _inside(x, y, p1, p2, centre))
                if min(near, far, to_end) < 0:
                    continue
                width = max(near + far, 1.0)
                weight = min((USUAL_WIDTH_PX / width) ** 0.7, 2.5) * (width >= _THINNEST_PX)
                if stride == 2:
                    depth = min(min(near, far) - width / 4, to_end - END_RIM * width)
                    cores[row, column] = max(cores[row, column], min(depth / 2 + 0.5, 1.0))
                    weights[row, column] = 1.5 * weight
                    continue
                sideways = hand * (far - near) / width
                onwards = (first + last - 2 * ((x - centre[0]) * axis[0] + (y - centre[1]) * axis[1])) / seen
                shapes[:, row, column] = (
                    math.log(width / USUAL_WIDTH_PX),
                    math.log(seen / USUAL_LENGTH_PX),
                    axis[0] ** 2 - axis[1] ** 2,
                    2 * axis[0] * axis[1],
                    -axis[1] * sideways,
                    axis[0] * sideways,
                    axis[0] * onwards,
                    axis[1] * onwards,
                )
                shape_weights[row, column] = weight * min(2.5 * (1 - abs(sideways)), 1.0)
