"""Reduced copies for the pages, made on first use."""

from pathlib import Path

from coverfinder.base.files import replacing
from coverfinder.photos.decoding import PictureFile

THUMBNAIL_SIDE_PX = 320


def preview(original: Path, name: str, path: Path, side_px: int = THUMBNAIL_SIDE_PX, quality: int = 80) -> Path:
    """An upright JPEG at `path`, without GPS position or other metadata. `name` starts any message."""
    if not path.exists():
        jpeg = PictureFile(original, name).as_jpeg(side_px, quality)
        with replacing(path, durable=False) as file:
            file.write(jpeg)
    return path
