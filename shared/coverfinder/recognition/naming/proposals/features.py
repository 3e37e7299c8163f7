"""What the tagger is told of each token: its spelling, how the word is used, and where it lies."""

import math
import re
import zlib
from functools import lru_cache
from itertools import pairwise

import numpy as np

from coverfinder.books.titles import number
from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.lexicon import ACRONYM, LOWER, STEPS, Lexicon
from coverfinder.recognition.naming.proposals.tokens import Lettering, Placing, Token, Way, is_unspaced, stem

ENDINGS = 2048  # rows of the tagger's table of common words and word endings; 0 is for none

_COMMON_ZIPF = 5.3
_CLASSES = (
    *(classes.ARTICLES, classes.PREPOSITIONS, classes.CONJUNCTIONS, classes.NAME_PARTICLES, classes.HONORIFICS),
    *(classes.CREDITS, classes.HELPERS, classes.EDITION_WORDS, classes.ORDINALS, classes.VOLUME_WORDS),
    *(classes.PUBLISHER_WORDS, classes.GENRES, classes.PRAISE, classes.IMPRINTS),
)
_SHAPES = tuple(
    re.compile(shape).search
    for shape in (
        *(r"^\d+$", r"^(1[89]|20)\d\d$", r"\d[.(]\d", r"^\.?[A-Za-z]{1,3}\d", r"^\d+(st|nd|rd|th|e|[.ªº])$", r"\d"),
        *(r"^([^\W\d]\.-?)+$", r",$", r"[:：]$", r"\.$", r"[?!？！]$", r"['’][sS]$", r"\w-\w", r"^[(\[]|[)\]]$"),
        *(r"^&$", r"^[-–—]$", r"^[•·|/／]$", r"^['\"‘“«]|[\"’”»]$", r"[+#]", r"[\u3040-\u309f]", r"[\u30a0-\u30ff]"),
        f"({'|'.join(classes.UNSPACED_CREDITS)})$",
        f"({'|'.join(classes.UNSPACED_HELPERS)})$",
        "|".join(classes.UNSPACED_PUBLISHERS) + "|社$",
        "^第.*[卷册冊部辑集巻]$|^[上中下][卷册冊巻]?$",
    )
)
_PLACE_FEATURES = 21


def describe(lettering: Lettering, words: Lexicon, language_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(tokens, features) float32, and each token's row among the `ENDINGS`."""
    stems = [stem(token.text) for token in lettering.tokens]
    rows = words.rows(stems)
    frequencies = words.frequencies[:, rows] / STEPS
    zipfs, highest = words.zipfs(rows, language_scores), frequencies.max(axis=0)
    given, surname = words.names[:, rows] / STEPS
    for i, key in enumerate(stems):
        if is_unspaced(key):  # a Chinese or Japanese name starts with its surname
            surname[i] = words.names[1, words.rows([key[:1], key[:2], key[:3]])].max() / STEPS
    usage = np.array([zipfs, highest, frequencies[0], frequencies[:8].mean(axis=0), given, surname]) / 4
    cases = words.cases[:, rows, None] == np.arange(LOWER, ACRONYM + 1)
    columns = (
        usage.T,
        np.array([rows == 0, given > 0, surname > 0]).T,
        *cases,
        np.array([_spelling(token.text) for token in lettering.tokens]),
        _readings(lettering.tokens),
        _places(lettering),
    )
    endings = [_ending(key, zipf >= _COMMON_ZIPF) for key, zipf in zip(stems, highest, strict=True)]
    return np.concatenate(columns, axis=1, dtype=np.float32), np.array(endings)


def _ending(key: str, common: bool) -> int:
    if not (key.isascii() and key.isalpha()):
        return 0
    return 1 + zlib.crc32((key if common else f"-{key[-3:]}").encode()) % (ENDINGS - 1)


@lru_cache(maxsize=4096)
def _spelling(text: str) -> np.ndarray:
    key, unspaced = stem(text), is_unspaced(text)
    case = (text.isupper(), text.islower(), text[0].isupper() and not text.isupper())
    length = (*(len(key) == length for length in range(5)), min(len(key), 14) / 7)
    shapes = (shape(text) is not None for shape in _SHAPES)
    return np.array([*case, *length, unspaced, number(key) is not None, *shapes, *(key in kind for kind in _CLASSES)])


def _readings(tokens: list[Token]) -> np.ndarray:
    lines = [-1, *(token.line for token in tokens), -1]
    described = []
    for before, token, after in zip(lines, tokens, lines[2:], strict=False):
        first = token.line != before
        gap = 0.0 if first or token.parted else min(token.gap, 5.0) / 2
        described.append((first, token.line != after, gap, token.parted, min(5 * (1 - token.certainty), 2.0)))
    return np.array(described)


def _places(lettering: Lettering) -> np.ndarray:
    if not lettering.placings:
        return np.zeros((len(lettering.tokens), _PLACE_FEATURES))
    letters = dict.fromkeys((token.line for token in lettering.tokens), 0)
    for token in lettering.tokens:
        letters[token.line] += len(stem(token.text).encode())
    placings = [lettering.placings[line] for line in letters]
    wordy = [placing for placing, count in zip(placings, letters.values(), strict=True) if count > 2] or placings
    tallest, largest = max(p.height for p in wordy), max(p.height * p.length for p in wordy)
    steps = [(0.0,) * 7, *(_step(before, after) for before, after in pairwise(placings))]
    by_line = {
        line: (
            *(1.0, *(placing.way == way for way in Way)),
            *(math.log(lettering.elongation) - 2, min(placing.height, 1.5), min(abs(placing.right), 1.0) * 2),
            *(math.log(placing.height / tallest), math.log(placing.height * placing.length / largest) / 2),
            *(math.log(placing.length * 3 / placing.height / max(count, 1)) / 2, math.log(count + 1) / 2),
            *_reach(placing, lettering.elongation),
            *step,
        )
        for (line, count), placing, step in zip(letters.items(), placings, steps, strict=True)
    }
    return np.array([by_line[token.line] for token in lettering.tokens]).clip(-3, 3)


def _extent(placing: Placing) -> tuple[float, float]:
    """Down the face, and across it."""
    return (placing.height, placing.length) if placing.way == Way.ACROSS else (placing.length, placing.height)


def _reach(placing: Placing, elongation: float) -> tuple[float, float, float]:
    half = _extent(placing)[0] / 2
    head, foot = (placing.down - half) / elongation, (placing.down + half) / elongation
    return 2 * head - 1, 2 * foot - 1, max(5 * head - 3.5, 0.0)


def _step(before: Placing, after: Placing) -> tuple[float, ...]:
    """From one line to the next."""
    (down_a, across_a), (down_b, across_b) = _extent(before), _extent(after)
    height = max(before.height, after.height)
    down = (abs(after.down - before.down) - (down_a + down_b) / 2) / height
    across = (abs(after.right - before.right) - (across_a + across_b) / 2) / height
    beyond, below = (across, down) if after.way == Way.ACROSS else (down, across)
    growth = math.log(after.height / before.height)
    return (
        *(before.way != after.way, 2 * growth, 2 * abs(growth), beyond < -0.5),
        *(math.asinh(2 * max(beyond, -0.5)), math.asinh(2 * max(below, -1.0)), math.asinh(max(down, across))),
    )
