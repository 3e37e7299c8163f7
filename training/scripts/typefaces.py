"""Openly licensed fonts from Debian's packages, and which letters each has."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from fontTools.ttLib import TTFont
from PIL import ImageFont

EM_PX = 36

PACKAGES = """
culmus culmus-fancy fonts-arabeyes fonts-baekmuk fonts-cantarell fonts-cmu fonts-comfortaa fonts-dejavu-core
fonts-dejavu-extra fonts-ebgaramond fonts-farsiweb fonts-freefarsi fonts-freefont-otf fonts-gfs-artemisia
fonts-gfs-didot fonts-gfs-neohellenic fonts-hosny-amiri fonts-jura fonts-kacst fonts-lato fonts-ldco fonts-lemonada
fonts-lexi-gulim fonts-lexi-saebom fonts-liberation2 fonts-linuxlibertine fonts-lobster fonts-nanum fonts-nanum-extra
fonts-noto-cjk fonts-noto-core fonts-oldstandard fonts-open-sans fonts-paratype fonts-play fonts-roboto-slab
fonts-roboto-unhinted fonts-sil-charis fonts-sil-ezra fonts-sil-scheherazade fonts-unfonts-core fonts-unfonts-extra
fonts-urw-base35 fonts-vollkorn fonts-woowa-bm fonts-yanone-kaffeesatz
"""
# Never trained on, so that the heads can be measured in them.
_KEPT_BACK = ("Cantarell", "Charis", "GFS Artemisia", "Baekmuk", "Scheherazade", "Nazli", "Titr", "Ezra", "Nachlieli")
_NOT_LETTERS = ("Symbol", "D050000L", "Initials", "Keyboard", "Math", "Music", "Quran", "Art", "Rashi")
_TRIES = 40


@dataclass(frozen=True, eq=False)
class Typeface:
    path: Path
    family: str
    letters: frozenset[str]

    @property
    def is_kept_back(self) -> bool:
        return self.family.startswith(_KEPT_BACK)


@cache
def opened(typeface: Typeface, size_px: int = EM_PX) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(typeface.path, size_px)


def find_typefaces(folder: Path) -> list[Typeface]:
    """`folder` holds the unpacked `PACKAGES`."""
    found = []
    for path in sorted(folder.rglob("*.[ot]t[fc]")):
        with TTFont(path, fontNumber=0, lazy=True) as font:
            family, letters = font["name"].getBestFamilyName(), font.getBestCmap()
        if letters and (family.startswith(_KEPT_BACK) or not any(word in family for word in _NOT_LETTERS)):
            found.append(Typeface(path, family, frozenset(map(chr, letters))))
    return found


class TypeCase:
    """The typefaces that have all of `needed`, weighted as on spines: bold ones up, and handwriting down."""

    def __init__(self, typefaces: Sequence[Typeface], needed: str) -> None:
        syllabic = needed >= "\u3040"  # Korean fonts have other alphabets too, but spaced as syllables
        self.typefaces = [
            one for one in typefaces if one.letters >= set(needed) and (syllabic or "한" not in one.letters)
        ]
        styles = Counter(typeface.family for typeface in self.typefaces)
        self._weights = [styles[one.family] ** -0.4 * _liking(one) for one in self.typefaces]

    def pick(self, text: str, random: Random) -> Typeface | None:
        letters = set(text) - {" "}
        return next(
            (one for one in random.choices(self.typefaces, self._weights, k=_TRIES) if one.letters >= letters), None
        )


def _liking(typeface: Typeface) -> float:
    if re.search("Pen|pen$|Brush|Pilgi|Jamo|Mono|Typewriter|Yet|later|oraeorae|KIRANG|Vada|Taza|Stam", typeface.family):
        return 0.3
    return 2.0 if re.search("^BM|Bold|Black|Cond|Narrow|CJK|E?B\\.", typeface.path.name) else 1.0
