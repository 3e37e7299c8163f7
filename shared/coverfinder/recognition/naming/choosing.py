"""Naming the faces of one photo together, so that each line of text and each book counts once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from coverfinder.books.records import Book
from coverfinder.index.title_index import TitleIndex
from coverfinder.photos.areas import area, share_inside, shared_area
from coverfinder.photos.boxes import TextBox, axis_of, quarter_turn
from coverfinder.photos.geometry import as_corners, side_lengths
from coverfinder.recognition.naming.evidence import entry_of, log_odds, rough_share
from coverfinder.recognition.naming.proposals import propose
from coverfinder.recognition.naming.wording import Token, tokenise
from coverfinder.recognition.reading.lettering import Face, main_direction
from coverfinder.recognition.results import SURE, Candidate, Match, Unknown

MATCH_PROBABILITY = 0.75
_WORKS_WEIGHED = 4
_CANDIDATES = 3
_SHELF_SPINES = 4
_LEAST_SHARE = 0.5  # of a title, or else its author, for a book to be a candidate at all


@dataclass(frozen=True, eq=False)
class Naming:
    face: Face
    tokens: list[Token]
    candidates: list[Candidate]  # one edition of each work, likeliest first; what their scores leave of 1 is "none"

    @property
    def probability(self) -> float:
        return self.candidates[0].score if self.candidates else 0.0

    @property
    def book(self) -> Book | None:
        return self.candidates[0].book if self.probability >= MATCH_PROBABILITY else None

    def finding(self) -> Match | Unknown:
        corners = as_corners(self.face.quad)
        if self.book:
            return Match(self.book, self.face.kind, round(min(self.probability, 0.999), 3), corners)
        title, authors = propose(self.tokens)
        candidates = [Candidate(candidate.book, round(candidate.score, 4)) for candidate in self.candidates]
        return Unknown(corners, self.face.text, title, authors, candidates[:_CANDIDATES], self.face.kind)


def judge(face: Face, titles: TitleIndex) -> Naming:
    tokens = tokenise(face.lines, titles)
    if not tokens:
        return Naming(face, tokens, [])
    lines = [" ".join(term for token in line for term in token.terms) for _, line in groupby(tokens, lambda t: t.line)]
    text = "".join(token.key for token in tokens)
    works: dict[int, dict[str, Book]] = {}
    for book in titles.shortlist(lines):
        works.setdefault(book.work_id, {}).setdefault(book.title, book)
    shares = {work: rough_share(entry_of(next(iter(books.values()))), text) for work, books in works.items()}
    best = []
    for work in sorted(works, key=lambda work: -shares[work])[:_WORKS_WEIGHED]:
        if shares[work] >= _LEAST_SHARE:
            editions = [(log_odds(entry_of(book), tokens), book) for book in works[work].values()]
            best.append(max(editions, key=lambda edition: edition[0]))
    best.sort(key=lambda edition: -edition[0])
    entries = [entry_of(book) for _, book in best]
    best = [best[i] for i, entry in enumerate(entries) if not any(entry.may_be(other, text) for other in entries[:i])]
    weights = np.exp([odds for odds, _ in best])
    scores = weights / (1 + weights.sum())
    return Naming(face, tokens, [Candidate(book, float(p)) for (_, book), p in zip(best, scores, strict=True)])


def name_faces(faces: Sequence[Face], titles: TitleIndex) -> list[Naming]:
    """Where an edge was missed or imagined, the names that result decide how the faces are cut."""
    verdicts = [part for face in faces for part in _split(judge(face, titles), titles)]
    verdicts = _joined(verdicts, titles)
    spines = sum(verdict.face.kind == "spine" and bool(verdict.tokens) for verdict in verdicts)
    if spines >= _SHELF_SPINES or any(verdict.probability >= SURE for verdict in verdicts):
        return verdicts
    # Nothing shows that these are books at all, and many a street sign is also a title.
    return [replace(v, candidates=[replace(c, score=0.8 * c.score) for c in v.candidates]) for v in verdicts]


def _split(whole: Naming, titles: TitleIndex) -> list[Naming]:
    """Two books, if each side of some clear lane down the spine names one."""
    face = whole.face
    long_words = [token.key for token in whole.tokens if len(token.key) > 3]
    repeats = len(set(long_words)) <= 0.7 * len(long_words)
    if (whole.probability > 0.99 and not repeats) or face.kind != "spine":
        return [whole]
    across = -quarter_turn(axis_of(face.quad))
    lengthwise = [
        line.box.grown(-0.3 * line.box.height).quad for line in face.lines if abs(line.box.along @ across) < 0.5
    ]
    lanes = sorted((min(quad @ across), max(quad @ across)) for quad in lengthwise)
    for cut in range(1, len(lanes)):
        start, end = max(lane[1] for lane in lanes[:cut]), lanes[cut][0]
        if start >= end:
            continue
        before = [line for line in face.lines if line.box.centre @ across < (start + end) / 2]
        after = [line for line in face.lines if line not in before]
        a, b, c, d = face.quad
        share = ((start + end) / 2 - (a + d) @ across / 2) / side_lengths(face.quad)[0]
        top, bottom = a + share * (b - a), d + share * (c - d)
        left = judge(Face.of(np.array([a, top, bottom, d]), before), titles)
        if left.probability > SURE:
            right = judge(Face.of(np.array([top, b, c, bottom]), after), titles)
            if right.probability > SURE:
                return [left, right]
    return [whole]


def _joined(verdicts: list[Naming], titles: TitleIndex) -> list[Naming]:
    """One book, if two faces that touch show the same one from two sides, or name it only when read as one."""
    kept: list[Naming] = []
    for verdict in sorted(verdicts, key=lambda verdict: -area(verdict.face.quad)):
        for i, other in enumerate(kept):
            if verdict.book and other.book:
                if verdict.book.work_id == other.book.work_id and _two_sides(verdict.face, other.face):
                    break
            elif both := _read_as_one(verdict, other, titles):
                kept[i] = both
                break
        else:
            kept.append(verdict)
    return kept


def _two_sides(a: Face, b: Face) -> bool:
    """Copies that touch are lettered the same way; a book's spine and its cover are not."""
    crosswise = abs(main_direction(a.lines) @ main_direction(b.lines)) < 0.8
    return one_book(a.quad, b.quad) or ((crosswise or a.kind != b.kind) and _touch(a.quad, b.quad))


def _read_as_one(a: Naming, b: Naming, titles: TitleIndex) -> Naming | None:
    best = max(a.probability, b.probability)
    if not (a.tokens and b.tokens and 0.01 < best < SURE and _touch(a.face.quad, b.face.quad)):
        return None
    quad = TextBox.around(np.concatenate([a.face.quad, b.face.quad])).quad
    if area(quad) > 1.5 * (area(a.face.quad) + area(b.face.quad)):
        return None
    both = judge(Face.of(quad, a.face.lines + b.face.lines), titles)
    return both if both.probability > SURE else None


def _touch(a: np.ndarray, b: np.ndarray) -> bool:
    if np.abs(a[0] - b[0]).max() > np.ptp(a, axis=0).max() + 2 * np.ptp(b, axis=0).max():
        return False
    margin = 0.2 * min(*side_lengths(a), *side_lengths(b))
    return shared_area(TextBox.around(a).grown(margin).quad, b) > 0


def one_book(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether two outlines with the same name are parts of one book. Copies are alike, and stand side by side."""
    if max(share_inside(a, b), share_inside(b, a)) > 0.5:
        return True
    small, large = sorted((area(a), area(b)))
    return small < 0.4 * large and _touch(a, b)
