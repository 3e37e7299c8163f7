"""A made-up book as the reader would give it: laid out on a spine or a cover, and read with faults."""

import math
import random
import string
from dataclasses import dataclass, field
from itertools import pairwise

from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.tokens import Lettering, Placing, Role, Token, Way, is_unspaced
from training.proposals.books import MadeBook, Words
from training.proposals.library import Example

# The median size of lettering, against the title's, and the spread of its logarithm.
_SIZES = {
    Role.TITLE: (1.0, 0.0),
    Role.SUBTITLE: (0.6, 0.22),
    Role.AUTHOR: (0.88, 0.3),
    Role.SERIES: (0.6, 0.45),
    Role.VOLUME: (0.85, 0.3),
    Role.EDITION: (0.55, 0.3),
    Role.IMPRINT: (0.55, 0.3),
    Role.BLURB: (0.45, 0.3),
    Role.LABEL: (0.6, 0.35),
    Role.OTHER: (0.7, 0.5),
}
_ACROSS = {Role.IMPRINT: 0.55, Role.VOLUME: 0.65, Role.LABEL: 0.6, Role.BLURB: 0.4, Role.EDITION: 0.3}
_LOGOS = "0O★•①日山中一十品图司巴"  # what the reader makes of a picture
_SCRAPS = string.ascii_letters + string.digits + _LOGOS


@dataclass
class _Line:
    words: Words
    way: Way
    height: float
    pitch: float  # a letter's width, in heights
    along: float = 0.0  # its centre, the way that the spine reads
    right: float = 0.0
    wide_gaps: dict[int, float] = field(default_factory=dict)

    @property
    def length(self) -> float:
        letters = sum(len(word) * (2 if is_unspaced(word) else 1) + 1 for word, _ in self.words)
        return self.height * (self.pitch * (letters + sum(self.wide_gaps.values())) + 0.2)

    @property
    def span(self) -> float:
        return self.height if self.way == Way.ACROSS else self.length


def print_book(book: MadeBook, rng: random.Random) -> Example:
    is_cover = rng.random() < 0.05
    way = Way.UP if rng.random() < (0.03 if book.language in ("en", "nl", "zh", "ja") else 0.65) else Way.DOWN
    way = Way.ACROSS if is_cover or rng.random() < 0.07 else way
    lines, length = _lay_out(book, way, is_cover, rng)
    elongation = rng.uniform(1.3, 1.7) if is_cover else max(length, rng.uniform(3.5, 9))
    tokens, roles, placings = [], [], []
    whole = any(role == Role.TITLE for role, _ in book.phrases)
    blur = rng.choice([0.02, 0.02, 0.06, 0.25])
    for line in lines:
        read = _read(line, blur, len(placings), rng)
        whole &= [text for text, role in line.words if role == Role.TITLE] == [
            text for text, _, role in read if role == Role.TITLE
        ]
        if read:
            tokens += [token for _, token, _ in read]
            roles += [role for _, _, role in read]
            along = line.along * elongation / length
            down = elongation - along if way == Way.UP else along
            placings.append(Placing(line.way, line.height * rng.lognormvariate(0, 0.07), line.length, down, line.right))
    for i, role in enumerate(roles):
        if role == Role.MORE_AUTHOR and (i == 0 or roles[i - 1] not in (Role.AUTHOR, Role.MORE_AUTHOR)):
            roles[i] = Role.AUTHOR
    if rng.random() < 0.1:
        return Example(Lettering([Token(token.text) for token in tokens], []), list(roles), whole)
    return Example(Lettering(tokens, placings, elongation), list(roles), whole)


