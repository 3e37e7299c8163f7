"""A run's results, written in small transactions so that a kill loses half a second of work and no more."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from coverfinder.base.errors import CoverfinderError
from coverfinder.base.threads import cores
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.sources.records import Item, Page, Run, Source
from coverfinder.sources.store import crawls, sources
from coverfinder_crawler.covers.keeper import Keeper, Offer, Tally
from coverfinder_crawler.errors import PausedError, quotable

MAX_ERRORS_KEPT = 20

_WRITE_EVERY_S = 0.5
_MAX_WAITING_COVERS = 32  # each holds its file in memory


class Ledger:
    """`on_write` is called after each transaction."""

    def __init__(self, catalogue: Catalogue, source: Source, run: Run, on_write: Callable[[], None]) -> None:
        self._catalogue, self._source, self._run, self._on_write = catalogue, source, run, on_write
        self.items = crawls.read_items(catalogue, source.id)
        self.placeholders = {item.digest for item in self.items.values() if item.outcome == "placeholder"}
        self._tallies: dict[str, Tally | None] = {}  # of every key met in this run; None if counted elsewhere
        self._keeper = Keeper(catalogue, source.id)
        self._storing = ThreadPoolExecutor(cores())  # Pillow releases the GIL, so fetching goes on meanwhile
        self._offers: list[tuple[Item, Offer, Future[str]]] = []
        self._items: list[Item] = []
        self._pages: list[Page] = []
        self._written_at = time.monotonic()

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *_: object) -> None:
        with self._storing:
            self._write()

    def has_met(self, key: str) -> bool:
        return key in self._tallies

    def pass_over(self, item: Item) -> None:
        """Counts an item that needs nothing. What it brought before this run was cut short is already counted."""
        if item.outcome != "cover":
            self._count(item.key, "no_cover")
        else:
            self._count(item.key, None if item.run == self._run.number else "unchanged")
        self.write_if_due()

    def note(self, item: Item, tally: Tally) -> None:
        self.items[item.key] = item
        self._items.append(item)
        self._count(item.key, tally)
        self.write_if_due()

    def offer(self, item: Item, offer: Offer, picture: PictureFile) -> None:
        self._count(item.key, None)
        self._offers.append((item, offer, self._storing.submit(store_picture, self._catalogue.folder, picture)))
        self.write_if_due()

    def finish_page(self, page: Page) -> None:
        self._run.counts.pages += 1
        self._pages.append(page)
        self.write_if_due()

    def note_error(self, error: object) -> None:
        if len(self._run.errors) < MAX_ERRORS_KEPT:
            self._run.errors.append(quotable(str(error)))

    def write_if_due(self) -> None:
        if len(self._offers) >= _MAX_WAITING_COVERS or time.monotonic() - self._written_at > _WRITE_EVERY_S:
            self._write()
            self._on_write()
            self.check_still_wanted()

    def check_still_wanted(self) -> None:
        if not sources.is_enabled(self._catalogue, self._source.location):
            raise PausedError("the source was switched off")

    def _write(self) -> None:
        offers, self._offers = self._offers, []
        items, self._items = self._items, []
        pages, self._pages = self._pages, []
        stored = []
        for item, offer, storing in offers:
            try:
                storing.result()
                stored.append((item, offer))
            except CoverfinderError as error:
                self.note_error(error)
                self._count(item.key, "failed")
                items.append(replace(item, outcome="failed"))
        if stored:
            self._keeper.prepare([offer for _, offer in stored])
        with self._catalogue.transaction():
            if sources.save_run(self._catalogue, self._source.id, self._run):  # unless the source has been removed
                for item in items:
                    crawls.save_item(self._catalogue, self._source.id, item)
                for item, offer in stored:
                    self._keep(item, offer)
                for page in pages:
                    crawls.save_page(self._catalogue, self._source.id, page)
                sources.save_run(self._catalogue, self._source.id, self._run)
        self._written_at = time.monotonic()

    def _keep(self, earlier: Item, offer: Offer) -> None:
        results: list[tuple[Item, Tally]] = [(replace(earlier, outcome="placeholder", digest=offer.digest), "no_cover")]
        if offer.digest not in self.placeholders:
            results = self._keeper.keep(earlier, offer)
        for result, tally in results:
            item = result if tally == "unchanged" else replace(result, run=self._run.number)
            if item.outcome == "placeholder":
                self.placeholders.add(item.digest)
            self.items[item.key] = item
            crawls.save_item(self._catalogue, self._source.id, item)
            if self.has_met(item.key):
                self._count(item.key, tally)

    def _count(self, key: str, tally: Tally | None) -> None:
        counts = self._run.counts
        for name, change in ((self._tallies.get(key), -1), (tally, 1)):
            if name:
                setattr(counts, name, getattr(counts, name) + change)
        self._tallies[key] = tally
