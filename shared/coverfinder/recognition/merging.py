"""One list from two recognisers, in which each physical book appears once."""

from dataclasses import replace

from coverfinder.photos import areas
from coverfinder.recognition.outlines.rows import rows_of
from coverfinder.recognition.results import Candidate, Findings, Match, Unknown

_SAME_BOOK = 0.6  # share of an outline that lies inside another


def merged(seen: Findings, read: Findings) -> Findings:
    """A match by sight stands. A doubtful detection keeps its exact outline, and takes what the lettering says."""
    read_matches = [one for one in read.matches if not any(_is_on(one, match) for match in seen.matches)]
    read_unknown = [one for one in read.unknown if not any(_is_on(one, match) for match in seen.matches)]
    matches, unknown = [*seen.matches], []
    for doubt in seen.unknown:
        named = next((one for one in read_matches if _is_on(one, doubt)), None)
        if named is None:
            texts = sorted((one for one in read_unknown if _is_on(one, doubt)), key=lambda one: -len(one.text))
            read_unknown = [one for one in read_unknown if one not in texts]
            unknown.append(_with_text(doubt, texts[0]) if texts else doubt)
        elif any(candidate.book.work_id == named.book.work_id for candidate in doubt.candidates):
            read_matches.remove(named)
            matches.append(replace(named, corners=doubt.corners))
    return Findings(matches + read_matches, unknown + read_unknown)


def arranged(found: Findings) -> Findings:
    """With each book's row and position, counted over matches and unknowns together."""
    books: list[Match | Unknown] = [*found.matches, *found.unknown]
    for row, members in enumerate(rows_of([book.corners for book in books]), 1):
        for position, number in enumerate(members, 1):
            books[number] = replace(books[number], row=row, position=position)
    return Findings([b for b in books if isinstance(b, Match)], [b for b in books if isinstance(b, Unknown)])


def _is_on(lettering: Match | Unknown, sighted: Match | Unknown) -> bool:
    """Whether the lettering belongs to the sighted book, and not to a smaller one that lies on top of it."""
    if areas.share_inside(lettering.corners, sighted.corners) < _SAME_BOOK:
        return False
    if isinstance(lettering, Match) and isinstance(sighted, Match) and lettering.by == "barcode":
        return lettering.book.work_id == sighted.book.work_id or sighted.book.provisional
    return True


def _with_text(doubt: Unknown, read: Unknown) -> Unknown:
    best: dict[int, Candidate] = {}
    for candidate in sorted(doubt.candidates + read.candidates, key=lambda one: -one.score):
        best.setdefault(candidate.book.id, candidate)
    return replace(read, corners=doubt.corners, kind=doubt.kind, candidates=list(best.values()))