def _lay_out(book: MadeBook, way: Way, is_cover: bool, rng: random.Random) -> tuple[list[_Line], float]:
    """The lines in reading order, and the length that they take."""
    size = rng.uniform(0.08, 0.2) if is_cover else rng.uniform(0.25, rng.choice([0.7, 1.15]))
    uniform, capitals = rng.random() < 0.3, rng.random() < 0.5
    phrases = list(book.phrases)
    if way == Way.UP:  # what stands at the foot is then read first
        foot = [p for p in phrases if p[0] == Role.LABEL or (p[0] == Role.IMPRINT and rng.random() < 0.7)]
        phrases = foot[::-1] + [phrase for phrase in phrases if phrase not in foot]
    while rng.random() < 0.2 or not phrases:
        phrases.insert(rng.choice([0, len(phrases), rng.randint(0, len(phrases))]), (Role.OTHER, _scrap(rng)))
    blocks: list[list[_Line]] = []
    for role, words in phrases:
        median, spread = _SIZES[role]
        median *= 0.8 if role == Role.AUTHOR and book.is_study else 1.0
        spread /= 2 if role == Role.SERIES and book.language in ("zh", "ja") else 1
        alike = uniform and (role == Role.AUTHOR or (role == Role.SUBTITLE and rng.random() < 0.4))
        height = min(size * (1.0 if alike else median * rng.lognormvariate(0, spread)), 1.25)
        across = rng.random() < ((0.4 if book.is_study else 0.14) if role == Role.AUTHOR else _ACROSS.get(role, 0.03))
        upper = capitals if rng.random() < 0.6 else rng.random() < 0.5
        words = words if role == Role.LABEL else _in_case(words, role, upper, rng)
        if role == Role.TITLE and len(words) > 1 and rng.random() < 0.04:  # its first word stands upright
            blocks.append(_block(words[:1], role, Way.ACROSS, height * 0.6, rng))
            words = words[1:]
        block = _block(words, role, Way.ACROSS if across else way, height, rng)
        if role != Role.OTHER and rng.random() < 0.04:  # an ornament beside it
            line = rng.choice(block)
            line.words = rng.choice([_scrap(rng) + line.words, line.words + _scrap(rng)])
        if not (blocks and _joined(blocks[-1], block, rng)):
            blocks.append(block)
    along = rng.uniform(0.2, 1.5) * (size if is_cover else 1.0)
    for block, after in pairwise([*blocks, []]):
        along += _place(block, along, rng)
        runs_on = after and block[-1].words[-1][1] == after[0].words[0][1] == Role.TITLE
        along += size * rng.lognormvariate(-1.0 if runs_on else 0.6, 0.9) if after else rng.uniform(0.1, 0.7)
    lines = [line for block in blocks for line in block]
    if lines[0 if way == Way.UP else -1].words[-1][1] in (Role.IMPRINT, Role.LABEL):
        return lines, along
    foot = along * rng.uniform(0.0, rng.choice([0.25, 0.6]))  # a logo, a label, or nothing
    for line in lines:
        line.along += foot * (way == Way.UP)
    return lines, along + foot


def _scrap(rng: random.Random) -> Words:
    letters = rng.choice([_SCRAPS, _SCRAPS, string.ascii_uppercase, string.ascii_lowercase, string.digits, _LOGOS])
    return [("".join(rng.choices(letters, k=rng.choice([1, 1, 1, 2, 2, 3]))), Role.OTHER)]


def _in_case(words: Words, role: Role, upper: bool, rng: random.Random) -> Words:
    if upper:
        small_stay = rng.random() < 0.1
        return [(word if small_stay and word in classes.SMALL_WORDS else word.upper(), kind) for word, kind in words]
    lower = rng.random() < (0.4 if role == Role.IMPRINT else 0.08)
    return [(word.lower(), kind) for word, kind in words] if lower else words


def _block(words: Words, role: Role, way: Way, height: float, rng: random.Random) -> list[_Line]:
    """One phrase, broken into lines."""
    pitch = rng.lognormvariate(-1.02, 0.27)
    letters = sum(len(word) + 1 for word, _ in words)
    if way == Way.ACROSS:
        longest = max(len(word) * (2 if is_unspaced(word) else 1) for word, _ in words)
        height = min(height, rng.uniform(0.75, 1.0) / (pitch * max(longest, rng.randint(1, 9))))
        cuts, used = [], 0
        for i, (word, kind) in enumerate(words):
            if i and ((used + len(word)) * pitch * height > 1 or kind == Role.AUTHOR or rng.random() < 0.15):
                cuts, used = [*cuts, i], 0
            used += len(word) + 1
    else:
        count = 1 + (rng.random() < min(letters / 70, 0.65)) + (rng.random() < letters / 300)
        people = [i for i, (_, kind) in enumerate(words) if i and kind == Role.AUTHOR]
        cuts = people if people and count > 1 else sorted(rng.sample(range(1, len(words)), min(count, len(words)) - 1))
        if people and all(words[i - 1][1] != Role.OTHER and words[i - 1][0][-1] != "," for i in people):
            cuts = people if rng.random() < 0.8 else cuts
        height = min(height, 1.3 / (len(cuts) + 1))
    lines = [_Line(words[start:end], way, height, pitch) for start, end in pairwise([0, *cuts, len(words)])]
    if role in (Role.TITLE, Role.AUTHOR) and len(lines) > 1 and rng.random() < 0.35:
        # Some words are set large. What only leads up to them, or joins them, is set small.
        slight = [any(w.lower() in classes.SMALL_WORDS for w, _ in (line.words[0], line.words[-1])) for line in lines]
        for line, small in zip(lines, slight if any(slight) else [True] + [False] * len(cuts), strict=True):
            line.height *= rng.uniform(0.45, 0.85) if small else rng.uniform(0.9, 1.3)
    return lines


