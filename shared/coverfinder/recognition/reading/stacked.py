"""Upright letters, one under another, laid side by side so that they read as a line."""

from itertools import pairwise

import cv2
import numpy as np

_LEAST_LETTERS = 3


def inked_spans(line: np.ndarray) -> np.ndarray:
    """(n, 2): where along an RGB line each run of ink starts and ends, specks left out."""
    height = line.shape[0]
    inner = line[height // 8 + 2 : -height // 8 - 2]
    unlike = np.abs(inner - np.median(inner, axis=(0, 1))).max(axis=(0, 2)).astype(np.uint8)
    inked = cv2.threshold(unlike, 0, 1, cv2.THRESH_OTSU)[1].ravel().astype(bool)
    spans = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] > 0.15 * height]


def side_by_side(line: np.ndarray) -> np.ndarray | None:
    """`line` is the RGB crop of a column, turned so that its top is on the left. None if it has no such letters."""
    height = line.shape[0]
    inner = line[height // 8 : -height // 8]
    starts, ends = inked_spans(line).T
    if len(starts) < _LEAST_LETTERS:
        return None
    usual = np.median(ends - starts)
    if not 0.3 * height < usual < 1.3 * height or np.mean(np.abs(ends - starts - usual) < 0.2 * usual) < 0.7:
        return None  # upright capitals are all of one height, whereas turned ones differ in width
    margin = round(0.2 * usual)
    limits = [0, *((ends[:-1] + starts[1:]) // 2), line.shape[1]]
    cells = []
    for start, end, (first, last) in zip(starts, ends, pairwise(limits), strict=True):
        cell = np.rot90(inner[:, max(start - margin, first) : min(end + margin, last)], -1)
        above, below = margin - min(start - first, margin), margin - min(last - end, margin)
        cell = cv2.copyMakeBorder(np.ascontiguousarray(cell), above, below, 0, 0, cv2.BORDER_REPLICATE)
        cells.append(cv2.resize(cell, (round(0.7 * height), height)))
    return np.concatenate(cells, axis=1)
