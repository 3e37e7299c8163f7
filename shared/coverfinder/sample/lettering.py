"""Lettering in several weights and widths, all made from the one font that Pillow carries."""

import textwrap
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom

_EM_PX = 96


@dataclass(frozen=True)
class Typeface:
    weight: int = 1  # pixels added around each stroke, at _EM_PX
    stretch: float = 1.0
    tracking: int = 0
    capitals: bool = False


def letter(image: Image.Image, text: str, box: Box, colour: Colour, face: Typeface, max_lines: int = 1) -> None:
    """Set `text` as large as fits, centred in `box`."""
    if not text:
        return
    left, top, right, bottom = box
    text = text.upper() if face.capitals else text

    def scale(lines: list[str]) -> float:
        width = max(_line_width(line, face) for line in lines) * face.stretch
        return min((right - left) / width, (bottom - top) / (len(lines) * _EM_PX * 1.1))

    wrappings = (textwrap.wrap(text, columns, break_long_words=False) for columns in range(len(text), 0, -1))
    lines = max((lines for lines in wrappings if len(lines) <= max_lines), key=scale)
    mask = _set_lines(lines, face)
    size = (max(1, round(mask.width * face.stretch * scale(lines))), max(1, round(mask.height * scale(lines))))
    corner = (round((left + right - size[0]) / 2), round((top + bottom - size[1]) / 2))
    image.paste(colour, corner, mask.resize(size, Image.Resampling.BICUBIC))


def _set_lines(lines: list[str], face: Typeface) -> Image.Image:
    width = max(_line_width(line, face) for line in lines) + _EM_PX
    mask = Image.new("L", (round(width), (len(lines) + 1) * round(_EM_PX * 1.1)))
    for row, line in enumerate(lines):
        x = (width - _line_width(line, face)) / 2 - _EM_PX / 4
        for character in line:
            glyph, advance = _glyph(character, face.weight)
            mask.paste(255, (round(x), round(row * _EM_PX * 1.1)), glyph)
            x += advance + face.tracking
    return mask.crop(mask.getbbox())


def _line_width(line: str, face: Typeface) -> float:
    return sum(_glyph(character, face.weight)[1] + face.tracking for character in line)


@cache
def _glyph(character: str, weight: int) -> tuple[Image.Image, float]:
    font = ImageFont.load_default(_EM_PX)
    glyph = Image.new("L", (_EM_PX * 3 // 2, _EM_PX * 3 // 2))
    ImageDraw.Draw(glyph).text((_EM_PX / 4, _EM_PX / 8), character, 255, font, stroke_width=weight)
    return glyph, font.getlength(character) + 1.5 * weight + (12 if character == " " else 0)
