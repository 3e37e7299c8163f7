"""Tells a stand-in for a missing cover by its name, its size, its blankness or its words."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from coverfinder.books.titles import fold
from coverfinder.catalogue.cover_files import MIN_COVER_SIDE_PX
from coverfinder.photos.decoding import PictureFile

if TYPE_CHECKING:
    from coverfinder.recognition.reading.networks import Networks

MIN_LONGER_SIDE_PX = 100  # below this, as with Calibre's 60 x 80 thumbnails, there is nothing to recognise
MAX_ELONGATION = 3

_PICTURE = r"(?:(?:book|product|cover)[-_ ]?)?(?:image|img|cover|photo|picture)"
_PHRASE = (
    rf"(?:no|missing|default|generic)[-_ ]?{_PICTURE}(?:[-_ ]?(?:is )?(?:available|found|yet))?"
    rf"|{_PICTURE}(?: art)?(?: is)?[-_ ]?(?:not[-_ ]?(?:yet )?(?:available|found)|unavailable|missing|coming[-_ ]?soon"
    r"|to (?:come|be revealed))"
    rf"|(?:{_PICTURE}[-_ ]?)?placeholder(?:[-_ ]?{_PICTURE})?"
)
# The whole name must say so, but for a size: "No Cover of Darkness.jpg" is a book.
_NAME = re.compile(rf"(?:{_PHRASE})(?:[-_.@ ](?:[\dx]{{1,9}}|sm|md|lg|small|medium|large|thumb))*(?:\._[^/]*_)?\.\w+")
_WORDS = re.compile(rf"(?:sorry ?)?(?:{_PHRASE}|kein bild(?: verfugbar)?|(?:image|imagen) non? disponible)")


def has_placeholder_name(path_or_url: str) -> bool:
    path = path_or_url.lower().partition("?")[0]
    return "/nophoto/" in path or _NAME.fullmatch(path.rpartition("/")[2]) is not None


def has_cover_size(picture: PictureFile) -> bool:
    shorter, longer = sorted((picture.width, picture.height))
    return shorter >= MIN_COVER_SIDE_PX and MIN_LONGER_SIDE_PX <= longer <= MAX_ELONGATION * shorter


class PlaceholderReader:
    """Reads the words on the few pictures that are grey and nearly empty. Plain real covers look just the same."""

    def __init__(self, models: Path | None) -> None:
        self._models = models

    def is_placeholder(self, picture: PictureFile, small: Image.Image) -> bool:
        pixels = np.asarray(small.resize((32, 48), Image.Resampling.BOX), np.int16)
        from_ground = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2)
        if from_ground.max() < 6:
            return True
        is_plain = np.mean(from_ground < 10) > 0.5 and np.ptp(pixels, axis=2).mean() < 20
        return bool(is_plain and _WORDS.fullmatch(self._words_on(picture)))

    @cached_property
    def _networks(self) -> "Networks":
        from coverfinder.recognition.reading.networks import (
            Networks,  # most crawls never need it, and it is slow to load
        )

        return Networks(self._models, threads=1)

    def _words_on(self, picture: PictureFile) -> str:
        from coverfinder.recognition.reading.networks import LINE_HEIGHT_PX

        image = picture.decode("RGB", 320)
        boxes = self._networks.detect(np.asarray(image), 256 / max(image.size))
        bounds = [(*box.quad.min(axis=0), *box.quad.max(axis=0)) for box in boxes]
        if len(bounds) > 5:
            return ""
        lines = [image.crop(bound) for bound in sorted(bounds, key=lambda bound: bound[1])]
        sized = [line.resize((LINE_HEIGHT_PX * line.width // line.height + 8, LINE_HEIGHT_PX)) for line in lines]
        read = [self._networks.read(np.asarray(line)) for line in sized]
        return fold(" ".join(letters.text for letters in read if len(letters.text) > 1))  # an icon reads as one sign
