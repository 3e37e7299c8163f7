"""The catalogue's pictures as grey pixels."""

import cv2
import numpy as np

from coverfinder.base.settings import DataFolder


def read_stored_picture(folder: DataFolder, digest: str) -> np.ndarray | None:
    """(h, w) uint8, or None if the file is gone or damaged. These are the product's own small, upright JPEGs."""
    try:
        content = np.fromfile(folder.picture(digest), np.uint8)
    except FileNotFoundError:
        return None
    grey = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if len(content) else None
    return None if grey is None else _without_padding(grey)


def _without_padding(grey: np.ndarray) -> np.ndarray:
    """Shops centre a cover on a white square. A white cover has no such solid edges inside it, and is left whole."""
    height, width = grey.shape
    if abs(width - height) > 0.03 * height:
        return grey
    inked = (grey[::4] < 245).mean(axis=0)
    left, right = (int((columns > 0.03).argmax()) for columns in (inked, inked[::-1]))
    is_padded = 0.06 * width < min(left, right) and max(left, right) < 0.3 * width and abs(left - right) < 0.03 * width
    if is_padded and min(inked[left : left + 5].max(), inked[-right - 5 : -right].max()) > 0.7:
        return np.ascontiguousarray(grey[:, left:-right])
    return grey
