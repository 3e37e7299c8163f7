"""Whether a name that was read, with its slips and lost spaces, is that of a given book. Errs towards no."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import partial_ratio

from coverfinder.books.titles import ARTICLES, fold, number, split_title, surname, without_article

_FOUND = 75  # out of 100: a slip in four letters
_MAX_LETTERS = 400
_IDLE_WORDS = ARTICLES | {"and", "by", "of", "i", "vol", "volume", "novel"}


def holds(text: str, part: str) -> bool:
    """Whether folded text has the folded part in it, whatever the spaces, and slips apart."""
    text, part = text.replace(" ", "")[:_MAX_LETTERS], part.replace(" ", "")[:_MAX_LETTERS]
    if len(part) < 5:
        return part in text
    return partial_ratio(part, text.ljust(len(part))) >= _FOUND


def foreign_words(text: str, known: str) -> list[str]:
    """The words of `text` that `known` does not account for. A number must be there as a number."""
    known = fold(known)
    words = known.split()
    numbers = set(map(number, words))

    def is_known(word: str) -> bool:
        if value := number(word):
            return value in numbers
        is_stray = len(word) < 3 and word.isascii() and word.isalpha()
        return is_stray or holds(known, word) or (len(word) == 4 and any(is_slip(word, other) for other in words))

    return [word for word in fold(text).split() if word not in _IDLE_WORDS and not is_known(word)]


def is_slip(a: str, b: str) -> bool:
    """Equal but for one letter, or two in a long word. Short words must be equal."""
    shorter = min(len(a), len(b))
    return OSA.distance(a, b, score_cutoff=2) <= (shorter >= 4) + (shorter >= 10)


def share_an_author(a: Sequence[str], b: Sequence[str]) -> bool:
    return any(_is_one_person(ours, theirs) for ours in a for theirs in b)


def holds_title(text: str, title: str) -> bool:
    return holds(fold(text), without_article(split_title(title).main))


def may_be_one_title(a: str, b: str) -> bool:
    """For titles whose main parts agree: neither volumes nor subtitles tell them apart."""
    first, second = split_title(a), split_title(b)
    shorter, longer = sorted((first.subtitle, second.subtitle), key=len)
    return first.volume == second.volume and not foreign_words(shorter, longer)


def _is_one_person(a: str, b: str) -> bool:
    """By surname, to which a reading may have glued the given name, unless the given names clearly differ."""
    x, y = surname(a), surname(b)
    if not (x and y and (is_slip(x, y) or (min(len(x), len(y)) >= 5 and (x.endswith(y) or y.endswith(x))))):
        return False
    ours, theirs = ([word for word in fold(name).split() if word != last] for name, last in ((a, x), (b, y)))
    return not (ours and theirs) or any(p[0] == q[0] or is_slip(p, q) for p in ours for q in theirs)
