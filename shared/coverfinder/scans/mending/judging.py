"""Naming stored text again, from the catalogue and the reference as they now are."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from coverfinder.books.details import Details
from coverfinder.books.likeness import foreign_words, share_an_author
from coverfinder.books.records import Book
from coverfinder.books.titles import fold, split_title, title_key
from coverfinder.catalogue.origins import is_persons
from coverfinder.index.title_index import TitleIndex
from coverfinder.recognition.naming.from_reference import ReferenceProposal, propose_from_reference, with_proposal
from coverfinder.recognition.naming.proposals.of_text import propose_from_text
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_sources import ReferenceSource
from coverfinder.recognition.naming.sources import CatalogueSource, Listing
from coverfinder.recognition.naming.weighing import Weighed, by_itself, fitted
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.results import SURE, SURE_PROPOSAL
from coverfinder.reference.store import Reference
from coverfinder.scans.mending.cases import OpenDoubt, ScannedRecord
from coverfinder.scans.mending.mendings import Absorption, Renaming, Rereading
from coverfinder.scans.mending.safeguards import accounts_for, is_lone_slip, is_reading_of, only_tidies
from coverfinder.scans.observing import leading_book
from coverfinder.scans.store.sightings import Observation

_CANDIDATES = 3
_LEAST_SCORE = 0.05
_NEARLY_SURE = 0.85
_USUAL_CATALOGUE = 17_000  # that the naming step's weights were fitted for
_MAX_PRIOR = 1.5  # log-odds that a short list gains over that one


@dataclass(frozen=True)
class StoredEvidence:
    """What there is to judge by, and what of it is new."""

    titles: TitleIndex
    size: int  # of the catalogue
    unverified: Mapping[int, bool]  # as `cases.unverified_books` gives
    changed: Container[int] | None  # books, since the last time; None if any may be
    reference: Reference | None
    is_new_reference: bool

    def is_news(self, book_id: int) -> bool:
        return self.changed is None or book_id in self.changed


@dataclass(frozen=True)
class _Shortlist(CatalogueSource):
    books: Sequence[Book]
    prior: float

    def listings(self, lines: Sequence[str]) -> list[Listing[Book]]:
        return [Listing(book.full_title, book.authors, book.work_id, book, self.prior) for book in self.books]


def judge_record(record: ScannedRecord, evidence: StoredEvidence) -> Absorption | Renaming | None:
    """By the strongest evidence first: a barcode, the owner's own books, the reference, and a better view."""
    return (
        _by_barcode(record, evidence)
        or _by_catalogue(record, evidence)
        or _by_reference(record, evidence)
        or _by_better_view(record)
    )


def judge_doubt(doubt: OpenDoubt, evidence: StoredEvidence) -> Rereading | None:
    observed = _proposed_again(doubt, evidence)
    scores, settled_as = dict(observed.candidates), None
    books = evidence.titles.shortlist([fold(observed.text)]) if observed.text else []
    # The photo was weighed with its layout, so the scores that it gave stand until their books change.
    stale = () if doubt.fresh or evidence.changed is None else evidence.changed
    news = {b.id for b in books if b.id in stale or (b.id not in scores and (doubt.fresh or evidence.is_news(b.id)))}
    for one in _weighed(observed.text, books, evidence) if news else []:
        book = one.listing.record
        if book.id not in news or (one.probability < _LEAST_SCORE and book.id not in scores):
            continue
        fits = is_reading_of(one, observed.text, _proposal_of(observed))
        if fits and one.probability >= SURE and book.id not in scores:
            settled_as = book.id
        scores[book.id] = round(min(one.probability, 0.999 if fits else 0.5), 3)
    holder = evidence.titles.with_isbn(observed.isbn) if observed.isbn else None
    if holder and holder.id not in dict(observed.candidates):
        scores[settled_as := holder.id] = 1.0
    if scores != dict(observed.candidates):
        ranked = sorted(scores.items(), key=lambda pair: -pair[1])[:_CANDIDATES]
        works = {book.id: book.work_id for book in books}
        leading = leading_book([(book_id, works.get(book_id, -book_id), score) for book_id, score in ranked])
        observed = replace(observed, candidates=ranked, suggested_id=leading)
    if observed == doubt.observed:
        return None
    return Rereading(doubt, observed, settled_as if settled_as == observed.suggested_id else None)


def _proposed_again(doubt: OpenDoubt, evidence: StoredEvidence) -> Observation:
    """A scrap, which was given no title, gets none."""
    observed = doubt.observed
    own = _proposal_of(observed)
    offers = [own]
    if observed.title and observed.text and not observed.sureness and doubt.fresh:  # of the first release
        again = propose_from_text(observed.text)
        if fold(again.title or "") == fold(observed.title) or only_tidies(own, again):
            offers.append(again)
        own = again
    if evidence.reference and evidence.is_new_reference:
        if observed.isbn and (work := evidence.reference.with_isbn(observed.isbn)):
            offers.append(ReferenceProposal.of_isbn(work))
        elif observed.title and (found := _from_reference(observed.text, own, evidence.reference)):
            return with_proposal(observed, found)
    best = max(offers, key=lambda offer: offer.sureness)
    return observed if best is offers[0] else with_proposal(observed, best)


def _by_barcode(record: ScannedRecord, evidence: StoredEvidence) -> Absorption | Renaming | None:
    held = record.details
    isbn = held.isbn or next((view.isbn for view in record.views if view.isbn), None)
    if isbn is None or (not held.isbn and is_persons(record.origins.get("isbn"))):
        return None
    if (holder := evidence.titles.with_isbn(isbn)) and holder.id != record.id and not holder.provisional:
        return Absorption(record, holder.id)
    work = evidence.reference.with_isbn(isbn) if evidence.reference else None
    if work and (record.origins.get("title") != "reference" or not held.isbn):
        return Renaming(record, Details(work.full_title, work.authors, isbn, year=work.year), "reference")
    if held.isbn or holder:
        return None
    return Renaming(record, replace(held, isbn=isbn), record.origins.get("title", "read"))


