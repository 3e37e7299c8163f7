"""Proposals for books that were read in a photo."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from coverfinder.photos.boxes import axis_of, quarter_turn
from coverfinder.photos.geometry import side_lengths
from coverfinder.recognition.naming.proposals.doubts import doubts_of
from coverfinder.recognition.naming.proposals.proposing import Proposal, propose_all
from coverfinder.recognition.naming.proposals.tokens import Lettering, Placing, Token, Way
from coverfinder.recognition.reading.lettering import Face

_CLASS_NUMBER = re.compile(r"\b\d{3}\b")
_LENGTHWISE = 0.7  # the cosine of 45 degrees


def propose_shelf(faces: Sequence[Face]) -> list[Proposal]:
    """For the books of one photo, which show each other's language and volumes."""
    letterings = [lettering_of(face) for face in faces]
    if _share_a_class_number(faces) and not any(face.label for face in faces):
        letterings = [replace(lettering, labelled=True) for lettering in letterings]
    return propose_all(letterings)


def _share_a_class_number(faces: Sequence[Face]) -> bool:
    """Then they have a library's labels, of a form that was not set apart, and a stray number is no volume."""
    numbers = Counter(number for face in faces for number in set(_CLASS_NUMBER.findall(face.text)))
    return max(numbers.values(), default=0) >= max(3, len(faces) / 4)


def propose(face: Face) -> Proposal:
    return propose_shelf([face])[0]


def lettering_of(face: Face) -> Lettering:
    if face.unread_script:
        return Lettering([], [])
    if not face.has_layout:
        return Lettering.of_text(face.text)
    width, length = (max(float(side), 1.0) for side in side_lengths(face.quad))
    down = axis_of(face.quad)
    head = face.quad[:2].mean(axis=0)
    placings = []
    for line in face.lines:
        box, offset = line.box, (line.box.centre - head) / width
        cosine = box.along @ down
        way = Way.DOWN if cosine > _LENGTHWISE else Way.UP if cosine < -_LENGTHWISE else Way.ACROSS
        height, run = (max(side, 1.0) / width for side in (box.height, box.length))
        placings.append(Placing(way, height, run, float(offset @ down), float(-offset @ quarter_turn(down))))
    tokens = [
        Token(word.text, number, word.certainty, word.gap, doubts=doubts)
        for number, line in enumerate(face.lines)
        for word, doubts in zip(line.words, doubts_of(line), strict=True)
    ]
    return Lettering(tokens, placings, length / width, bool(face.label))
