"""A title in any script, made ready for Pillow's plain layout, which sets letters one by one from the left."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from PIL import ImageFont

from coverfinder.books.scripts import RIGHT_TO_LEFT, other_order, script_of

_MIRRORED = str.maketrans("()[]«»", ")(][»«")
_ARABIC_WORD = re.compile("[\u0621-\u064a\u066e-\u06d3]+")


def as_printed(text: str) -> str:
    """Right-to-left text is turned round, and Arabic letters take the forms that join them."""
    if script_of(text) not in RIGHT_TO_LEFT:
        return text
    text = _ARABIC_WORD.sub(_joined, "".join(letter for letter in text if not unicodedata.combining(letter)))
    return "".join(text[index] for index in other_order(text)).translate(_MIRRORED)


def _joined(word: re.Match[str]) -> str:
    forms, is_joined = [], False
    for letter, after in zip(word[0], [*word[0][1:], None], strict=True):
        goes_on = bool(after and _form(letter, "INITIAL") and _form(after, "FINAL"))
        forms.append(_form(letter, (("ISOLATED", "INITIAL"), ("FINAL", "MEDIAL"))[is_joined][goes_on]) or letter)
        is_joined = goes_on
    return "".join(forms).replace("\ufedf\ufe8e", "\ufefb").replace("\ufee0\ufe8e", "\ufefc")  # lam and alef


def _form(letter: str, place: str) -> str | None:
    try:
        return unicodedata.lookup(f"{unicodedata.name(letter)} {place} FORM")
    except KeyError:
        return None


def font_for(text: str, size_px: float) -> ImageFont.FreeTypeFont:
    """Matplotlib's, which has Greek, Cyrillic, Arabic and Hebrew; or else the machine's that has most of the text."""
    path = str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
    if lacking := set(map(ord, text)) - _letters_of(path):
        path = max([path, *_installed()], key=lambda font: len(lacking & _letters_of(font)))
    return ImageFont.truetype(path, size_px, layout_engine=ImageFont.Layout.BASIC)


@cache
def _installed() -> list[str]:
    return sorted(path for path in font_manager.findSystemFonts() if "LastResort" not in path)


@cache
def _letters_of(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # one that FreeType cannot open
        return frozenset()