def _by_catalogue(record: ScannedRecord, evidence: StoredEvidence) -> Absorption | None:
    def is_stronger(book: Book) -> bool:
        is_referenced = evidence.unverified.get(book.id)
        return is_referenced is None or (is_referenced and not evidence.unverified.get(record.id))

    for text in _texts(record):
        books = list(filter(is_stronger, evidence.titles.shortlist([fold(text)])))
        if not any(record.fresh or evidence.is_news(book.id) or evidence.is_news(record.id) for book in books):
            continue
        slips = [book for book in books if not record.details.authors and is_lone_slip(text, book)]
        if len({book.work_id for book in slips}) == 1 and not foreign_words(record.details.title, text):
            return Absorption(record, slips[0].id)
        for best in _weighed(text, books, evidence)[:1]:
            if _is_beyond_doubt(best) and is_reading_of(best, text, _own_proposal(record)):
                return Absorption(record, best.listing.record.id) if _allows(record, best.listing.authors) else None
    return None


def _is_beyond_doubt(one: Weighed[Book]) -> bool:
    """A stray number, as on a library label, keeps naming just short of sure. Whole title and author outweigh it."""
    seen = one.fit.features
    is_whole = seen.title_share > 0.9 and seen.surname > 0.4 and not seen.volume_unlisted
    return one.probability >= (_NEARLY_SURE if is_whole else SURE)


def _by_reference(record: ScannedRecord, evidence: StoredEvidence) -> Renaming | None:
    if not evidence.reference or record.origins.get("title") != "read":
        return None
    own = _own_proposal(record)
    # A view that has a proposal was compared with the reference when it was read.
    for text in _texts(record) if evidence.is_new_reference else _unproposed_texts(record):
        found = _from_reference(text, own if own.sureness else propose_from_text(text), evidence.reference)
        if not (found and found.title and found.sureness >= SURE and _allows(record, found.authors)):
            continue
        if accounts_for(found.title, found.authors, text, own):
            return Renaming(record, Details(found.title, found.authors, year=found.year), "reference")
    return None


def _by_better_view(record: ScannedRecord) -> Renaming | None:
    if record.origins.get("title") == "reference" or not record.fresh:
        return None
    own = _own_proposal(record)
    offers = [view for view in record.fresh if view.title]
    again = map(propose_from_text, _unproposed_texts(record))
    offers += [with_proposal(record.fresh[0], proposal) for proposal in again if only_tidies(own, proposal)]
    best = max(offers, key=lambda view: view.sureness, default=None)
    if not (best and best.title and best.sureness >= SURE_PROPOSAL and best.sureness > own.sureness):
        return None
    if not (record.details.provisional or _may_be_misread(record, best.title)) or not _allows(record, best.authors):
        return None
    is_same_title = title_key(best.title) == title_key(record.details.title)
    authors = best.authors or (record.details.authors if is_same_title else ())
    return Renaming(record, Details(best.title, authors, year=best.year), best.origin)


def _may_be_misread(record: ScannedRecord, title: str) -> bool:
    """Another book can take a spot's place, so a better view must show what the first one did, and the same volume."""
    volume = split_title(record.details.full_title).volume
    first = " ".join([record.details.title, *record.details.authors, record.views[0].text])
    words, strange = fold(title).split(), foreign_words(title, first)
    return volume in ("", split_title(title).volume) and (
        not strange or (2 * len(strange) <= len(words) and not foreign_words(record.details.title, title))
    )


def _weighed(text: str, books: Sequence[Book], evidence: StoredEvidence) -> list[Weighed[Book]]:
    prior = min(max(math.log(_USUAL_CATALOGUE / max(evidence.size, 1)), 0), _MAX_PRIOR)
    return by_itself(fitted(Face.from_text(text), _Shortlist(evidence.titles, books, prior)))


def _from_reference(text: str, own: Proposal, reference: Reference) -> ReferenceProposal | None:
    (found,) = propose_from_reference([Face.from_text(text)], [own], ReferenceSource(reference))
    return found if isinstance(found, ReferenceProposal) else None


def _allows(record: ScannedRecord, authors: Sequence[str]) -> bool:
    """An author whom a person has given is not up for debate."""
    held = record.details.authors
    return not (held and authors and is_persons(record.origins.get("authors"))) or share_an_author(held, authors)


def _own_proposal(record: ScannedRecord) -> Proposal:
    held = record.details
    if held.provisional:
        return Proposal()
    surenesses = [view.sureness for view in record.views if view.title == held.title]
    is_real = record.origins.get("title") == "reference"
    return Proposal(held.full_title, tuple(held.authors), 1.0 if is_real else max(surenesses, default=0.0))


def _proposal_of(observed: Observation) -> Proposal:
    return Proposal(observed.title, tuple(observed.authors), observed.sureness)


def _texts(record: ScannedRecord) -> list[str]:
    """Its own name stands in for what was read if that is lost, and joins it if it is a real book's."""
    texts = [view.text for view in record.views if view.text]
    if not record.details.provisional and (not texts or record.origins.get("title") == "reference"):
        texts.insert(0, " ".join([record.details.full_title, *record.details.authors[:1]]))
    return list(dict.fromkeys(texts))


def _unproposed_texts(record: ScannedRecord) -> list[str]:
    """Of new views that were taken for this very record, or were stored by the first release."""
    return [view.text for view in record.fresh if view.text and not view.sureness]
