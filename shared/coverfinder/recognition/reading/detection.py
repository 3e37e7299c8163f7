"""Finding the lines of text in a photo: a glance at all of it, then a closer look where the letters are small."""

from collections.abc import Sequence

import cv2
import numpy as np

from coverfinder.photos.areas import area, shared_area
from coverfinder.photos.boxes import TextBox
from coverfinder.photos.pyramid import Pyramid, evenly_lit
from coverfinder.recognition.reading.networks import Networks

_GLANCE_PIXELS = 480_000
_CLOSE_PIXELS = 3_500_000
_LINE_HEIGHT_PX = 26  # at which the network finds a line, and keeps it apart from the next
_FAINT_HEIGHT_PX = 9  # at which it misses many
_MAX_ENLARGEMENT = 1.75
_OVERVIEW_SIDE_PX = 1000


def find_text(networks: Networks, pyramid: Pyramid, taken: Sequence[np.ndarray]) -> list[TextBox]:
    """In pixels of the full-size photo. Nothing is looked for inside the `taken` quads."""
    whole = np.array([[0, 0], pyramid.size])
    scale = min((_GLANCE_PIXELS / pyramid.size.prod()) ** 0.5, 1.0)
    window = _busy_window(pyramid, taken) if taken else whole
    if window is None:
        return []
    glanced = _detect(networks, pyramid, window, scale, taken)
    heights = [box.height for box in glanced if box.elongation > 2]
    if not heights:
        return glanced
    small = float(np.percentile(heights, 25))
    corners = np.concatenate([box.quad for box in glanced])
    if small * scale < _FAINT_HEIGHT_PX and (busy := _busy_window(pyramid, taken)) is not None:
        corners = np.concatenate([corners, busy])
    margin = 0.05 * np.ptp(corners, axis=0).max()
    window = np.clip([corners.min(axis=0) - margin, corners.max(axis=0) + margin], *window)
    closer = min(_LINE_HEIGHT_PX / small, (_CLOSE_PIXELS / np.prod(window[1] - window[0])) ** 0.5, _MAX_ENLARGEMENT)
    if closer < 1.15 * scale:
        return mended(glanced)
    return mended(_combined(_detect(networks, pyramid, window, closer, taken), glanced))


def _detect(
    networks: Networks, pyramid: Pyramid, window: np.ndarray, scale: float, taken: Sequence[np.ndarray]
) -> list[TextBox]:
    """`window` is the top-left and bottom-right corner of the part to look at."""
    pixels, held = pyramid.at(scale)
    (left, top), (right, bottom) = origin, _ = np.rint(window * held).astype(int)
    part = pixels[top:bottom, left:right]
    if not part.size:
        return []
    part = evenly_lit(part)
    for quad in taken:
        cv2.fillConvexPoly(part, np.rint(quad * held - origin).astype(np.int32), (128, 128, 128))
    return [box.moved(origin).scaled(1 / held) for box in networks.detect(part, scale / held)]


def mended(boxes: list[TextBox]) -> list[TextBox]:
    """Join the pieces of a line that glare or a change of colour has broken."""
    whole: list[TextBox] = []
    for box in sorted(boxes, key=lambda box: -box.length):
        for i, line in enumerate(whole):
            x, y = box.centre - line.centre
            if abs(x * line.along[1] - y * line.along[0]) > 0.25 * line.height or line.elongation < 2:
                continue
            piece = box.running(line.along) if box.elongation < 1.5 else box
            touching = np.hypot(x, y) < (line.length + piece.length) / 2 - 0.3 * line.height
            if touching and abs(piece.along @ line.along) > 0.99 and 0.7 < piece.height / line.height < 1.4:
                whole[i] = TextBox.around(np.concatenate([line.quad, piece.quad]))
                break
        else:
            whole.append(box)
    return whole


def _combined(close: list[TextBox], glanced: list[TextBox]) -> list[TextBox]:
    """Large letters fall apart, or vanish, at a close look; there the glance is kept."""
    quads = [box.ink().quad for box in close]
    centres = np.array([box.centre for box in close]).reshape(-1, 2)
    lengths = np.array([box.length for box in close])
    kept, replaced = [], set()
    for box in glanced:
        ink = box.ink()
        near = np.flatnonzero(np.linalg.norm(centres - box.centre, axis=1) < (lengths + box.length) / 2)
        shares = {i: shared_area(ink.quad, quads[i]) for i in near}
        if sum(shares.values()) < 0.45 * ink.length * ink.height:
            inside = [i for i in near if shares[i] > 0.3 * area(quads[i])]
            if all(close[i].height > 0.6 * box.height or close[i].elongation < 2 for i in inside):
                kept.append(box)
                replaced.update(inside)
    return [box for i, box in enumerate(close) if i not in replaced] + kept


def _busy_window(pyramid: Pyramid, taken: Sequence[np.ndarray]) -> np.ndarray | None:
    """The box around whatever has corners enough to be lettering, outside the taken quads."""
    pixels, scale = pyramid.at(_OVERVIEW_SIDE_PX / pyramid.size.max())
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    steps = [cv2.blur(cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, dx, 1 - dx)), (9, 9)) for dx in (0, 1)]
    busy = (np.minimum(*steps) > 14).view(np.uint8)
    for quad in taken:
        corners = np.rint(quad * scale).astype(np.int32)
        cv2.fillConvexPoly(busy, corners, 0)
        cv2.polylines(busy, [corners], True, 0, 9)
    x, y, width, height = cv2.boundingRect(cv2.morphologyEx(busy, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    if not width:
        return None
    window = np.array([[x - 16, y - 16], [x + width + 16, y + height + 16]]) / scale
    return np.clip(window, 0, pyramid.size)