def _joined(before: list[_Line], after: list[_Line], rng: random.Random) -> bool:
    """Phrases that follow closely are read as one line, and on a thick spine one may lie under the other."""
    last, first = before[-1], after[0]
    if last.way != first.way or first.way == Way.ACROSS:
        return False
    alike = abs(math.log(last.height / first.height)) < 0.35
    subtitle = first.words[0][1] == Role.SUBTITLE
    if sum(line.height for line in before + after) < 1.2 and rng.random() < (0.55 if subtitle else 0.12):
        before += after
        return True
    if len(before) > 1 or len(after) > 1 or rng.random() > (0.55 if alike else 0.2):
        return False
    if rng.random() < (0.5 if subtitle else 0.1):
        mark = rng.choice([":", ":", "-"] if subtitle else ["•", "•", "-", "/", ","])
        word, role = last.words[-1]
        last.words = [
            *last.words[:-1],
            *([(word + mark, role)] if mark in ":," else [(word, role), (mark, Role.OTHER)]),
        ]
    last.wide_gaps[len(last.words)] = rng.choice([0.0, rng.uniform(0, 1), rng.uniform(0, 2.5)])
    last.words, last.height = last.words + first.words, max(last.height, first.height)
    return True


def _place(block: list[_Line], start: float, rng: random.Random) -> float:
    """Returns the length taken."""
    if block[0].way == Way.ACROSS or rng.random() < 0.2:  # one after another
        along, spacing = start, rng.uniform(-0.15, 0.5)
        for line in block:
            line.along, line.right = along + line.span / 2, rng.gauss(0, 0.05)
            along += line.span + spacing * line.height
        return along - start
    span, centred = max(line.span for line in block), rng.random() < 0.5
    right = sum(line.height for line in block) * 0.42 + rng.gauss(0, 0.05)
    for line in block:
        line.along, line.right = start + (span if centred else line.span) / 2, right - 0.42 * line.height
        right -= line.height * rng.uniform(0.7, 1.0)
    return span


def _read(line: _Line, blur: float, number: int, rng: random.Random) -> list[tuple[str, Token, Role]]:
    """Each word that was read, as far as it shows; then as it was read; and its role."""
    words = list(enumerate(line.words))
    if rng.random() < blur / 4:
        return []
    if rng.random() < 0.02 + blur / 4:  # hidden by a label, a shadow or the photo's edge
        first = rng.random() < 0.5
        words = words[rng.randrange(len(words)) :] if first else words[: rng.randint(1, len(words))]
        i, (text, role) = words[first - 1]
        if len(text) > 4 and rng.random() < 0.6:
            cut = rng.randint(2, len(text) - 2)
            words[first - 1] = (i, (text[cut:] if first else text[:cut], role))
    read = []
    for i, (shown, role) in words:
        if shown.lower() in classes.SMALL_WORDS and rng.random() < 0.02 + blur / 4:
            continue
        text, certainty = shown, 1 - rng.lognormvariate(math.log(blur / 40), 2.0)
        if shown.isalpha() and rng.random() < blur * (0.5 if role == Role.TITLE else 1.0):
            letters = string.ascii_uppercase if shown.isupper() else string.ascii_lowercase
            for _ in range(0 if is_unspaced(shown) else rng.choice([1, 1, 2, 3])):
                at = rng.randrange(len(text))
                text = text[:at] + rng.choice(letters) + text[at + 1 :]
            certainty = rng.uniform(0.7, 0.99)
        elif role == Role.OTHER and len(shown) < 4:
            certainty = rng.uniform(0.6, 1.0)
        parted = rng.random() < (0.12 if i in line.wide_gaps else 0.03)
        gap = max(rng.gauss(0.65 if rng.random() < 0.88 else 1.8, 0.35) + line.wide_gaps.get(i, 0.0), 0.0)
        read.append((shown, Token(text, number, max(certainty, 0.5), gap, parted and bool(read)), role))
    return read
