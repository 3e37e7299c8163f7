"""How much each network is given. All of it takes about ten minutes on one core."""

from collections.abc import Callable
from typing import NamedTuple

from coverfinder.recognition.reading.scripts.choosing import HEADS, SCRIPTS
from training.scripts.lines import DrawnLine


class Schooling(NamedTuple):
    files: int  # of drawn lines
    width: int
    epochs: int
    mixed_files: int = 0  # of lines that also have a Latin word


SCHOOLING = {
    "cyrillic": Schooling(3, 160, 5, mixed_files=1),
    "greek": Schooling(1, 128, 8),
    "hangul": Schooling(10, 224, 7),
    "arabic": Schooling(5, 160, 6),
    "hebrew": Schooling(1, 128, 8),
    "vietnamese": Schooling(1, 128, 8),
}
CHOOSER_EPOCHS = 4
_CHOOSER_FILES = {"cyrillic": 2, "hangul": 2}


def chooser_lines(kept: Callable[[str, int], list[DrawnLine]]) -> dict[int, list[DrawnLine]]:
    """`kept(script, files)` gives drawn lines. An upside-down Vietnamese line is as good as Latin."""
    lines = {"own": kept("latin", 3) + kept("han", 1) + kept("clutter", 2), "unread": kept("unread", 1)}
    lines |= {script: kept(script, _CHOOSER_FILES.get(script, 1)) for script in HEADS}
    lines["vietnamese"] = [line for line in lines["vietnamese"] if not line.text.isascii()]
    return {SCRIPTS.index(script): some for script, some in lines.items()}
