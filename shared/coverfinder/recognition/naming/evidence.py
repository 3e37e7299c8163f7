"""How well one catalogue entry accounts for the words on a face, as log-odds against "a book that is not listed".

The rival to beat is the listed book's near relative: its sequel, its workbook, the same title by someone else. Found
words therefore count for a limited amount, while missing words, and prominent words left over, count against.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import fuzz

from coverfinder.books.records import Book
from coverfinder.books.titles import fold, number, split_title, stated_volume, surname
from coverfinder.recognition.naming.known_words import CONNECTIVES, IMPRINTS, SMALL_WORDS, VOLUME_WORDS
from coverfinder.recognition.naming.word_pool import Found, Piece, Pool
from coverfinder.recognition.naming.wording import Token, letter_count, phrases, terms

_NEVER_SURE = 2.0  # odds of 88%
_UNIQUE_TITLE_LETTERS = 15  # a shorter title is often some other author's too
_MAX_TERMS = 40  # of any one field


@dataclass(frozen=True)
class ListedTitle:
    """A book's fields, as terms."""

    title: list[str]
    subtitle: list[str]
    volume: str
    notes: list[str]
    surnames: list[str]
    given_names: list[str]

    def may_be(self, other: "ListedTitle", text: str) -> bool:
        """Whether the two could be one work: the same title, and no author against it but those that the text has."""
        same = [t for t in self.title if t not in SMALL_WORDS] == [t for t in other.title if t not in SMALL_WORDS]
        credited = all(any(name in text for name in entry.surnames) for entry in (self, other))
        return same and self.volume == other.volume and (credited or not (self.surnames and other.surnames))


@lru_cache(maxsize=4096)
def entry_of(book: Book) -> ListedTitle:
    parts = split_title(book.title)
    surnames = [name for name in map(surname, book.authors[:6]) if name]
    given = [term for author in book.authors[:6] for term in fold(author).split() if term not in surnames]
    title, subtitle, notes = (terms(text)[:_MAX_TERMS] for text in (parts.main, parts.subtitle, parts.notes))
    return ListedTitle(title, subtitle, parts.volume, notes, surnames, given)


def rough_share(entry: ListedTitle, text: str) -> float:
    """A quick upper guess at how much of the title and surname stand in the face's text, spaces taken out."""
    wanted = [term for term in entry.title if term not in SMALL_WORDS] or entry.title
    found = sum(
        letter_count(term) for term in wanted if term in text or fuzz.partial_ratio(term, text, score_cutoff=70)
    )
    share = found / max(sum(map(letter_count, wanted)), 1)
    return share * (1 + 0.02 * found) + 0.5 * any(name in text for name in entry.surnames)


def log_odds(entry: ListedTitle, tokens: Sequence[Token]) -> float:
    pool = Pool(tokens)
    title = pool.take_all(entry.title)
    hits = [hit for hit, term in zip(title, entry.title, strict=True) if hit and term not in SMALL_WORDS]
    hits = hits or [hit for hit in title if hit and all(term in SMALL_WORDS for term in entry.title)]
    author = _author_found(entry, pool)
    if not hits:
        return 7.0 * author - 13.0  # never a name, but the author's books are worth offering
    volume_seen = _take_volume(entry.volume, pool)
    subtitle = _share_found(entry.subtitle, pool)
    pool.take_all(entry.notes)
    size = max(hit.piece.token.size for hit in hits)
    clean = all(token.certainty > 0.97 for token in tokens if len(token.key) > 2)
    odds, shortfall = _title_odds(entry, title, clean)
    other_subtitle = bool(entry.subtitle) and subtitle < 0.3
    objections = _leftover_cost(pool.pieces, hits, size, other_subtitle)
    volume_cost = _volume_cost(entry, tokens, pool.pieces, size, volume_seen, subtitle)
    doubtful = shortfall > 0.25 or volume_cost >= 1 or _runs_on(pool.pieces, hits)
    doubtful |= objections > (4.5 if author >= 0.3 and not other_subtitle else 2.0)
    objections += volume_cost
    if author < 0.3:
        others = _strangers(tokens, pool.pieces)
        strangers = others if entry.surnames else 0
        # Likely the author or publisher of another book, unless the face has a second name to play that part.
        only_a_name = all(hit.piece.token.role != "word" for hit in hits) and (bool(entry.surnames) or others < 2)
        large_leftovers = sum(piece.token.size > 0.7 * size for piece in pool.pieces)
        objections += 0.5 * bool(entry.surnames) + 2.2 * min(strangers, 2)
        objections += 4.0 * only_a_name + 0.4 * min(large_leftovers, 3)
        common = sum(map(letter_count, entry.title)) < _UNIQUE_TITLE_LETTERS and subtitle < 0.3
        doubtful |= bool(strangers or only_a_name or shortfall > 0.1 or ((common or other_subtitle) and entry.surnames))
    odds += 4.0 * author + 2.0 * subtitle - objections
    return min(odds, _NEVER_SURE) if doubtful else odds


def _runs_on(left: Sequence[Piece], hits: Sequence[Found]) -> bool:
    """Whether the title's own line has further words, in the same breath."""
    places = {(hit.piece.token.line, hit.piece.token.phrase) for hit in hits}
    words = [piece for piece in left if piece.token.role == "word" and piece.text not in SMALL_WORDS]
    return any((piece.token.line, piece.token.phrase) in places and len(piece.text) > 2 for piece in words)


