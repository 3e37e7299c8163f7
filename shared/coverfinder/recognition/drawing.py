"""A photo with its books outlined and named."""

import unicodedata

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coverfinder.photos.corners import Corners
from coverfinder.photos.decoding import PictureFile
from coverfinder.recognition.results import PhotoResult

_SIDE_PX = 2048
_NAMED, _UNKNOWN = (20, 170, 100), (235, 150, 20)


def draw_result(photo: PictureFile, result: PhotoResult) -> Image.Image:
    """At most 2048 px on its longer side. Named books are green and unknown ones amber."""
    canvas = photo.decode("RGB", _SIDE_PX)
    canvas.thumbnail((_SIDE_PX, _SIDE_PX))
    scale, pen_px = canvas.width / result.width, max(2, max(canvas.size) // 400)
    books: list[tuple[Corners, str, tuple[int, int, int]]] = [
        *((unknown.corners, unknown.title or "?", _UNKNOWN) for unknown in result.unknown),
        *((match.corners, match.book.title, _NAMED) for match in result.matches),
    ]
    for corners, _, colour in books:
        points = [(x * scale, y * scale) for x, y in corners]
        ImageDraw.Draw(canvas).line([*points, *points[:2]], colour, pen_px, joint="curve")
    for corners, title, colour in books:
        _label(canvas, np.array(corners) * scale, title, colour, size_px=4 * pen_px + 4)
    return canvas


def _label(canvas: Image.Image, quad: np.ndarray, title: str, colour: tuple[int, int, int], size_px: int) -> None:
    """In the middle of the book, and along it if it is a spine."""
    across, down = quad[1] - quad[0], quad[3] - quad[0]
    along = down if np.hypot(*down) > 2.5 * np.hypot(*across) else across
    size_px = int(np.clip(0.5 * min(np.hypot(*across), np.hypot(*down)), 10, size_px))
    font = ImageFont.load_default(size_px)
    # Pillow's own font, the one font that is sure to be there, has no accents and no other scripts.
    words = unicodedata.normalize("NFKD", title.replace("ß", "ss")).encode("ascii", "ignore").decode().split()
    if not words:
        return
    text = " ".join(words)[: max(6, int(np.hypot(*along) / (0.55 * size_px)))]
    label = Image.new("RGBA", (int(font.getlength(text)) + size_px, int(1.4 * size_px)), (*colour, 225))
    ImageDraw.Draw(label).text((label.width / 2, label.height / 2), text, "white", font, anchor="mm")
    degrees = (np.degrees(np.arctan2(along[1], along[0])) + 70) % 180 - 70  # never upside down
    label = label.rotate(-degrees, Image.Resampling.BICUBIC, expand=True)
    x, y = quad.mean(axis=0)
    canvas.paste(label, (int(x - label.width / 2), int(y - label.height / 2)), label)
