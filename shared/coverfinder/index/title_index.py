"""An inverted index from fragments of titles and names to books. Needs NumPy only.

A fragment is four bytes of folded UTF-8 with the spaces taken out. It survives the letters and spaces that a reading
gets wrong, and spans two characters of Chinese.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coverfinder.base.errors import DamagedIndexError
from coverfinder.books.records import Book
from coverfinder.books.titles import fold, number, split_title, surname, without_article
from coverfinder.index.arrays import open_array

_MAX_POSTINGS = 30_000  # read for one query in one segment, rarest fragments first
_MAX_INDEXED_LETTERS = 120
_MAX_SUBTITLE_LETTERS = 32
_LEAST_SCORE = 0.3  # of the best one's, for a work to be worth comparing
_VOLUME_MARK = "/"  # before its number, which tells one of a long series from the others
_MAX_EDITIONS = 6  # of one work in a shortlist
_AUTHORS_INDEXED = 2
_TEXTS_AT_ONCE = 20_000  # cutting them into fragments takes 40 bytes a letter


class _Segment(NamedTuple):
    """Each field is one .npy file."""

    ids: np.ndarray  # (rows,) int64
    works: np.ndarray  # (rows,) int64
    sizes: np.ndarray  # (rows,) float32, about how many fragments its title and surname have
    fragments: np.ndarray  # (f,) uint32, sorted
    starts: np.ndarray  # (f + 1,) int64, into `postings`
    postings: np.ndarray  # uint32 rows
    isbns: np.ndarray  # (i,) int64, sorted
    isbn_rows: np.ndarray  # (i,) int64


def write_titles(books: Sequence[Book], folder: Path) -> None:
    """Write one immutable segment, with a row for each book in the order given."""
    texts: list[str] = []
    text_rows: list[int] = []
    sizes = np.zeros(len(books), np.float32)
    for row, book in enumerate(books):
        if book.provisional:
            continue
        parts = split_title(book.full_title)
        main = without_article(parts.main)[:_MAX_INDEXED_LETTERS]
        surnames = [surname(author) for author in book.authors[:_AUTHORS_INDEXED]]
        own = [main, *surnames, *map(fold, book.authors[:1]), parts.subtitle[:_MAX_SUBTITLE_LETTERS]]
        own += [_VOLUME_MARK + parts.volume] * bool(parts.volume)
        texts += own
        text_rows += [row] * len(own)
        sizes[row] = len("".join([main, *surnames[:1]]).replace(" ", "").encode())
    shares = [slice(start, start + _TEXTS_AT_ONCE) for start in range(0, len(texts) or 1, _TEXTS_AT_ONCE)]
    pairs = _distinct(np.concatenate([_pairs(texts[share], text_rows[share]) for share in shares]))
    postings = pairs.astype(np.uint32)
    pairs >>= np.uint64(32)
    fragments = pairs.astype(np.uint32)
    starts = np.flatnonzero(_is_first(fragments))
    isbns = np.array([int(book.isbn or 0) for book in books], np.int64)
    isbn_rows = np.argsort(isbns, kind="stable")[np.count_nonzero(isbns == 0) :]
    segment = _Segment(
        ids=np.array([book.id for book in books], np.int64),
        works=np.array([book.work_id for book in books], np.int64),
        sizes=sizes,
        fragments=fragments[starts],
        starts=np.append(starts, len(postings)),
        postings=postings,
        isbns=isbns[isbn_rows],
        isbn_rows=isbn_rows,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in segment._asdict().items():
        np.save(_file(folder, name), array)


class TitleIndex:
    """Several segments as one. Each part is a folder and a bool for each of its rows: whether it is still alive."""

    def __init__(self, parts: Sequence[tuple[Path, np.ndarray]], book: Callable[[int], Book]) -> None:
        self._parts = [(_open(folder, len(alive)), alive) for folder, alive in parts]
        self._book = book
        self._rows = sum(len(alive) for _, alive in parts)

    def shortlist(self, lines: Sequence[str], works: int = 10) -> list[Book]:
        """Editions of the works that folded lines of text most resemble, best first."""
        words = [word for line in lines for word in line.split()]
        volumes = [_VOLUME_MARK + value for word in words if (value := number(word.removeprefix("vol")))]
        query = _distinct(_fragments([" ".join(lines), *lines, *map(without_article, lines), *words, *volumes])[0])
        spans = [_spans(segment, query) for segment, _ in self._parts]
        counts = sum((ends - starts for starts, ends in spans), np.zeros(len(query)))
        rarity = np.log1p((self._rows + 1000) / (counts + 1))  # in a small catalogue, all fragments weigh alike
        found = [
            entry
            for (segment, alive), (starts, ends) in zip(self._parts, spans, strict=True)
            for entry in _best_rows(segment, alive, starts, ends, rarity, 8 * works)
        ]
        editions: dict[int, list[int]] = {}
        found.sort()
        for score, work, book_id in found:
            if work in editions or (len(editions) < works and score < _LEAST_SCORE * found[0][0]):
                editions.setdefault(work, []).append(book_id)
        return [self._book(book_id) for ids in editions.values() for book_id in ids[:_MAX_EDITIONS]]

    def with_isbn(self, isbn: str) -> Book | None:
        for segment, alive in self._parts:
            start, end = np.searchsorted(segment.isbns, [int(isbn), int(isbn) + 1])
            for row in segment.isbn_rows[start:end]:
                if alive[row]:
                    return self._book(int(segment.ids[row]))
        return None


def _file(folder: Path, name: str) -> Path:
    return folder / f"titles-{name}.npy"


def _open(folder: Path, rows: int) -> _Segment:
    try:
        segment = _Segment(*(open_array(_file(folder, name)) for name in _Segment._fields))
    except (OSError, ValueError, EOFError) as error:
        raise DamagedIndexError(f"{folder}: the title index cannot be read ({error})") from error
    if len(segment.ids) != rows:
        raise DamagedIndexError(f"{folder}: the title index has {len(segment.ids)} rows, not {rows}")
    return segment


def _pairs(texts: Sequence[str], rows: Sequence[int]) -> np.ndarray:
    """Each fragment in the upper half of a number, and its text's row in the lower."""
    fragments, sources = _fragments(texts)
    return _distinct(fragments.astype(np.uint64) << np.uint64(32) | np.array(rows, np.uint64)[sources])


