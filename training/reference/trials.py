"""Faces whose books are known, with their own proposals and what one reference offers for them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_signs import Found, TitleOption, title_options
from coverfinder.recognition.naming.reference_sources import ReferenceSource
from coverfinder.recognition.naming.weighing import fitted
from training.naming.examples import Example
from training.proposals.owners import KeyedBook


@dataclass(frozen=True, eq=False)
class Trial:
    """One photo against one reference."""

    example: Example
    own: Sequence[Proposal]
    found: Sequence[Sequence[Found]]
    works: int  # in the reference

    @classmethod
    def of(cls, example: Example, own: Sequence[Proposal], source: ReferenceSource) -> "Trial":
        return cls(example, own, [fitted(face, source) for face in example.faces], source.size)

    @cached_property
    def books(self) -> list[KeyedBook | None]:
        return [truth and KeyedBook(truth.title, "; ".join(truth.authors)) for truth in self.example.truths]

    @cached_property
    def options(self) -> list[list[TitleOption]]:
        return title_options(self.example.faces, self.own, self.found, self.works)

    def thinned(self, absent_share: float, rng: random.Random) -> "Trial":
        """As if the reference lacked that share of the photo's books. Their namesakes and relatives stay."""
        absent = {book for book in dict.fromkeys(self.books) if book and rng.random() < absent_share}
        found = [
            [one for one in own if not (book in absent and is_right(book, one.listing.title, one.listing.authors))]
            for book, own in zip(self.books, self.found, strict=True)
        ]
        return replace(self, found=found)


def is_right(book: KeyedBook | None, title: str | None, authors: Sequence[str] = ()) -> bool:
    return book is not None and book.has_title(title) and book.allows(authors)
