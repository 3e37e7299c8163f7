"""The whole job: photos in, their books out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

import cv2
from threadpoolctl import threadpool_limits

from coverfinder.base.errors import DamagedIndexError
from coverfinder.base.settings import Settings
from coverfinder.books.records import PictureKind
from coverfinder.index.generation import Store
from coverfinder.index.reader import Index
from coverfinder.photos.photo import Photo
from coverfinder.photos.quality import assess
from coverfinder.photos.spectrum import SIDE_PX
from coverfinder.recognition.by_sight import SightRecogniser, findings, ranking
from coverfinder.recognition.covers.instances import Instance
from coverfinder.recognition.covers.search import Search
from coverfinder.recognition.covers.together import Alignments, combine
from coverfinder.recognition.merging import arranged
from coverfinder.recognition.overruling import Overruler
from coverfinder.recognition.results import Findings, PhotoResult
from coverfinder.reference.store import LatestReference

if TYPE_CHECKING:
    from coverfinder.recognition.by_lettering import SpineRecogniser
    from coverfinder.recognition.disputes import Disputes

_UNREAD_SCRIPT_ADVICE = (
    "These books are lettered in a script that coverfinder cannot read. Type their titles, or scan their barcodes."
)


@dataclass(frozen=True)
class MatchOptions:
    only: Literal["covers", "spines"] | None = None
    top: int = 0  # the length of `ranking`
    together: bool = False  # the photos show the same books

    @property
    def kinds(self) -> tuple[PictureKind, ...]:
        return ("cover", "spine") if self.only is None else ("cover",) if self.only == "covers" else ("spine",)


@dataclass
class _View:
    """One photo on its way through the recognisers."""

    photo: Photo
    started_s: float = field(default_factory=time.perf_counter)
    search: Search | None = None
    instances: Sequence[Instance] = ()
    found: Findings = field(default_factory=Findings)


class Finder:
    """Make one a process. It reads the index and the stored pictures, and writes nothing."""

    def __init__(self, settings: Settings, threads: int | None = None, reading_threads: int | None = None) -> None:
        """By default it uses all cores. Spines are read on `reading_threads`, or else on `threads` too."""
        self._settings, self._reading_threads = settings, reading_threads or threads
        self._store = Store(settings.folder.index)
        self._reference = LatestReference(settings.folder)
        self._opened: tuple[bytes | None, Index] | None = None
        self._overruler = Overruler(settings.folder, lambda: self._spines.networks)
        self._sight = SightRecogniser(settings.folder)
        if threads is not None:
            cv2.setNumThreads(threads)
            threadpool_limits(threads)

    def index(self) -> Index:
        """The present generation. Raises `DamagedIndexError` if it is unreadable, or gone from a used folder."""
        manifest = self._store.manifest()
        if manifest is None and self._settings.folder.catalogue.exists():
            raise DamagedIndexError("the index is missing; `coverfinder rebuild` makes it again")
        if self._opened is None or self._opened[0] != manifest:
            self._opened = manifest, Index(self._store, self._store.generation(manifest))
        return self._opened[1]

    def match(
        self,
        photos: Sequence[Photo],
        options: MatchOptions | None = None,
        on_partial: Callable[[list[PhotoResult]], None] | None = None,
    ) -> list[PhotoResult]:
        """A result a photo, in order. `on_partial` gets those so far, the last ones perhaps without their spines."""
        options, index = options or MatchOptions(), self.index()
        results: list[PhotoResult] = []
        for group in [photos] if options.together else [[photo] for photo in photos]:
            if results and on_partial:
                on_partial(list(results))
            views = [_View(photo) for photo in group]
            alignments = Alignments(group)
            self._find_by_sight(index, views, options, alignments)
            if options.only != "covers":
                if on_partial and any(view.found.matches for view in views):
                    on_partial([*results, *(self._result(view, options) for view in views)])
                self._find_by_lettering(index, views, alignments)
            results += [self._result(view, options) for view in views]
            for photo in group:
                photo.release()
        return results

    def _find_by_sight(
        self, index: Index, views: Sequence[_View], options: MatchOptions, alignments: Alignments
    ) -> None:
        wanted = index.table.pictures_of_kind(options.kinds)
        if not wanted.any():
            return
        examine = partial(self._overruler.examine, thorough=options.only != "covers")
        searches = [self._sight.search(index, view.photo, wanted, examine) for view in views]
        instances = combine(searches, alignments) if len(views) > 1 else [searches[0].instances()]
        for view, search, own in zip(views, searches, instances, strict=True):
            view.search, view.instances = search, own
            view.found = findings(search, [one for one in own if one.best.picture.kind == "cover"])  # spines wait

    def _find_by_lettering(self, index: Index, views: Sequence[_View], alignments: Alignments) -> None:
        readings = []
        for view in views:
            readings.append(self._spines.read(view.photo, view.found.matches, index.table.titles))
            if len(views) > 1:
                view.photo.release()  # a burst of full-size photos would fill the worker's memory
        if len(views) > 1:
            named = self._spines.name_together(readings, index.table.titles, alignments, self._reference.get())
        else:
            named = [self._spines.name(readings[0], index.table.titles, self._reference.get())]
        for view, reading, read in zip(views, readings, named, strict=True):
            view.found = (
                self._disputes.settled(view.search, view.instances, reading.faces, read) if view.search else read
            )

    @cached_property
    def _disputes(self) -> "Disputes":
        from coverfinder.recognition.disputes import Disputes  # as slow to import as the recogniser

        return Disputes(self._settings.folder, self._spines.networks, self._overruler)

    @cached_property
    def _spines(self) -> "SpineRecogniser":
        from coverfinder.recognition.by_lettering import SpineRecogniser  # covers alone need not wait for ONNX Runtime

        return SpineRecogniser(self._settings.ocr_models, self._reading_threads)

    def _result(self, view: _View, options: MatchOptions) -> PhotoResult:
        photo, found = view.photo, arranged(view.found)
        ranked = ranking(view.search, options.top) if view.search and options.top else []
        advice = _advice(view)
        elapsed_ms = round((time.perf_counter() - view.started_s + photo.opening_s) * 1000, 1)
        return PhotoResult(
            photo.name, photo.width, photo.height, elapsed_ms, found.matches, found.unknown, ranked, advice
        )


def _advice(view: _View) -> str | None:
    """Only for a photo that yielded little: books that were read but are not in the catalogue are no fault of it."""
    found = view.found
    if 3 * sum(unknown.unread_script for unknown in found.unknown) > len(found.matches) + len(found.unknown):
        return _UNREAD_SCRIPT_ADVICE
    made_out = len(found.matches) + sum(bool(unknown.title or unknown.isbn) for unknown in found.unknown)
    if 2 * made_out > len(found.matches) + len(found.unknown) or (found.matches and len(found.unknown) < 3):
        return None
    return (view.search.quality if view.search else assess(view.photo.grey(SIDE_PX))).advice
