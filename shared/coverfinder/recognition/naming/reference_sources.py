"""The reference, or what Open Library's search found, as a source for the naming step."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from coverfinder.books.titles import fold, surname
from coverfinder.recognition.naming.sources import Listing
from coverfinder.reference.store import Reference
from coverfinder.reference.works import ReferenceWork

_RETRIEVED = 36
_BY_WORDS, _BY_LETTERS = 7, 2  # how many of those are laid over the face, which is what takes the time
_UNCREDITED_NAMESAKES = 3
_CREDITED = 75  # percent alike, for a surname to be somewhere in the text
_OPEN_LIBRARY_WORKS = 40_000_000
_MOST_READERS = 300  # beyond which a book is no likelier to be the one on this spine


@dataclass(frozen=True)
class ReferenceSource:
    reference: Reference

    @property
    def size(self) -> int:
        return self.reference.summary.works

    def listings(self, lines: Sequence[str]) -> list[Listing[ReferenceWork]]:
        return list(map(_listing, _shortlist(self.reference.find(lines, _RETRIEVED), "".join(lines).replace(" ", ""))))


@dataclass(frozen=True)
class SearchResults:
    works: Sequence[ReferenceWork]
    size: int = _OPEN_LIBRARY_WORKS

    def listings(self, lines: Sequence[str]) -> list[Listing[ReferenceWork]]:
        return list(map(_listing, self.works))


def is_credited(author: str, text: str) -> bool:
    """Roughly, in folded text without spaces."""
    return fuzz.partial_ratio(surname(author), text) >= _CREDITED


def _shortlist(works: Sequence[ReferenceWork], text: str) -> list[ReferenceWork]:
    """Namesakes and duplicates would fill it, and a title with several slips shares few whole words with the text."""
    seen: Counter[tuple[str, str]] = Counter()
    likeness: dict[ReferenceWork, float] = {}
    for work in works:
        title = fold(work.main_title).replace(" ", "")
        credited = next((surname(author) for author in work.authors[:3] if is_credited(author, text)), "")
        seen[title, credited] += 1
        if seen[title, credited] <= _UNCREDITED_NAMESAKES:
            likeness[work] = min(len(title), len(text)) * (fuzz.partial_ratio(title, text) / 50 - 1) + len(credited)
    kept = list(likeness)
    return kept[:_BY_WORDS] + sorted(kept[_BY_WORDS:], key=lambda work: -likeness[work])[:_BY_LETTERS]


def _listing(work: ReferenceWork) -> Listing[ReferenceWork]:
    """The prior is against a work that has no readers."""
    return Listing(work.full_title, work.authors, work.key, work, math.log1p(min(work.readers, _MOST_READERS)))
