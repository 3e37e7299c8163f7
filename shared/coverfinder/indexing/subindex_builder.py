"""Makes and extends one expert's subindex: features into packs, packs into inverted files, and the tree."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from coverfinder.base.progress import Progress
from coverfinder.base.settings import DataFolder
from coverfinder.base.threads import cores, in_threads
from coverfinder.index.book_table import BookTable
from coverfinder.index.generation import Part, Segment, Store, Subindex, tail_to_merge
from coverfinder.index.packs import Pack
from coverfinder.index.tree_file import load_tree, save_tree
from coverfinder.recognition.covers.experts import Expert
from coverfinder.recognition.covers.stored_pictures import read_stored_picture
from coverfinder.retrieval.descriptors import LENGTH
from coverfinder.retrieval.features import Features
from coverfinder.retrieval.inverted_file import encode_sites, file_entries, list_starts, pictures_of
from coverfinder.retrieval.vocabulary import TreeOptions, VocabularyTree

_PICTURES_A_PACK = 250
_QUICK_MERGE_FEATURES = 60_000  # about a fifth of a second
_MAX_SEGMENTS = 10
_GROWTH_BEFORE_RETRAINING = 3
_MAX_TRAINING_FEATURES = 6_000_000  # 770 MB
_TRAINING_FEATURES_A_WORD = 24
_FILING_BEAM = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SubindexBuilder:
    """Its methods write new parts and return a new subindex; what is published stays as it is."""

    folder: DataFolder
    store: Store
    table: BookTable
    expert: Expert
    tree_options: TreeOptions
    progress: Progress

    def extended(self, subindex: Subindex | None) -> Subindex | None:
        """With the pictures that it lacks. Takes time in proportion to those alone."""
        packs = self._extract(self._lacking(subindex))
        if not packs:
            return subindex
        if subindex is None:
            return self._trained(packs)
        return self._with_segment(subindex, packs, _QUICK_MERGE_FEATURES)

    def needs_work(self, subindex: Subindex | None) -> bool:
        if subindex is None:
            return bool(len(self._lacking(subindex)))
        return (
            bool(len(self._lacking(subindex))) or self._is_outgrown(subindex) or len(subindex.segments) > _MAX_SEGMENTS
        )

    def tidied(self, subindex: Subindex | None, *, retrain: bool) -> Subindex | None:
        """Complete, in few segments, and under a tree that suits its size."""
        packs = self._extract(self._lacking(subindex))
        if subindex is None or retrain or self._is_outgrown(subindex, sum(pack.size for pack in packs)):
            stored = [pack for segment in subindex.segments for pack in segment.packs] if subindex else []
            packs = self._compacted([*stored, *packs], without_blanks=True)
            return self.extended(self._trained(packs) if packs else None)
        if len(subindex.segments) > _MAX_SEGMENTS:
            half = _MAX_SEGMENTS // 2
            packs += [pack for segment in subindex.segments[half:] for pack in segment.packs]
            subindex = Subindex(subindex.tree, subindex.segments[:half])
        return self._with_segment(subindex, packs, None) if packs else subindex

    def carried_over(self, subindex: Subindex, earlier: BookTable, last_picture_id: int) -> Subindex | None:
        """For a restored catalogue, in which an id may name another picture. None if little of it still holds.

        Dropped are the ids that do not surely name the same file as in `earlier`, and those not yet given out.
        """
        filed = self._filed(subindex)
        unsure = np.isin(filed, self._wanted()) & ~np.isin(filed, self.table.pictures_also_in(earlier))
        stale = filed[unsure | (filed > last_picture_id)]
        if 2 * len(stale) > len(filed):
            return None

        def cleared(segment: Segment) -> Segment:
            if not np.isin(self.store.load(segment.postings, "pictures"), stale).any():
                return segment
            return self._segment(load_tree(self.store, subindex.tree), self._compacted(segment.packs, dropping=stale))

        return Subindex(subindex.tree, tuple(map(cleared, subindex.segments)))

    def _wanted(self) -> np.ndarray:
        return np.flatnonzero(self.table.pictures_of_kind(self.expert.kinds))

    def _filed(self, subindex: Subindex | None) -> np.ndarray:
        segments = subindex.segments if subindex else ()
        return np.concatenate([np.empty(0, np.int64), *(self.store.load(s.postings, "pictures") for s in segments)])

    def _lacking(self, subindex: Subindex | None) -> np.ndarray:
        wanted = self._wanted()
        return wanted[~np.isin(wanted, self._filed(subindex))]

    def _is_outgrown(self, subindex: Subindex, coming: int = 0) -> bool:
        mostly_deleted = len(self._filed(subindex)) > 2 * len(self._wanted())
        return mostly_deleted or subindex.features + coming > _GROWTH_BEFORE_RETRAINING * subindex.tree.size

    def _extract(self, picture_ids: np.ndarray) -> list[Part]:
        parts, batch = [], []
        for pack in self._in_parallel("Indexing pictures", self._describe, picture_ids.tolist()):
            batch.append(pack)
            if len(batch) == _PICTURES_A_PACK or pack.pictures[0] == picture_ids[-1]:
                parts.append(Pack.joined(batch).save(self.store))
                batch = []
        return parts

    def _describe(self, picture_id: int) -> Pack:
        picture = self.table.picture(picture_id)
        grey = read_stored_picture(self.folder, picture.digest)
        if grey is None:
            _warn_once(self.folder.picture(picture.digest))
        features, side_px = (Features.joined([]), 1) if grey is None else self.expert.describe_picture(grey)
        return Pack(np.array([picture_id]), encode_sites(picture_id, features, side_px), features.descriptors)

    def _compacted(
        self, parts: Sequence[Part], *, without_blanks: bool = False, dropping: ArrayLike = ()
    ) -> list[Part]:
        """Small packs joined, and deleted pictures dropped. Dropping blank ones gives unreadable files another try."""
        wanted, done = np.setdiff1d(self._wanted(), dropping), []
        loose: list[Pack] = []
        for number, part in enumerate(parts, 1):
            pack = Pack.load(self.store, part)
            alive = pack.pictures[np.isin(pack.pictures, wanted)]
            if without_blanks:
                alive = alive[np.isin(alive, pictures_of(pack.sites))]
            if len(alive) == len(pack.pictures) and (len(alive) >= _PICTURES_A_PACK or len(parts) == 1):
                done.append(part)
            elif len(alive):
                loose.append(pack.keeping(alive))
            if loose and (number == len(parts) or sum(len(pack.pictures) for pack in loose) >= _PICTURES_A_PACK):
                done.append(Pack.joined(loose).save(self.store))
                loose = []
        return done

    def _trained(self, packs: Sequence[Part]) -> Subindex:
        total = sum(pack.size for pack in packs)
        step = max(
            1, self.tree_options.features_a_word // _TRAINING_FEATURES_A_WORD, -(-total // _MAX_TRAINING_FEATURES)
        )
        sample = np.empty((sum(-(-pack.size // step) for pack in packs), LENGTH), np.uint8)
        start = 0
        for number, pack in enumerate(packs):
            self.progress("Training the vocabulary", number, 2 * len(packs))
            rows = Pack.load(self.store, pack).descriptors[::step]
            sample[start : start + len(rows)] = rows
            start += len(rows)
        tree = VocabularyTree.train(sample, self.tree_options, total=total, threads=cores())
        del sample
        self.progress("Training the vocabulary", 1, 1)
        return Subindex(save_tree(self.store, tree, total), (self._segment(tree, packs),))

    def _with_segment(self, subindex: Subindex, packs: Sequence[Part], limit: int | None) -> Subindex:
        sizes = [segment.postings.size for segment in subindex.segments]
        kept = len(sizes) - tail_to_merge(sizes, sum(pack.size for pack in packs), limit)
        packs = self._compacted([*(pack for segment in subindex.segments[kept:] for pack in segment.packs), *packs])
        return Subindex(
            subindex.tree, (*subindex.segments[:kept], self._segment(load_tree(self.store, subindex.tree), packs))
        )

    def _segment(self, tree: VocabularyTree, packs: Sequence[Part]) -> Segment:
        """Count each word's features, then write each straight to its place: no more than the words is in memory."""

        def quantise(part: Part) -> np.ndarray:
            return tree.quantise(Pack.load(self.store, part).descriptors, beam=_FILING_BEAM).ravel()

        words = list(self._in_parallel("Filing features", quantise, packs))
        starts = list_starts(tree, words)
        with self.store.writing("postings", int(starts[-1])) as postings:
            entries = self.store.allocate(postings, "entries", np.uint64, (postings.size, 3))
            ends, pictures = starts[:-1].copy(), [np.empty(0, np.int64)]
            for part, own in zip(packs, words, strict=True):
                pack = Pack.load(self.store, part)
                file_entries(tree, pack.descriptors, pack.sites, own, ends, entries)
                pictures.append(pack.pictures.copy())
            self.store.save(postings, starts=starts, pictures=np.concatenate(pictures))
        return Segment(postings, tuple(packs))

    def _in_parallel(self, stage: str, work: Callable, items: Sequence) -> Iterator:
        return in_threads(work, items, f"{stage} ({self.expert.name})", self.progress)


@cache  # each subindex, and each retraining, meets it again
def _warn_once(picture: Path) -> None:
    log.warning("%s is missing or damaged, and is left out of the index", picture)
