"""Finding a book's words among those read on a face, however they were split, run together or misread."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from coverfinder.recognition.naming.wording import Token


@dataclass(eq=False)
class Piece:
    text: str
    token: Token
    place: float  # in reading order


@dataclass(frozen=True)
class Found:
    piece: Piece
    quality: float  # 1 when exact


class Pool:
    """The words of a face that are not yet accounted for."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        pairs = [(term, token) for token in tokens for term in token.terms]
        self.pieces = [Piece(term, token, place) for place, (term, token) in enumerate(pairs)]

    def take_all(self, wanted: Sequence[str]) -> list[Found | None]:
        """Long words first: they are the surest, and cutting them out of run-together text frees the short ones."""
        found: list[Found | None] = [None] * len(wanted)
        order = sorted(range(len(wanted)), key=lambda i: -len(wanted[i]))
        joined = "".join(wanted)
        for i in order:
            found[i] = self._take_exact(wanted[i], [(hit.piece.place + i - j) for j, hit in enumerate(found) if hit])
        for i in order:
            found[i] = found[i] or self._take_exact(wanted[i], []) or self._take_rough(wanted[i], joined)
        return found

    def take_name(self, name: str) -> Found | None:
        """Names are short and many, so only a close likeness counts, and a publisher's never."""
        before = list(self.pieces)
        hit = self.take_all([name])[0]
        if hit and hit.quality >= 0.6 and (hit.quality == 1 or hit.piece.token.role != "printing"):
            return hit
        self.pieces = before
        return None

    def _take_exact(self, term: str, expected: list[float]) -> Found | None:
        same = [piece for piece in self.pieces if piece.text == term]
        if not same:
            return None
        piece = min(same, key=lambda p: min((abs(p.place - place) for place in expected), default=-p.token.size))
        self.pieces.remove(piece)
        return Found(piece, 1.0)

    def _take_rough(self, term: str, context: str) -> Found | None:
        """Split by a stray space, run together with its neighbours, or misread."""
        texts = [piece.text for piece in self.pieces]
        for i, text in enumerate(texts):
            if term in text and (
                len(term) >= 4
                or (len(text) > 2 and fuzz.partial_ratio(text, context) > 85 and len(text) <= len(context))
            ):
                return self._cut(i, text.index(term), text.index(term) + len(term), 1.0)
            if term.startswith(text):
                for end in range(i + 2, min(i + len(term), len(texts)) + 1):
                    if "".join(texts[i:end]) == term:
                        return self._join(i, end, 1.0)
        if len(term) < 3 or not term.isalpha():
            return None
        pairs = [a + b for a, b in pairwise(texts)]
        best = process.extractOne(term, texts + pairs, scorer=fuzz.ratio, score_cutoff=66 if len(term) > 3 else 80)
        if best and Levenshtein.distance(term, best[0]) <= max(len(term) // 3, 1):
            start = best[2] % len(texts)
            return self._join(start, start + 1 + (best[2] >= len(texts)), _likeness(term, best[0]))
        for i, text in enumerate(texts):
            if len(text) > len(term) + 2 >= 7 and (at := fuzz.partial_ratio_alignment(term, text, score_cutoff=80)):
                return self._cut(i, at.dest_start, at.dest_end, _likeness(term, text[at.dest_start : at.dest_end]))
        return None

    def _join(self, start: int, end: int, quality: float) -> Found:
        piece = self.pieces[start]
        del self.pieces[start:end]
        return Found(piece, quality)

    def _cut(self, index: int, start: int, end: int, quality: float) -> Found:
        piece = self.pieces[index]
        rests = [(piece.text[:start], -0.1), (piece.text[end:], 0.1)]
        self.pieces[index : index + 1] = [Piece(text, piece.token, piece.place + by) for text, by in rests if text]
        return Found(piece, quality)


def _likeness(term: str, read: str) -> float:
    """Letters lost at an end say less against a word than letters changed."""
    edits = Levenshtein.distance(term, read) * (0.6 if read in term else 1.0)
    return max(0.2, 0.9 - 1.3 * edits / len(term))
