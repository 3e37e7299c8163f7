"""Which script a text is in, and the order in which right-to-left text is printed."""

import re
from typing import Literal

Script = Literal["cyrillic", "greek", "hangul", "arabic", "hebrew", "vietnamese"]

_LETTERS: dict[Script, re.Pattern[str]] = {
    "cyrillic": re.compile("[\u0400-\u052f]"),
    "greek": re.compile("[\u0386-\u03ce\u1f00-\u1fff]"),
    "hangul": re.compile("[\uac00-\ud7a3]"),
    "arabic": re.compile("[\u0620-\u064a\u066e-\u06d3]"),
    "hebrew": re.compile("[\u05d0-\u05ea]"),
}
_VIETNAMESE = re.compile("[ơưƠƯ\u1ea0-\u1ef9]")  # the Latin letters that hardly any other language has
RIGHT_TO_LEFT = ("arabic", "hebrew")

# Latin words and numbers keep their own order inside a right-to-left line. A NUL holds a place, and is no character.
_PIECE = re.compile(r"[A-Za-z](?:[\0 .'-]*[A-Za-z\d])*|\d(?:\0*[.,:]?\0*\d)*|.", re.DOTALL)


def _letters_in(text: str, script: Script) -> int:
    return len(_LETTERS.get(script, _VIETNAMESE).findall(text))


def evidence_of(script: Script, text: str) -> int:
    """In letters of an alphabet. A syllable of Hangul, or a letter that only Vietnamese has, stands for several."""
    return _letters_in(text, script) * {"hangul": 2, "vietnamese": 3}.get(script, 1)


def script_of(text: str) -> Script | None:
    """The one that has most letters in the text. None for Latin, kana and Han alone."""
    if text.isascii():
        return None
    script = max(_LETTERS, key=lambda script: _letters_in(text, script))
    return script if _letters_in(text, script) else None


def other_order(text: str) -> list[int]:
    """The indices that turn a right-to-left line from the order of reading to that of print, or back."""
    return [index for piece in reversed(list(_PIECE.finditer(text))) for index in range(*piece.span())]
