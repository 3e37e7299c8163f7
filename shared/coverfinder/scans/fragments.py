"""One finding for each book of a photo, where a cover's blurb, sticker or barcode was outlined on its own too."""

import numpy as np

from coverfinder.photos.geometry import side_lengths
from coverfinder.recognition.results import SURE_PROPOSAL, Match, PhotoResult, Unknown

_HELD_UP = 0.2  # the share of the photo that one cover fills when it is what the photo is of
_BACKGROUND = 0.4  # of that cover's area


def whole_books(result: PhotoResult) -> list[Match | Unknown]:
    """In the result's order. Of the findings on one book, the one that says most stands for it."""
    found: list[Match | Unknown] = [*result.matches, *result.unknown]
    kept: list[Match | Unknown] = []
    for one in sorted(found, key=_worth, reverse=True):
        if not any(_is_one_book(one, other) for other in kept):
            kept.append(one)
    subject = max((_area(one) for one in found if _kind(one) == "cover"), default=0.0)
    least = _BACKGROUND * subject if subject >= _HELD_UP * result.width * result.height else 0
    told = [one for one in kept if _is_telling(one) or _area(one) >= least] or kept[:1]
    return [one for one in found if any(one is other for other in told)]


def _worth(one: Match | Unknown) -> tuple[int, float]:
    if isinstance(one, Match):
        return 2, one.confidence + (one.by == "barcode")
    return bool(one.isbn), max([one.sureness, *(candidate.score for candidate in one.candidates)]) + _area(one) * 1e-9


def _is_telling(one: Match | Unknown) -> bool:
    return isinstance(one, Match) or bool(one.isbn) or one.sureness >= SURE_PROPOSAL


def _is_one_book(one: Match | Unknown, better: Match | Unknown) -> bool:
    if _kind(one) == _kind(better) == "spine":
        return False
    if isinstance(one, Match) and isinstance(better, Match):
        is_code = "barcode" in (one.by, better.by)
        return one.book.work_id == better.book.work_id and (is_code or _holds_middle(better, one))
    return _holds_middle(better, one) or _holds_middle(one, better)


def _holds_middle(outer: Match | Unknown, inner: Match | Unknown) -> bool:
    quad = np.array(outer.corners)
    edges, towards = np.roll(quad, -1, axis=0) - quad, np.mean(inner.corners, axis=0) - quad
    turns = edges[:, 0] * towards[:, 1] - edges[:, 1] * towards[:, 0]
    return bool((turns > 0).all() or (turns < 0).all())


def _kind(one: Match | Unknown) -> str:
    return one.by if isinstance(one, Match) else one.kind


def _area(one: Match | Unknown) -> float:
    width, height = side_lengths(one.corners)
    return width * height
