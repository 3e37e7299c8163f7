"""Finds the same art saved at another size or quality. Volumes of a series, which differ in one number, are not."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import compress, islice

import numpy as np
from PIL import Image, ImageChops

from coverfinder.base.errors import CoverfinderError
from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.decoding import PictureFile
from coverfinder.sources.store import crawls

HASH_SIDE_PX = 64

_HASH_BYTES = 32
_MAX_DIFFERING_BITS = 40  # of 256; it only picks what to compare
_MAX_COMPARED = 3
_COMPARED_SIDE_PX = 320
_MAX_PATCH_DIFFERENCE = 24  # grey levels


def perceptual_hash(image: Image.Image) -> bytes:
    """Which of the 16 x 16 lowest cosine coefficients lie above their median (Zauner, 2010)."""
    grey = np.asarray(image.convert("L").resize((HASH_SIDE_PX, HASH_SIDE_PX), Image.Resampling.BOX), np.float32)
    coefficients = _cosines() @ grey @ _cosines().T
    return np.packbits(coefficients > np.median(coefficients)).tobytes()


def look_the_same(first: PictureFile, second: PictureFile) -> bool:
    """Whether no small patch differs, at the size of the smaller one."""
    if abs(first.width * second.height / (first.height * second.width) - 1) > 0.03:
        return False
    side = min(_COMPARED_SIDE_PX, max(first.width, first.height), max(second.width, second.height))
    scale = side / max(first.width, first.height)
    size = (round(first.width * scale), round(first.height * scale))
    a, b = (picture.decode("RGB").resize(size, Image.Resampling.BICUBIC) for picture in (first, second))
    # JPEG keeps colour at half the size, so colour is compared more coarsely than brightness.
    brightness = ImageChops.difference(a.convert("L"), b.convert("L")).reduce(4)
    colour = ImageChops.difference(a.reduce(8), b.reduce(8))
    return bool(max(np.max(np.asarray(brightness)), np.max(np.asarray(colour))) <= _MAX_PATCH_DIFFERENCE)


class HeldCovers:
    """The hashes of every cover in the library. Those not yet worked out are, once, on opening."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._digests: list[str] = []
        self._bits = bytearray()
        fresh = []
        for digest, bits in crawls.cover_hashes(catalogue).items():
            if bits is None and (picture := self.picture(digest)):
                with suppress(CoverfinderError):
                    bits = perceptual_hash(picture.decode("RGB", HASH_SIDE_PX))
                    fresh.append((digest, bits))
            if bits:
                self._digests.append(digest)
                self._bits += bits
        crawls.save_cover_hashes(catalogue, fresh)

    def add(self, digest: str, bits: bytes) -> None:
        self._digests.append(digest)
        self._bits += bits
        crawls.save_cover_hashes(self._catalogue, [(digest, bits)])

    def twins_of(self, digest: str, bits: bytes, arriving: Mapping[str, bytes]) -> dict[str, int]:
        """The covers, held or `arriving`, that show the same art as this stored picture, each with its longer side."""
        distances = _distances(self._bits, bits)
        near = np.flatnonzero(distances <= _MAX_DIFFERING_BITS)
        candidates = [self._digests[position] for position in near[np.argsort(distances[near])[:_MAX_COMPARED]]]
        are_near = _distances(b"".join(arriving.values()), bits) <= _MAX_DIFFERING_BITS
        twins = {}
        for other in (*candidates, *islice(compress(arriving, are_near), _MAX_COMPARED)):
            new, old = self.picture(digest), self.picture(other)
            with suppress(CoverfinderError):
                if new and old and look_the_same(new, old):
                    twins[other] = max(old.width, old.height)
        return twins

    def picture(self, digest: str) -> PictureFile | None:
        """None if its file is lost, which is no reason to refuse a new cover."""
        try:
            return PictureFile(self._catalogue.folder.picture(digest))
        except CoverfinderError:
            return None


def _distances(hashes: bytes | bytearray, bits: bytes) -> np.ndarray:
    held = np.frombuffer(hashes, np.uint64).reshape(-1, _HASH_BYTES // 8)
    return np.bitwise_count(held ^ np.frombuffer(bits, np.uint64)) @ np.ones(held.shape[1], np.int16)


@cache
def _cosines() -> np.ndarray:
    return np.cos(np.pi * np.outer(np.arange(16), np.arange(HASH_SIDE_PX) + 0.5) / HASH_SIDE_PX).astype(np.float32)
