"""From a photo to the outline of each book in it, at a scale that suits the books."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
import onnxruntime
from scipy.special import expit

from coverfinder.base.threads import cores
from coverfinder.photos.areas import area, shared_area
from coverfinder.photos.geometry import side_lengths
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.outlines.covers import find_covers
from coverfinder.recognition.outlines.maps import NETWORK_FILE, Maps
from coverfinder.recognition.outlines.spines import find_spines

_STEP_PX = 32
_GLANCE_PX = 480  # sizes are the side of a square of the same area
_SIZES_PX = (256, 1400)
_BEST_WIDTHS_PX = {"spine": 20, "cover": 130}
_MIN_SCORE = 0.65


@dataclass(frozen=True, eq=False)
class Outline:
    quad: np.ndarray  # (4, 2) float32, clockwise; a spine's first side is its top, or its left end if it is lying
    kind: Literal["spine", "cover"]
    score: float  # from 0 to 1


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
        side = float(np.sqrt(pyramid.size.prod()))
        scale = _GLANCE_PX / side
        outlines = self._find_at(pyramid, scale)
        if outlines:
            best = float(np.clip(_best_scale(outlines), *np.divide(_SIZES_PX, side)))
            if not 0.8 < best / scale < 1.2:
                outlines = self._find_at(pyramid, best)
        return outlines

    def _find_at(self, pyramid: Pyramid, scale: float) -> list[Outline]:
        size = np.maximum(np.rint(pyramid.size * scale / _STEP_PX), 1).astype(int) * _STEP_PX
        maps = self._maps(cv2.resize(pyramid.at(1.15 * scale)[0], tuple(size)))
        back = (pyramid.size / size).astype(np.float32)
        found = [Outline(quad * back, "spine", score) for quad, score in find_spines(maps)]
        found += [Outline(quad * back, "cover", score) for quad, score in find_covers(maps)]
        return _distinct([outline for outline in found if outline.score >= _MIN_SCORE])

    def _maps(self, pixels: np.ndarray) -> Maps:
        spines, covers, shapes = self._session.run(None, {"pixels": cv2.dnn.blobFromImage(pixels)})
        return Maps(expit(spines[0, 0]), expit(covers[0, 0]), shapes[0])


def _best_scale(outlines: list[Outline]) -> float:
    return float(np.median([_BEST_WIDTHS_PX[one.kind] / min(side_lengths(one.quad)) for one in outlines]))


def _distinct(outlines: list[Outline]) -> list[Outline]:
    """Without those that lie mostly on larger and surer ones."""
    kept: list[Outline] = []
    for outline in sorted(outlines, key=lambda outline: -(outline.score**4) * area(outline.quad)):
        if sum(shared_area(outline.quad, other.quad) for other in kept) < 0.5 * area(outline.quad):
            kept.append(outline)
    return sorted(kept, key=lambda outline: -outline.score)
