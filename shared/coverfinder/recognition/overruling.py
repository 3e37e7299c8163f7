"""What speaks against a match by sight, which compares only patterns of grey: another hue, or other lettering."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import cv2
import numpy as np

from coverfinder.base.settings import DataFolder
from coverfinder.photos import geometry
from coverfinder.photos.boxes import TextBox
from coverfinder.recognition.covers.differences import misfits, numbers_in_title
from coverfinder.recognition.covers.hue import has_other_hue
from coverfinder.recognition.covers.instances import Detection
from coverfinder.recognition.covers.resampling import Resampler
from coverfinder.recognition.covers.search import Search
from coverfinder.recognition.covers.stored_pictures import read_stored_colours
from coverfinder.recognition.covers.verification import Objection

if TYPE_CHECKING:
    from coverfinder.recognition.reading.networks import Networks

_CACHED_COLOURS = 512  # at most 40 MB, and seldom over 10
_COLOUR_WIDTH_PX = 10  # of a book, in the photo from which its colours are taken
# The misfit from which print is read. One true cover in ten reaches the first, and one in three the second.
_PLAINLY_ALTERED, PERHAPS_ALTERED = 3.5, 1.8


class Overruler:
    """`networks` gives the reader, which is loaded only when a book has something to be read."""

    def __init__(self, folder: DataFolder, networks: Callable[[], "Networks"]) -> None:
        self._read_colours = lru_cache(_CACHED_COLOURS)(partial(read_stored_colours, folder))
        self._networks = networks

    def examine(self, search: Search, detection: Detection, *, thorough: bool) -> Objection | None:
        """A spine's lettering is left until the photo has been read, which mostly settles it."""
        if self._has_other_hue(search, detection):
            return Objection.OTHER_HUE
        return self.by_lettering(search, detection, thorough=thorough) if detection.picture.kind == "cover" else None

    def _has_other_hue(self, search: Search, detection: Detection) -> bool:
        picture = search.read_picture(detection.picture.digest)
        colours = None if picture is None else self._read_colours(detection.picture.digest, picture.shape)
        if colours is None:
            return False
        width_px = min(geometry.side_lengths(detection.verdict.quad))
        photo = search.photo.colour_near(_COLOUR_WIDTH_PX * max(search.grey.shape) / width_px)
        return has_other_hue(detection.verdict, colours, photo, photo.shape[1] / search.grey.shape[1])

    def by_lettering(
        self, search: Search, detection: Detection, *, thorough: bool, agreed: bool = False, disputed: bool = False
    ) -> Objection | None:
        """Only lines that look altered are read, unless the book is one of a numbered series.

        `thorough`: a slight misfit is read too. `agreed`: its own lettering has named it too, number and all.
        `disputed`: that speaks for another book, so it must read just as its picture does.
        """
        verdict, picture = detection.verdict, search.read_picture(detection.picture.digest)
        is_numbered = bool(numbers_in_title(detection.book))
        misfit = misfits(verdict)
        altered = verdict.overlay.tiles.centres[misfit > PERHAPS_ALTERED]
        is_open = (is_numbered and not agreed) or misfit.max() > (PERHAPS_ALTERED if thorough else _PLAINLY_ALTERED)
        if picture is None or not (disputed or (is_open and not verdict.scrutiny.is_blurred)):
            return None
        from coverfinder.recognition.proofreading import Proof, Proofreader  # most photos need not wait for its imports

        altered = altered * np.divide(picture.shape[::-1], verdict.overlay.seen.smooth.shape[::-1])

        def is_suspect(box: TextBox) -> bool:
            near = box.grown(0.2 * box.height).quad.astype(np.float32)
            is_altered = any(cv2.pointPolygonTest(near, point, False) >= 0 for point in altered.tolist())
            return disputed or is_numbered or is_altered

        seen = _as_stored(search, detection, picture.shape)
        proof = Proofreader(self._networks(), detection.book, picture, seen).proof(is_suspect)
        if proof is Proof.OTHER:
            return Objection.OTHER_LETTERING
        if proof is Proof.NUMBER_HIDDEN or (disputed and proof is Proof.UNCLEAR):
            return Objection.UNPROVEN
        # The line with its number may not have been found at all.
        is_unexplained = detection.picture.kind == "spine" and is_numbered and not agreed
        return Objection.UNPROVEN if is_unexplained and misfit.max() > _PLAINLY_ALTERED else None


def _as_stored(search: Search, detection: Detection, shape: tuple[int, ...]) -> np.ndarray:
    """The book in the frame of its picture. A small one is taken from the photo's full size."""
    quad, photo = detection.verdict.quad, search.resampler
    if detection.length_px < 0.6 * max(shape) and search.photo.width > 1.2 * photo.width:
        photo = Resampler(search.photo.grey())
        quad = quad * np.float32(photo.width / search.resampler.width)
    size = shape[1], shape[0]
    return photo.resample(cv2.getPerspectiveTransform(geometry.rectangle(*size), quad), size)
