"""What keeps mending from taking a book for its sequel, its namesake or another volume.

Stored text has lost its layout, which is what tells "Dune Messiah" from "Dune" beside an imprint. So a probability
alone changes no record: the book must also account for each word that was taken for the title.
"""

from collections.abc import Iterator, Sequence

from coverfinder.books.likeness import foreign_words, holds_title, is_slip, share_an_author
from coverfinder.books.records import Book
from coverfinder.books.titles import fold, split_title, without_article
from coverfinder.recognition.naming.proposals.lexicon import lexicon
from coverfinder.recognition.naming.proposals.of_text import propose_from_text
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.proposals.word_classes import IMPRINTS, PUBLISHER_WORDS
from coverfinder.recognition.naming.weighing import Weighed
from coverfinder.recognition.results import SURE_PROPOSAL

_PRINTING = IMPRINTS | PUBLISHER_WORDS
_LONE_TITLE_LETTERS = 6


def is_reading_of(one: Weighed[Book], text: str, own: Proposal) -> bool:
    book, features = one.listing.record, one.fit.features
    if one.fit.contradicts:
        return False
    runs_on = features.word_runs_on + features.text_runs_on + features.connective_left
    # The first release often took the author or a subtitle for the title, and so says nothing of the rest.
    if not own.sureness and features.surname > 0.4 and runs_on < 0.5 and not holds_title(own.title or "", book.title):
        own = Proposal(f"{book.title.partition(':')[0]} {own.title or ''}")
    return accounts_for(book.full_title, book.authors, text, own, book.series or "")


def accounts_for(title: str, authors: Sequence[str], text: str, own: Proposal, series: str = "") -> bool:
    known, true = " ".join([title, series, *authors]), split_title(title)

    def is_explained(words: str) -> bool:
        return _PRINTING.issuperset(foreign_words(words, known))

    for proposal in _namings(text, own):
        read, names = split_title(proposal.title or ""), " ".join(proposal.authors)
        if read.volume not in ("", true.volume) and not is_explained(read.volume):
            return False
        if not is_explained(read.main) or (true.subtitle and not is_explained(read.subtitle)):
            continue
        if holds_title(read.main, title):
            is_anyones = not authors or not proposal.sureness  # the first release took any words for an author
            if is_anyones or is_explained(names) or share_an_author(proposal.authors, authors):
                return True
        elif is_explained(names) and holds_title(names, title):  # the two were swapped
            return True
    return is_explained(text)


def _namings(text: str, own: Proposal) -> Iterator[Proposal]:
    """What may be the title and authors in the text. A sure proposal has no rival."""
    yield own
    if own.sureness < SURE_PROPOSAL and (again := propose_from_text(text)).sureness >= max(own.sureness, 0.5):
        yield again


def only_tidies(own: Proposal, again: Proposal) -> bool:
    """Without its layout, text is trusted to mend spaces and slips and to part title from author, but no more."""
    old, new, names = own.title or "", again.title or "", " ".join(again.authors)
    if (fold(old), own.authors) == (fold(new), again.authors):
        return False
    is_sure = own.sureness >= SURE_PROPOSAL
    is_swap = not is_sure and not foreign_words(new, " ".join(own.authors))
    is_whole = _PRINTING.issuperset(foreign_words(old, new if is_sure else f"{new} {names}"))
    return is_whole and (is_swap or not foreign_words(new, old))


def is_lone_slip(text: str, book: Book) -> bool:
    """The text is the title and no more, but for a slip that makes a word which does not exist."""
    read, true = (without_article(words) for words in (fold(text), split_title(book.title).main))
    letters = [words.replace(" ", "") for words in (read, true)]
    if len(letters[1]) < _LONE_TITLE_LETTERS or split_title(book.full_title).volume or not is_slip(*letters):
        return False
    odd = [word for word in read.split() if word not in true.split()]
    return bool(odd) and all(map(str.isalpha, odd)) and read.isascii() and not lexicon().rows(odd).any()
