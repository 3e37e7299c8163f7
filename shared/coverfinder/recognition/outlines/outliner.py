"""From a photo to the outline of each book in it, at a scale that suits the books."""

import math
from itertools import pairwise

import cv2
import numpy as np
import onnxruntime
from scipy.special import expit

from coverfinder.base.threads import cores
from coverfinder.photos.areas import area
from coverfinder.photos.geometry import side_lengths
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.outlines.choosing import Outline, choose
from coverfinder.recognition.outlines.covers import find_covers
from coverfinder.recognition.outlines.maps import NETWORK_FILE, Maps
from coverfinder.recognition.outlines.spines import find_spines

_STEP_PX = 32
_TILE_PX, _CONTEXT_PX = 1024, 96
# A picture's size is the side of a square of its area.
_CLOSE_UP_PX = 208  # a cover is several spines wide, so it is looked for at every size, from this one up
_GLANCES_PX = (416, 900)  # the second is for a whole wall, whose books the first misses or runs together
_SIZES_PX = (224, 1400)
_MAX_SIDE_PX = 4096  # of a panorama
_BEST_WIDTHS_PX = {"spine": 22, "cover": 130}
_CONVINCING = {"spine": 0.95, "cover": 0.8}
_CLOSE_UP_SHARE = 0.15  # of the photo
_THIN_SHARE = 0.35  # the scale suits the thinner books, since a thick one is still found when it is too large


class Outliner:
    """Make one a process."""

    def __init__(self, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or cores()
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # reading needs the memory next
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(NETWORK_FILE, options, providers=["CPUExecutionProvider"])

    def find(self, pyramid: Pyramid) -> list[Outline]:
        """In pixels of the full-size photo, surest first."""
        covers = [outline for outline in self._candidates(pyramid, _CLOSE_UP_PX) if outline.kind == "cover"]
        attempts: list[list[Outline]] = []
        for glance in _GLANCES_PX:
            attempts.append(self._from_a_glance(pyramid, glance, covers))
            if _is_convincing(attempts[-1], pyramid.size):
                break
        return max(attempts, key=lambda outlines: sum(map(_conviction, outlines)))

    def _from_a_glance(self, pyramid: Pyramid, glance_px: float, covers: list[Outline]) -> list[Outline]:
        """The books that a glance shows give the scale for a proper look."""
        glanced = self._candidates(pyramid, glance_px)
        if not (outlines := choose(covers + glanced, [], pyramid.size)):
            return []
        best_px = float(np.clip(np.sqrt(pyramid.size.prod()) * _best_scale(outlines), *_SIZES_PX))
        if 0.85 < best_px / glance_px < 1.15:
            return outlines
        covers = covers + [outline for outline in glanced if outline.kind == "cover"]
        return choose(covers + self._candidates(pyramid, best_px), glanced, pyramid.size)

    def _candidates(self, pyramid: Pyramid, size_px: float) -> list[Outline]:
        scale = size_px / np.sqrt(pyramid.size.prod())
        size = np.clip(np.rint(pyramid.size * scale / _STEP_PX).astype(int) * _STEP_PX, _STEP_PX, _MAX_SIDE_PX)
        maps = self._maps(cv2.resize(pyramid.at(1.15 * scale)[0], tuple(size)))
        back = (pyramid.size / size).astype(np.float32)
        found = [Outline(quad * back, "spine", score) for quad, score in find_spines(maps)]
        return found + [Outline(quad * back, "cover", score) for quad, score in find_covers(maps)]

    def _maps(self, pixels: np.ndarray) -> Maps:
        """Worked out in overlapping tiles, since the network's memory goes by the area."""
        tiles = [
            [self._tile(pixels, rows, columns) for columns in _spans(pixels.shape[1])]
            for rows in _spans(pixels.shape[0])
        ]
        spines, covers, shapes = (np.block([[tile[n] for tile in row] for row in tiles]) for n in range(3))
        return Maps(expit(spines[0]), expit(covers[0]), shapes)

    def _tile(self, pixels: np.ndarray, rows: tuple[int, int], columns: tuple[int, int]) -> list[np.ndarray]:
        top, left = max(rows[0] - _CONTEXT_PX, 0), max(columns[0] - _CONTEXT_PX, 0)
        seen = pixels[top : rows[1] + _CONTEXT_PX, left : columns[1] + _CONTEXT_PX]
        parts = []
        for (whole,) in self._session.run(None, {"pixels": cv2.dnn.blobFromImage(seen)}):
            stride = len(seen) // whole.shape[1]
            (y0, y1), (x0, x1) = np.subtract((rows, columns), [[top], [left]]) // stride
            parts.append(whole[:, y0:y1, x0:x1])
        return parts


def _spans(length_px: int) -> list[tuple[int, int]]:
    cuts = np.linspace(0, length_px // _STEP_PX, math.ceil(length_px / _TILE_PX) + 1).round().astype(int) * _STEP_PX
    return list(pairwise(cuts.tolist()))


def _best_scale(outlines: list[Outline]) -> float:
    """Each outline has a say by its length, so that stray marks on a cover do not outvote it."""
    outlines = [outline for outline in outlines if not outline.needs_lettering] or outlines
    widths, lengths = np.sort([side_lengths(outline.quad) for outline in outlines]).T
    scales = [_BEST_WIDTHS_PX[outline.kind] for outline in outlines] / widths
    return float(np.quantile(scales, 1 - _THIN_SHARE, weights=lengths, method="inverted_cdf"))


def _conviction(outline: Outline) -> float:
    return area(outline.quad) * min(outline.score / _CONVINCING[outline.kind], 1) ** 8


def _is_convincing(outlines: list[Outline], size: np.ndarray) -> bool:
    """Mostly sure outlines, or one large cover."""
    is_sure = sum(map(_conviction, outlines)) > 0.6 * sum(area(outline.quad) for outline in outlines)
    return is_sure or any(one.kind == "cover" and area(one.quad) > _CLOSE_UP_SHARE * size.prod() for one in outlines)
