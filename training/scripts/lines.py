"""Drawn lines of each script, as the reader's trunk sees them. The trunk is the main cost, so its output is kept."""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from coverfinder.recognition.reading.networks import Networks
from training.scripts import printing, texts
from training.scripts.clutter import cluttered
from training.scripts.typefaces import TypeCase, Typeface

LINES_A_FILE = 2000

NEEDED = {
    "cyrillic": "Жжя",
    "greek": "Ωλά",
    "hangul": "한글",
    "arabic": "عبي",
    "hebrew": "אש",
    "vietnamese": "ệữẢ",
    "latin": string.ascii_letters,
    "han": "の本",
}
_STACKED = {"hangul": 0.36, "han": 0.5, "latin": 0.04}
_UPSIDE_DOWN = {"latin": 0.25, "han": 0.2, "unread": 0.3}
_ELSE_UPSIDE_DOWN = 0.07


@dataclass(frozen=True, eq=False)
class DrawnLine:
    columns: np.ndarray  # (columns, 504) float16
    text: str  # empty if it is upside down, so that a head learns to read nothing there


def drawn(script: str, typefaces: Sequence[Typeface], random: Random) -> Iterator[tuple[np.ndarray, str]]:
    """Pictures of lines and their texts, without end. `script` may also be "latin", "han" or "unread".

    With "+latin" after it, each line has a Latin word.
    """
    script, mixed, _ = script.partition("+")
    needs = texts.UNREAD if script == "unread" else {script: NEEDED[script]}
    cases = {name: case for name, needed in needs.items() if (case := TypeCase(typefaces, needed)).typefaces}
    while True:
        name = random.choice(list(cases))
        text = texts.unread_phrase(name, random) if script == "unread" else texts.phrase(script, random, bool(mixed))
        if script == "latin" and random.random() < 0.06:
            text = "".join(random.choices(string.digits * 3 + string.ascii_uppercase + "..-/ ", k=random.randint(2, 8)))
        if not text.strip() or (typeface := cases[name].pick(text, random)) is None:
            continue
        if script == "latin" and random.random() < 0.08:
            ink: np.ndarray | None = printing.ornament(random)
        elif script in ("arabic", "hebrew", "unread"):
            ink = printing.shaped(text, typeface)
        else:
            ink = printing.spaced(text, typeface, random, stacked=random.random() < _STACKED.get(script, 0))
        if ink is None or not ink.any():
            continue
        if random.random() < _UPSIDE_DOWN.get(script, _ELSE_UPSIDE_DOWN):
            ink, text = np.ascontiguousarray(ink[::-1, ::-1]), ""
        yield printing.photographed(ink, random), text


def drawn_clutter(typefaces: Sequence[Typeface], random: Random) -> Iterator[tuple[np.ndarray, str]]:
    case = TypeCase(typefaces, NEEDED["latin"])

    def words() -> np.ndarray:
        while True:
            text = texts.phrase("latin", random)
            if (typeface := case.pick(text, random)) and (ink := printing.spaced(text, typeface, random)) is not None:
                return ink

    while True:
        if (ink := cluttered(words, random)).any():
            yield printing.photographed(np.rot90(ink, random.choice((0, 0, 2))).copy(), random), ""


def kept_lines(
    script: str, files: int, typefaces: Sequence[Typeface], networks: Networks, folder: Path, seed: int
) -> list[DrawnLine]:
    """`LINES_A_FILE` for each file. Those that are in the folder already are not drawn again."""
    lines: list[DrawnLine] = []
    for number in range(files):
        path = folder / f"{script}-{seed}-{number}.npz"
        if not path.exists():
            random = Random(path.stem)
            source = drawn_clutter(typefaces, random) if script == "clutter" else drawn(script, typefaces, random)
            pictures, said = zip(*islice(source, LINES_A_FILE), strict=True)
            seen = [np.hstack([one.features, one.states]).astype(np.float16) for one in map(networks.columns, pictures)]
            np.savez(
                aside := path.with_suffix(".part.npz"),
                columns=np.vstack(seen),
                lengths=list(map(len, seen)),
                texts=said,
            )
            aside.rename(path)
        with np.load(path) as kept:
            lines += map(DrawnLine, np.split(kept["columns"], kept["lengths"].cumsum()[:-1]), kept["texts"].tolist())
    return lines
