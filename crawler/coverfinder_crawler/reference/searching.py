"""With no reference, Open Library's search offers the candidates for each open doubt."""

from collections.abc import Iterator

from coverfinder.recognition.naming.from_reference import ReferenceProposal, propose_from_reference, with_proposal
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_sources import SearchResults
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.results import SURE_PROPOSAL
from coverfinder.reference.works import ReferenceWork
from coverfinder.scans.store.proposals import doubt_to_search, mark_searched, replace_proposal
from coverfinder.scans.store.sightings import Observation
from coverfinder.sources.searches import search_words
from coverfinder.sources.store import lookups
from coverfinder_crawler.crawling import Crawler
from coverfinder_crawler.errors import StopError
from coverfinder_crawler.review import answer_lookups


def search_for_doubts(crawler: Crawler) -> Iterator[bool]:
    """After each doubt, whether its book was found. Raises `StopError` if Open Library fails or refuses."""
    while sighting := doubt_to_search(crawler.catalogue):
        observed = sighting.observed
        proposal = _by_isbn(crawler, observed) or _by_words(crawler, observed)
        with crawler.catalogue.transaction():
            if proposal:
                replace_proposal(crawler.catalogue, sighting.id, with_proposal(observed, proposal))
            mark_searched(crawler.catalogue, sighting.id)
        yield isinstance(proposal, ReferenceProposal)


def _by_isbn(crawler: Crawler, observed: Observation) -> Proposal | None:
    works = _ask(crawler, observed.isbn) if observed.isbn else []
    return ReferenceProposal.of_isbn(works[0]) if works else None


def _by_words(crawler: Crawler, observed: Observation) -> Proposal | None:
    """The search wants every word right, so a slip in the title or in the author is got round by leaving that out."""
    if not observed.title:
        return None
    own, face = Proposal(observed.title, tuple(observed.authors), observed.sureness), Face.from_text(observed.text)
    questions = [search_words(observed.title, own.authors), search_words(observed.title.partition(": ")[0])]
    questions += map(search_words, own.authors[:1])
    works: list[ReferenceWork] = []
    proposal = None
    for question in dict.fromkeys(filter(None, questions)):
        works += _ask(crawler, question)
        (proposal,) = propose_from_reference([face], [own], SearchResults(works))
        if isinstance(proposal, ReferenceProposal) and proposal.sureness >= SURE_PROPOSAL:
            break
    return proposal


def _ask(crawler: Crawler, question: str) -> list[ReferenceWork]:
    """By the queue of lookups, which remembers answers, keeps to the rate and takes a person's question too."""
    lookup = lookups.ask(crawler.catalogue, question)
    answer_lookups(crawler)
    lookup = lookups.get_lookup(crawler.catalogue, lookup.id)
    if lookup.state != "done":
        raise StopError(lookup.error or "Open Library has been switched off")
    return [
        ReferenceWork(0, *book.title.partition(": ")[::2], tuple(book.authors), book.year, book.readers)
        for book in lookup.records
    ]
