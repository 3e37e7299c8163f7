"""Picture files as phones and scanners save them, to upright 8-bit pixels. Needs Pillow only."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, Literal

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from coverfinder.base.errors import DamagedFileError, NotAPictureError, NotFoundError, TooLargeError
from coverfinder.photos.encoding import as_jpeg, reduced

MAX_PIXELS = 260_000_000  # the largest phone sensors give 200 million
MAX_BYTES = 200 * 1024 * 1024
SUFFIXES = frozenset(
    {
        ".avif",
        ".bmp",
        ".gif",
        ".heic",
        ".heif",
        ".jfif",
        ".jpe",
        ".jpeg",
        ".jpg",
        ".mpo",
        ".png",
        ".tif",
        ".tiff",
        ".webp",
    }
)

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF")  # JPEG also opens MPO
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class PictureFile:
    """A picture whose header has been checked. Messages about it start with its `name`."""

    def __init__(self, source: Path | bytes, name: str | None = None) -> None:
        self.name = name or (str(source) if isinstance(source, Path) else "the picture")
        self.content = source if isinstance(source, bytes) else _read(source, self.name)
        if not self.content:
            raise NotAPictureError(f"{self.name}: the file is empty")
        if len(self.content) > MAX_BYTES:
            raise TooLargeError(f"{self.name}: the file is over the limit of {MAX_BYTES >> 20} MB")
        with self._opened() as image:
            self.format = image.format
            # Pillow turns a TIFF upright by itself, as pillow-heif does a HEIC.
            self.orientation = 1 if self.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)
            self.width, self.height = image.size[::-1] if self.orientation in (5, 6, 7, 8) else image.size

    def decode(self, mode: Literal["L", "RGB"], min_side_px: int | None = None) -> Image.Image:
        """Upright and without metadata. May come out reduced, but with a longer side of at least `min_side_px`."""
        with self._opened() as image:
            shrink = max(image.size) / (min_side_px - 0.99) if min_side_px else 1
            if shrink >= 2:
                image.draft(mode, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
            image.load()
            pixels = _as_mode(image, mode)
        if min_side_px and (factor := max(pixels.size) // min_side_px) >= 2:
            pixels = pixels.reduce(factor)
        if self.orientation in _TURNS:
            pixels = pixels.transpose(_TURNS[self.orientation])
        pixels.info = {}
        return pixels

    def as_jpeg(self, max_side_px: int, quality: int = 88) -> bytes:
        """An upright copy for storing or serving: no GPS position or other metadata survives."""
        return as_jpeg(reduced(self.decode("RGB", max_side_px), max_side_px), quality)

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        too_large = TooLargeError(f"{self.name}: the picture is over the limit of {MAX_PIXELS // 10**6} megapixels")
        try:
            image = _open(io.BytesIO(self.content))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image
        except UnidentifiedImageError:
            raise NotAPictureError(
                f"{self.name}: not a picture (JPEG, PNG, HEIC, AVIF, WebP, GIF, BMP or TIFF)"
            ) from None
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise too_large from None
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # each decoder has its own
            raise DamagedFileError(f"{self.name}: the picture is damaged or cut short ({error})") from error


def _read(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise NotFoundError(f"{name}: {error.strerror}") from None


@cache
def _prepare_pillow() -> None:
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit would refuse a 200 MP phone photo
    warnings.simplefilter("error", Image.DecompressionBombWarning)


def _open(file: BinaryIO) -> Image.Image:
    _prepare_pillow()
    return Image.open(file, formats=_FORMATS)


def _as_mode(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)
