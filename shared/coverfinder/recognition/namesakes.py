"""Whether a spine that reads as a known book, but does not look just like it, is another copy or another book."""

from rapidfuzz import fuzz

from coverfinder.books.records import Book
from coverfinder.books.titles import fold
from coverfinder.recognition.naming.fit import fit
from coverfinder.recognition.naming.proposals.word_classes import SMALL_WORDS
from coverfinder.recognition.naming.spelling import worth
from coverfinder.recognition.naming.transcript import ReadWord, Transcript
from coverfinder.recognition.reading.lettering import Face

_CLEAR = 0.8
_SAME_WORD = 75  # per cent of its letters
_NAME_LETTERS = 4
_LARGE_NUMBER = 0.5  # of the largest lettering
_SURNAME_SEEN, _SURNAME_UNSEEN = 0.5, 0.25


class Namesake:
    """A face that is taken for `book`."""

    def __init__(self, face: Face, book: Book) -> None:
        self._book, self._transcript = book, Transcript(face)
        self._strange = _besides(self._transcript, " ".join((book.full_title, *book.authors)))
        self._lacks_author = bool(book.authors) and self._surname_on(self._transcript) < _SURNAME_UNSEEN

    @property
    def is_suspect(self) -> bool:
        """Whether it bears a number that the record has not, or other words in place of the author."""
        return self._has_number(self._strange) or self._has_other_name(self._strange)

    def differs_from(self, learned: Face) -> bool:
        """Whether the book's learned spine lacks that number, or has its author where this has other words."""
        added = [word for word in _besides(self._transcript, learned.text) if word in self._strange]
        is_credited = self._surname_on(Transcript(learned)) > _SURNAME_SEEN
        return self._has_number(added) or (is_credited and self._has_other_name(added))

    def _has_other_name(self, words: list[ReadWord]) -> bool:
        return self._lacks_author and any(word.text.isalpha() and worth(word.text) >= _NAME_LETTERS for word in words)

    def _surname_on(self, transcript: Transcript) -> float:
        return fit(transcript, self._book.full_title, self._book.authors).features.surname

    def _has_number(self, words: list[ReadWord]) -> bool:
        largest = max((word.size for word in self._transcript.words), default=0)
        return any(word.text.isdecimal() and word.size > _LARGE_NUMBER * largest for word in words)


def _besides(transcript: Transcript, text: str) -> list[ReadWord]:
    """The clear words about the work that `text` does not have."""
    words = fold(text).split()

    def is_there(word: str) -> bool:
        return word in words if word.isdecimal() else fuzz.partial_ratio(word, "".join(words)) >= _SAME_WORD

    telling = [word for word in transcript.words if word.clarity > _CLEAR and not word.is_printing]
    return [word for word in telling if word.text not in SMALL_WORDS and not is_there(word.text)]
