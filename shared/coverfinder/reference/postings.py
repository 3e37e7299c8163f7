"""The inverted index from words to rows, made in bounded memory: sorted runs on disk, merged a range at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import BinaryIO

import numpy as np

from coverfinder.base.progress import Progress
from coverfinder.reference.sections import SectionWriter
from coverfinder.reference.words import FIELDS, WORD, as_keys

_POSTINGS_A_RUN = 400_000  # the words of a run stay in the processor's cache
_POSTINGS_A_MERGE = 4_000_000
_POSTINGS_A_SAMPLE = 2_000
_ROW_BITS = 32


@dataclass(frozen=True)
class _Spooled:
    """An array in the spool file."""

    start: int
    dtype: np.dtype
    length: int


@dataclass(frozen=True)
class _Run:
    words: _Spooled  # sorted
    starts: _Spooled  # (words + 1,), into `postings`
    postings: _Spooled  # uint32: the line's number times the number of fields, plus the field


class PostingsBuilder:
    def __init__(self, spool: BinaryIO) -> None:
        self._spool = spool
        self._runs: list[_Run] = []
        self._samples: list[np.ndarray] = []
        self._start_run()

    def add(self, field: int, first_line: int, lines: Sequence[Sequence[str]]) -> None:
        """The words that consecutive lines have in one field."""
        numbers = np.arange(first_line, first_line + len(lines), dtype=np.uint32)
        self._postings.append(np.repeat(numbers * len(FIELDS) + field, list(map(len, lines))))
        self._word_ids.append(np.fromiter(map(self._ids.__getitem__, chain.from_iterable(lines)), np.int32))
        self._count += len(self._postings[-1])
        if self._count > _POSTINGS_A_RUN:
            self._end_run()

    def write(self, writer: SectionWriter, row_of_line: np.ndarray, progress: Progress) -> None:
        """Word w's rows in field f are `postings[starts[3w + f] : starts[3w + f + 1]]`, ascending."""
        self._end_run()
        step = _POSTINGS_A_MERGE // _POSTINGS_A_SAMPLE
        pivots = np.unique(np.sort(np.concatenate(self._samples))[step::step])
        cuts = [[0, *np.searchsorted(self._load(run.words), pivots), run.words.length] for run in self._runs]
        spans = [list(pairwise(run_cuts)) for run_cuts in cuts]
        words: list[_Spooled] = []
        ends: list[_Spooled] = []

        def merged() -> Iterator[np.ndarray]:
            written = 0
            for part in range(len(pivots) + 1):
                part_words, lengths, rows = self._merge([run_spans[part] for run_spans in spans], row_of_line)
                words.append(self._keep(part_words))
                ends.append(self._keep((written + np.cumsum(lengths)).astype(np.uint32)))
                written += len(rows)
                yield rows
                progress("Indexing words", part + 1, len(pivots) + 1)

        writer.write("postings", np.uint32, merged())
        writer.write("words", WORD, map(self._load, words))
        writer.write("starts", np.uint32, chain([np.zeros(1)], map(self._load, ends)))

    def _start_run(self) -> None:
        self._count = 0
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        self._word_ids: list[np.ndarray] = [np.zeros(0, np.int32)]
        self._postings: list[np.ndarray] = [np.zeros(0, np.uint32)]

    def _end_run(self) -> None:
        words, places = np.unique(as_keys(self._ids), return_inverse=True)
        pairs = places[np.concatenate(self._word_ids)] << _ROW_BITS | np.concatenate(self._postings)
        pairs.sort()
        owners = pairs >> _ROW_BITS
        starts = np.searchsorted(owners, np.arange(len(words) + 1))
        self._samples.append(words[owners[::_POSTINGS_A_SAMPLE]])
        self._runs.append(_Run(self._keep(words), self._keep(starts), self._keep(pairs.astype(np.uint32))))
        self._start_run()

    def _merge(self, spans: Sequence[tuple[int, int]], row_of_line: np.ndarray) -> tuple[np.ndarray, ...]:
        """For one range of words: those words, the length of each of their lists, and the lists."""
        words, counts, postings = [], [], []
        for run, (first, last) in zip(self._runs, spans, strict=True):
            starts = self._load(run.starts, first, last + 1)
            words.append(self._load(run.words, first, last))
            counts.append(np.diff(starts))
            postings.append(self._load(run.postings, starts[0], starts[-1]))
        distinct, places = np.unique(np.concatenate(words), return_inverse=True)
        lines, fields = np.divmod(np.concatenate(postings), len(FIELDS))
        pairs = np.repeat(places * len(FIELDS), np.concatenate(counts))
        pairs += fields
        pairs <<= _ROW_BITS
        pairs |= row_of_line[lines]
        pairs.sort()
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return distinct, np.bincount(pairs >> _ROW_BITS, minlength=len(distinct) * len(FIELDS)), pairs.astype(np.uint32)

    def _keep(self, array: np.ndarray) -> _Spooled:
        start = self._spool.seek(0, 2)
        self._spool.write(array.data)
        return _Spooled(start, array.dtype, len(array))

    def _load(self, array: _Spooled, first: int = 0, last: int | None = None) -> np.ndarray:
        size = array.dtype.itemsize
        self._spool.seek(array.start + first * size)
        return np.frombuffer(self._spool.read(((array.length if last is None else last) - first) * size), array.dtype)
