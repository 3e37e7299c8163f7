"""What an owner with no list gets from the reference: right proposals, and what accept-all makes of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from coverfinder.books.titles import work_key
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.results import SURE_PROPOSAL
from training.proposals.owners import keyed_photos, paired

_BANDS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1.001)


def summary(
    data: Path, proposed: Mapping[Path, Sequence[Proposal]], made: Sequence[Proposal] | None = None
) -> Iterator[str]:
    """By photo of `data`/owners. `made` has accept-all's records, or else they are foreseen from the sureness."""
    keyed, absent = keyed_photos(data), (data / "dumps/absent.txt").read_text(encoding="utf-8").splitlines()
    books = [book for photo in proposed for book in keyed[photo]]
    legible = [book for book in books if book.legible]
    found = sum(
        bool(book and book.legible and book.title not in absent and book.has_author(proposal.authors))
        for photo, proposals in proposed.items()
        for book, proposal in zip(paired(keyed[photo], proposals, False), proposals, strict=True)
    )
    known = sum(book.title not in absent for book in legible)
    titled = sorted((one for own in proposed.values() for one in own if one.title), key=lambda one: -one.sureness)
    records: dict[str, Proposal] = {}
    for proposal in titled:
        records.setdefault(work_key(proposal.title, proposal.authors), proposal)
    distinct = list(records.values())
    verdicts = [(one.sureness, bool(book)) for one, book in zip(distinct, paired(books, distinct, True), strict=True)]
    accepted = [right for sureness, right in verdicts if sureness >= SURE_PROPOSAL]
    if made is not None:
        accepted = [bool(book) for book in paired(books, made, True)]
    good, junk = sum(accepted), len(accepted) - sum(accepted)
    yield (
        f"{found} of {known} referenced books proposed with their author ({found / known:.0%}); of {len(legible)} "
        f"books accept-all makes {good} right records ({good / len(legible):.0%}) and {junk} junk "
        f"({junk / max(len(accepted), 1):.1%} of its records)"
    )
    bands = ((low, [right for sureness, right in verdicts if low <= sureness < high]) for low, high in pairwise(_BANDS))
    yield "right, by sureness: " + ", ".join(f"from {low:g} {sum(band)}/{len(band)}" for low, band in bands)
