"""Pictures as the JPEGs that are stored and served."""

import io

from PIL import Image


def as_jpeg(pixels: Image.Image, quality: int = 90) -> bytes:
    out = io.BytesIO()
    pixels.save(out, "JPEG", quality=quality)
    return out.getvalue()


def reduced(pixels: Image.Image, max_side_px: int) -> Image.Image:
    scale = max_side_px / max(pixels.size)
    if scale >= 1:
        return pixels
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    return pixels.resize(size, Image.Resampling.HAMMING, reducing_gap=1.0)
