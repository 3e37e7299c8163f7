"""One list from two recognisers, in which each physical book appears once."""

from collections.abc import Sequence
from dataclasses import replace

from coverfinder.photos import areas
from coverfinder.recognition.outlines.rows import rows_of
from coverfinder.recognition.results import Candidate, Findings, Match, Unknown

_SAME_BOOK = 0.6  # share of an outline that lies inside another
_SAME_OUTLINE, _LOOSE_OUTLINE = 0.5, 0.3  # overlap


def merged(seen: Findings, read: Findings) -> Findings:
    """A match by sight stands. A doubtful cover keeps its exact outline, and takes what the lettering says.

    A spine keeps the outline that it was read in, so that learning its look changes nothing but how sure its name is.
    """
    matches: list[Match] = []
    unknown: list[Unknown] = []
    left: list[Match | Unknown] = [*read.matches, *read.unknown]
    for match in seen.matches:
        both, used = _with_reading(match, left) if match.by == "spine" else (match, _all_on(match, left))
        matches.append(both)
        left = [one for one in left if one not in used]
    for doubt in seen.unknown:
        on_it = _all_on(doubt, left)
        named = next((one for one in on_it if isinstance(one, Match)), None)
        texts = sorted((one for one in on_it if isinstance(one, Unknown)), key=lambda one: -len(one.text))
        if doubt.kind == "spine":
            if texts and not named:
                left[left.index(texts[0])] = _with_candidates(texts[0], doubt)
            elif _covered(doubt, [*matches, *left]) < 1 - _SAME_BOOK:
                unknown.append(doubt)
        elif named is None:
            left = [one for one in left if one not in texts]
            whole = _with_candidates(texts[0], doubt) if texts else doubt
            unknown.append(replace(whole, corners=doubt.corners, kind=doubt.kind))
        elif any(candidate.book.work_id == named.book.work_id for candidate in doubt.candidates):
            left = [one for one in left if one is not named and one not in texts]
            matches.append(replace(named, corners=doubt.corners))
    spines = [match for match in matches if match.by == "spine"]
    unknown += [one for one in left if isinstance(one, Unknown) and (one.isbn or _covered(one, spines) < _SAME_BOOK)]
    return Findings(matches + [one for one in left if isinstance(one, Match)], unknown)


def _with_reading(seen: Match, read: Sequence[Match | Unknown]) -> tuple[Match, list[Match | Unknown]]:
    """A spine that is known by sight, and the reading that it takes in. Its picture may include a neighbour's edge."""
    shares = [areas.overlap(one.corners, seen.corners) for one in read]
    near = [
        one
        for _, one in sorted(zip(shares, read, strict=True), key=lambda pair: -pair[0])
        if _is_on(one, seen) or _is_on(seen, one)
    ]
    for one in near:
        if isinstance(one, Match) and one.book.work_id == seen.book.work_id:
            return replace(one, book=seen.book, confidence=max(one.confidence, seen.confidence)), [one]
    if near and max(shares) > _SAME_OUTLINE:
        return replace(seen, corners=near[0].corners, call_number=near[0].call_number, text=near[0].text), near[:1]
    return seen, []


def arranged(found: Findings) -> Findings:
    """With each book's row and position, counted over matches and unknowns together."""
    books: list[Match | Unknown] = [*found.matches, *found.unknown]
    for row, members in enumerate(rows_of([book.corners for book in books]), 1):
        for position, number in enumerate(members, 1):
            books[number] = replace(books[number], row=row, position=position)
    return Findings([b for b in books if isinstance(b, Match)], [b for b in books if isinstance(b, Unknown)])


def _all_on(sighted: Match | Unknown, read: Sequence[Match | Unknown]) -> list[Match | Unknown]:
    """With any that was read in a loose outline around it: one cover is one book."""

    def is_loose(one: Match | Unknown) -> bool:
        is_other = isinstance(one, Match) and isinstance(sighted, Match) and one.book.work_id != sighted.book.work_id
        return not is_other and _is_on(sighted, one) and areas.overlap(one.corners, sighted.corners) > _LOOSE_OUTLINE

    return [one for one in read if _is_on(one, sighted) or is_loose(one)]


def _covered(book: Unknown, others: Sequence[Match | Unknown]) -> float:
    return sum(areas.share_inside(book.corners, other.corners) for other in others)


def _is_on(lettering: Match | Unknown, sighted: Match | Unknown) -> bool:
    """Whether the lettering belongs to the sighted book, and not to a smaller one that lies on top of it."""
    if areas.share_inside(lettering.corners, sighted.corners) < _SAME_BOOK:
        return False
    if isinstance(lettering, Match) and isinstance(sighted, Match) and lettering.by == "barcode":
        return lettering.book.work_id == sighted.book.work_id or sighted.book.provisional
    return True


def _with_candidates(read: Unknown, doubt: Unknown) -> Unknown:
    best: dict[int, Candidate] = {}
    for candidate in sorted(doubt.candidates + read.candidates, key=lambda one: -one.score):
        best.setdefault(candidate.book.id, candidate)
    return replace(read, candidates=list(best.values()))
