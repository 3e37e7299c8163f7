"""The outline of a face-out book around a line of its text: the best cover-shaped frame of straight edges."""

import cv2
import numpy as np

from coverfinder.photos.boxes import TextBox, quarter_turn
from coverfinder.photos.geometry import rectangle
from coverfinder.photos.photo import shrink
from coverfinder.photos.pyramid import evenly_lit

_SIDE_PX = 640
_LINES_A_SIDE = 7
_MAX_SLOPE = 0.4  # of a side against the text, from perspective
_STEPS = 200  # places along a line at which its edge is looked for
_MAX_WIDTH = 4.0  # in lengths of the line of text
_HEIGHT_TO_WIDTH = 1.45
_BORDER_SUPPORT = 0.5  # the photo's own border stands in for a side that is out of the frame
_MIN_SUPPORT = 0.45


class CoverFrames:
    """The straight edges of one photo."""

    def __init__(self, pixels: np.ndarray) -> None:
        small = evenly_lit(shrink(pixels, _SIDE_PX))
        self._pixel = pixels.shape[1] / small.shape[1]
        lightness, redness, blueness = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb))
        planes = lightness, cv2.addWeighted(redness, 1.5, blueness, -1.5, 128)  # a side may differ in colour alone
        found = [cv2.createLineSegmentDetector().detect(plane)[0] for plane in planes]
        segments = np.concatenate([np.zeros((0, 4)), *(lines.reshape(-1, 4) for lines in found if lines is not None)])
        segments = segments.reshape(-1, 2, 2) * self._pixel
        segments = segments[np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) > 10 * self._pixel]
        frame = rectangle(*pixels.shape[1::-1])
        self._segments = np.concatenate([segments, np.stack([frame, np.roll(frame, 1, axis=0)], axis=1)])
        self._weights = np.append(np.ones(len(segments)), [_BORDER_SUPPORT] * 4)

    def around(self, text: TextBox) -> np.ndarray | None:
        """A clockwise quad, or None if the text is not on a cover."""
        axes = np.array([text.along, quarter_turn(text.along)])
        ends = (self._segments - text.centre) @ axes.T
        reach = _MAX_WIDTH * text.length
        upright = _Lines(ends[..., ::-1], self._weights, 1.6 * reach, 2.5 * self._pixel)
        level = _Lines(ends, self._weights, reach, 2.5 * self._pixel)
        picks = [
            *(upright.best(hand, 0.42 * text.length, reach) for hand in (-1, 1)),
            *(level.best(hand, 0.4 * text.height, 1.6 * reach) for hand in (-1, 1)),
        ]
        if not all(map(len, picks)):
            return None
        left, right, top, bottom = (pick.ravel() for pick in np.meshgrid(*picks))
        a, b, c, d = (
            _crossing(upright, i, level, j) for i, j in ((left, top), (right, top), (right, bottom), (left, bottom))
        )
        supports = np.array(
            [
                upright.support(left, a[1], d[1]),
                upright.support(right, b[1], c[1]),
                level.support(top, a[0], b[0]),
                level.support(bottom, d[0], c[0]),
            ]
        )
        width, height = (b[0] - a[0] + c[0] - d[0]) / 2, (d[1] - a[1] + c[1] - b[1]) / 2
        misshapen = np.abs(np.log(np.maximum(height, 1) / np.maximum(width, 1) / _HEIGHT_TO_WIDTH))
        skewed = np.abs(upright.slopes[left] - upright.slopes[right]) + np.abs(level.slopes[top] - level.slopes[bottom])
        scores = (
            0.7 * supports.mean(axis=0)
            + 0.3 * supports.min(axis=0)
            - 2 * np.maximum(misshapen - 0.12, 0) ** 2
            - 0.3 * skewed
        )
        beyond = 0.15 * width  # a shelf's edge runs on past the corners, and a cover's does not
        for line, start, end in ((top, a[0], b[0]), (bottom, d[0], c[0])):
            scores -= 0.04 * (level.support(line, start - beyond, start) + level.support(line, end, end + beyond))
        scores[(misshapen > 0.45) | (width > reach)] = 0
        best = int(scores.argmax())
        quad = np.array([a, b, c, d])[..., best]
        return text.centre + quad @ axes if scores[best] >= _MIN_SUPPORT else None


class _Lines:
    """Lines y = offset + slope * x through the segments that run nearly along x, and where an edge lies on each."""

    def __init__(self, ends: np.ndarray, weights: np.ndarray, reach: float, tolerance: float) -> None:
        run, rise = (ends[:, 1] - ends[:, 0]).T
        x_min, x_max = ends[..., 0].min(axis=1), ends[..., 0].max(axis=1)
        fitting = np.flatnonzero((np.abs(rise) < _MAX_SLOPE * np.abs(run)) & (x_max > -reach) & (x_min < reach))
        fitting = fitting[np.argsort(-np.abs(run[fitting]))[:300]]
        ends, x_min, x_max = ends[fitting], x_min[fitting], x_max[fitting]
        self.slopes = rise[fitting] / run[fitting]
        self.offsets = ends[:, 0, 1] - self.slopes * ends[:, 0, 0]
        self._places = np.linspace(max(-reach, x_min.min(initial=-1)), min(reach, x_max.max(initial=1)), _STEPS)
        self._tolerance = tolerance
        misses = self.offsets[:, None, None] + self.slopes[:, None, None] * ends[..., 0] - ends[..., 1]
        spans = (x_min[:, None] <= self._places) & (self._places <= x_max[:, None])
        covered = np.minimum(((np.abs(misses).max(axis=2) < tolerance) * weights[fitting]) @ spans, 1)
        self._sums = np.cumsum(covered, axis=1)

    def best(self, hand: int, nearest: float, farthest: float) -> np.ndarray:
        """The clearest distinct lines on one hand, favouring near ones."""
        distances = hand * self.offsets
        fitting = np.flatnonzero((distances > nearest) & (distances < farthest))
        reach = np.maximum(distances[fitting], farthest / 6)
        picked: list[int] = []
        for line in fitting[np.argsort(-self.support(fitting, -reach, reach) / reach**0.3)]:
            if (
                len(picked) < _LINES_A_SIDE
                and (np.abs(self.offsets[picked] - self.offsets[line]) > self._tolerance).all()
            ):
                picked.append(line)
        return np.array(picked, int)

    def support(self, lines: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The share of each line, from `start` to `end`, on which there is an edge."""
        first, last = (np.minimum(np.searchsorted(self._places, x), _STEPS - 1) for x in (start, end))
        steps = (end - start) / (self._places[1] - self._places[0])
        return np.minimum((self._sums[lines, last] - self._sums[lines, first]) / np.maximum(steps, 1), 1)


def _crossing(upright: _Lines, i: np.ndarray, level: _Lines, j: np.ndarray) -> np.ndarray:
    x = (upright.offsets[i] + upright.slopes[i] * level.offsets[j]) / (1 - upright.slopes[i] * level.slopes[j])
    return np.array([x, level.offsets[j] + level.slopes[j] * x])