def _strangers(tokens: Sequence[Token], left: Sequence[Piece]) -> int:
    """Words that may name someone else: names, and words that stand alone. They may also be a co-author's."""
    lone = {token for token, *rest in phrases(tokens) if not rest and token.role == "word" and token.certainty > 0.9}
    named = [piece for piece in left if piece.token.role == "name" or piece.token in lone]
    return sum(piece.text.isalpha() and letter_count(piece.text) > 2 for piece in named)


def _title_odds(entry: ListedTitle, found: Sequence[Found | None], clean: bool) -> tuple[float, float]:
    """The odds, and how far the title falls short, from 0 to 1. A `clean` reading seldom loses a word."""
    letters = lost = cost = 0.0
    lost_number = False
    for term, hit in zip(entry.title, found, strict=True):
        slight = term in SMALL_WORDS
        byline = term in entry.surnames or term in entry.given_names  # it stands on all of that author's books
        weight = letter_count(term) * (0.5 if slight else 0.2 if byline else 1.0)
        quality = hit.quality if hit else 0.0
        letters += weight * quality
        lost += 0 if slight else weight * (1 - quality)
        numeral = number(term) is not None and term not in ("i", "one")
        lost_number |= numeral and hit is None
        cost += (1 - quality) * (0.25 if slight else 7.0 if numeral else 3.5 if clean else 2.0)
    places = [hit.piece.place for hit, term in zip(found, entry.title, strict=True) if hit and term not in SMALL_WORDS]
    disorder = sum(not -0.5 < b - a < 4.5 for a, b in pairwise(places))
    missing = lost / (letters + lost)
    odds = 2.6 * (math.log1p(min(letters, 24)) - 1) - cost - 5.0 * missing - 0.7 * disorder
    return odds, 1.0 if disorder or lost_number else missing


def _author_found(entry: ListedTitle, pool: Pool) -> float:
    """From 0 to a little over 1. A given name alone counts for little, but more than nothing."""
    best = 0.0
    for name in entry.surnames:
        if name.isascii():
            hit = pool.take_name(name)
            best = max(best, hit.quality * min(1.0, 0.4 + len(name) / 8) if hit else 0.0)
        else:
            share = _share_found(terms(name), pool)
            best = max(best, share if share > 0.6 else 0.0)
    given = pool.take_all(entry.given_names)
    return best + 0.25 * any(hit and len(name) > 2 for hit, name in zip(given, entry.given_names, strict=True))


def _share_found(wanted: Sequence[str], pool: Pool) -> float:
    found = zip(wanted, pool.take_all(wanted), strict=True)
    weighed = [(len(term), hit.quality if hit else 0.0) for term, hit in found if term not in SMALL_WORDS]
    return sum(weight * quality for weight, quality in weighed) / max(sum(weight for weight, _ in weighed), 1)


def _take_volume(volume: str, pool: Pool) -> bool:
    for piece in pool.pieces if volume else ():
        if volume in (number(piece.text.removeprefix("vol")), piece.text) and piece.token.role != "printing":
            pool.pieces = [p for p in pool.pieces if p is not piece and p.text not in VOLUME_WORDS]
            return True
    return False


def _volume_cost(
    entry: ListedTitle, tokens: Sequence[Token], left: Sequence[Piece], size: float, seen: bool, subtitle: float
) -> float:
    stated = stated_volume(" ".join(token.printed for token in tokens))
    known = {entry.volume, *map(number, entry.title + entry.subtitle + entry.notes)}
    numbers = [
        piece.token.size / size
        for piece in left
        if piece.text.isdecimal()
        and piece.text in piece.token.printed
        and 0 < int(piece.text[:9]) < 100
        and piece.token.certainty > 0.9
        and piece.token.role == "word"
    ]
    if stated and stated not in known:
        return 12.0 if entry.volume else 6.0
    if entry.volume and not seen:
        return 1.0 if subtitle > 0.7 else 12.0
    return 5.0 * min(max(numbers, default=0.0), 1.0) ** 2


def _leftover_cost(left: Sequence[Piece], hits: Sequence[Found], size: float, other_subtitle: bool) -> float:
    """Words that carry the title on, or outshine it, belong to another title."""
    title_lines = {hit.piece.token.line for hit in hits}
    title_phrases = {hit.piece.token.phrase for hit in hits}
    title_tokens = {hit.piece.token for hit in hits}
    next_to_title = {piece.token for piece in left if any(abs(piece.place - hit.piece.place) < 1.5 for hit in hits)}
    texts: dict[Token, str] = {}
    for piece in left:
        if piece.token.role == "word" and piece.text not in IMPRINTS:
            texts[piece.token] = texts.get(piece.token, "") + piece.text
    total = 0.0
    for phrase in phrases(list(texts)):
        cost = 0.0
        for token in phrase:
            letters = letter_count(texts[token])
            if token in title_tokens:
                cost += min(2.5 * letters * token.certainty**8, 6.0)  # the title's word is only part of a longer one
                continue
            weight = min(letters / 5, 1.0) ** 2 * min(max((token.certainty - 0.7) / 0.25, 0.0), 1.0)
            if texts[token] in SMALL_WORDS:
                weight = 0.35 if texts[token] in CONNECTIVES else 0.15
            if token.phrase in title_phrases:
                cost += weight * (6.0 + 5.0 * (token in next_to_title and token.line in title_lines))
            else:
                cost += weight * min(1.6 * (token.size / size) ** 3, 6.0)
        like_subtitle = len(phrase) >= 4 and phrase[0].key not in CONNECTIVES and not other_subtitle
        outshines = max(token.size for token in phrase) > 1.5 * size
        total += min(cost, 4.0 if like_subtitle and not outshines else 12.0)
    return total
