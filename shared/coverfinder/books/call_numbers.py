"""Call numbers as libraries print them on labels, found among other text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

_CUTTER = r"(?: ?\. ?| )[A-Z015]\d{1,4}[a-z]?\b"
_YEAR = r" (?:1[5-9]|20)\d\d[a-z]?\b"
_COPY = r"(?: (?:[cCvV]|[vV]ol|[pP]t|[nN]o|[eE]x)[. ]{0,2}\d{1,3}\b)*"
_MARK = r" ?(?:[A-Z](?:[a-z1]{2}(?![a-z\d])|[A-Z]{2,3}\b|[A-Z][a-z]\b|\d{1,4}[a-z]{0,2}\b)|[^\W\x00-\u036f]{1,2}\b)"
_FACETS = r"(?:[.:/+-]\d{1,7}| ?\([\w.:-]{1,8}\))"
_COLLECTION = r"(?:(?:[JYRIQ]|YA|REF|Ref) ?)?"
_FICTION = r"(?:J ?|YA ?)?(?:[BEFJNPT]|YA|SF|FIC|Fic|FICTION|Fiction|MYS|BIO|Krimi|KRIMI|Roman|ROM|[A-Z][NPTR])"
_AS_LETTERS = str.maketrans("015", "OIS")


class Likeness(IntEnum):
    """How much a text looks like a call number."""

    PART = 1  # of one, or something else
    PLAIN = 2  # whole, but "100 Art" may also be a title
    UNMISTAKABLE = 3


_FORMS = [
    (likeness, re.compile(rf"(?<!\S)(?:{pattern})"))
    for likeness, pattern in (
        (Likeness.UNMISTAKABLE, rf"[A-Z]{{1,3}} ?\d{{1,4}}(?: ?\. ?\d{{1,4}})?(?:{_CUTTER}){{1,3}}{_YEAR}{_COPY}"),
        (Likeness.UNMISTAKABLE, rf"{_COLLECTION}(?=\d{{3}}|[\d.]+\()\d{{1,3}}{_FACETS}+{_MARK}(?:{_YEAR})?{_COPY}"),
        (Likeness.PLAIN, rf"{_COLLECTION}\d{{1,2}}{_FACETS}+{_MARK}(?:{_YEAR})?{_COPY}"),
        (Likeness.UNMISTAKABLE, r"[A-Z]{1,2}\d{2,3}\.\d{1,4}(?:[ /]\d{1,4}\b)+"),
        (Likeness.PLAIN, rf"[A-Z]{{1,3}} ?\d{{1,4}}(?: ?\. ?\d{{1,4}})?(?:{_CUTTER}){{1,3}}{_COPY}"),
        (Likeness.PLAIN, rf"{_COLLECTION}(?:\d{{3}}|\d\d(?= [A-Z][a-z])){_MARK}(?:{_YEAR})?{_COPY}"),
        (Likeness.PLAIN, rf"{_FICTION} (?:[A-Z][a-z]{{2}}|[A-Z]{{3,4}})$"),
        (Likeness.PART, rf"(?:\S{{1,3}} )?(?:\d*\.\d+ )?\.?[A-Z]\d{{2,4}}\b(?:{_CUTTER})*(?:{_YEAR})?{_COPY}"),
        (Likeness.PART, r"(?:[A-Z]{1,3} ?)?\d{2,4}\.\d{1,6}\b"),
    )
]


@dataclass(frozen=True)
class CallNumber:
    text: str
    likeness: Likeness
    span: tuple[int, int]  # in the text where it was found


def find_call_number(text: str) -> CallNumber | None:
    """The Library of Congress's, Dewey's, the UDC's or China's, or a genre and the start of a surname."""
    found = [(likeness, len(match[0]), match) for likeness, form in _FORMS for match in form.finditer(text)]
    if not found:
        return None
    likeness, _, match = max(found, key=lambda one: one[:2])
    return CallNumber(_spelt(match[0]), likeness, match.span())


def in_order_with(text: str, before: str, after: str) -> str:
    """Labels run in order, so one that is misread or cut short starts as the two around it both do."""
    shared = []
    for first, second in zip(before.split()[:-1], after.split(), strict=False):
        if _bare(first) != _bare(second):
            break
        shared.append(first)
    words, start = text.split(), _bare("".join(shared))
    cut = min(range(len(words)), key=lambda cut: Levenshtein.distance(_bare("".join(words[:cut])), start))
    edits = Levenshtein.editops(_bare("".join(words[:cut])), start)
    changed = sum(edit.tag != "insert" for edit in edits)
    is_near = (changed <= 1 and len(edits) <= len(start) / 2) or start.endswith(_bare("".join(words[:cut])))
    if not (cut and edits and is_near) or _bare(words[cut]) in map(_bare, shared):
        return text
    return " ".join(shared + words[cut:])


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text)


def _spelt(text: str) -> str:
    """With a letter wherever the form calls for one and its look-alike digit was read."""
    first, *rest = re.sub(r"(?<=\d) ?\. (?=\d)|(?<=\d) \.(?=\d)", ".", text).split()
    lettered = first[0].isalpha() and bool(re.search(r"[ .][A-Z]\d", text))
    cutters: Sequence[int] = range(0 if first[-1].isdigit() else 1, len(rest)) if lettered else ()
    for i, word in enumerate(rest):
        if i in cutters and re.fullmatch(r"\.?\d{2,4}", word) and not re.fullmatch(_YEAR.strip(), word):
            rest[i] = re.sub(r"\d", lambda digit: digit[0].translate(_AS_LETTERS), word, count=1)
        elif re.fullmatch(r"[A-Z](?:[a-z]1|1[a-z])", word):
            rest[i] = word.replace("1", "l")
    return " ".join([first, *rest])