def _fragments(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The fragments of all texts, and the text that each came from.

    A checksum of the whole text stands among them. It finds titles too short to have a fragment, and those whose
    fragments are all too common to be read.
    """
    compact = [text.replace(" ", "") for text in texts]
    raw = np.frombuffer("\0".join([*compact, "\0\0\0"]).encode(), np.uint8)
    values, gaps = raw.astype(np.uint32), raw == 0
    fragments = values[:-3] << 24 | values[1:-2] << 16 | values[2:-1] << 8 | values[3:]
    whole = ~(gaps[:-3] | gaps[1:-2] | gaps[2:-1] | gaps[3:])
    sources = np.cumsum(gaps[:-3], dtype=np.int32)[whole]
    filled = np.flatnonzero([bool(text) for text in compact])
    return np.concatenate([fragments[whole], _checksums(compact)[filled]]), np.concatenate([sources, filled])


def _checksums(texts: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(text.encode()) for text in texts], np.uint32)


def _is_first(ordered: np.ndarray) -> np.ndarray:
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return first


def _distinct(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)  # several times quicker than np.unique, which hashes
    return ordered[_is_first(ordered)]


def _look_up(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.searchsorted(keys, wanted)
    return places, np.searchsorted(keys, wanted, side="right") > places


def _spans(segment: _Segment, query: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places, present = _look_up(segment.fragments, query)
    return segment.starts[places], segment.starts[places + present]


def _best_rows(
    segment: _Segment, alive: np.ndarray, starts: np.ndarray, ends: np.ndarray, rarity: np.ndarray, count: int
) -> Iterable[tuple[float, int, int]]:
    """(Negated score, work, book) of the rows that share most with the query, for their size."""
    lengths = ends - starts
    order = np.argsort(lengths, kind="stable")
    order = order[(np.cumsum(lengths[order]) <= _MAX_POSTINGS) & (lengths[order] > 0)]
    if not len(order):
        return []
    rows = np.concatenate([segment.postings[starts[i] : ends[i]] for i in order])
    hits = np.sort(rows.astype(np.int64) << 32 | np.repeat(order, lengths[order]))
    firsts = np.flatnonzero(_is_first(hits >> 32))
    rows = hits[firsts] >> 32
    scores = np.add.reduceat(rarity[hits & 0xFFFFFFFF], firsts) / np.sqrt(segment.sizes[rows] + 2) * alive[rows]
    best = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    best = best[scores[best] > 0]
    works, ids = segment.works[rows[best]], segment.ids[rows[best]]
    return zip((-scores[best]).tolist(), works.tolist(), ids.tolist(), strict=True)
