"""The reference, or what Open Library's search found, as a source for the naming step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from coverfinder.recognition.naming.sources import Listing
from coverfinder.reference.store import Reference
from coverfinder.reference.works import ReferenceWork

_SHORTLIST = 12
_OPEN_LIBRARY_WORKS = 40_000_000
_MOST_READERS = 300  # beyond which a book is no likelier to be the one on this spine


@dataclass(frozen=True)
class ReferenceSource:
    reference: Reference

    @property
    def size(self) -> int:
        return self.reference.summary.works

    def listings(self, lines: Sequence[str]) -> list[Listing[ReferenceWork]]:
        return list(map(_listing, self.reference.find(lines, _SHORTLIST)))


@dataclass(frozen=True)
class SearchResults:
    works: Sequence[ReferenceWork]
    size: int = _OPEN_LIBRARY_WORKS

    def listings(self, lines: Sequence[str]) -> list[Listing[ReferenceWork]]:
        return list(map(_listing, self.works))


def _listing(work: ReferenceWork) -> Listing[ReferenceWork]:
    """The prior is against a work that has no readers."""
    return Listing(work.full_title, work.authors, work.key, work, math.log1p(min(work.readers, _MOST_READERS)))
