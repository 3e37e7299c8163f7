"""Crawls sources one after another, under one lock. A source that fails is noted, and the next one goes on."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pkgutil import resolve_name

from coverfinder.base.address_keys import HIDDEN, kept_address, without_keys
from coverfinder.base.errors import Problem
from coverfinder.base.settings import Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.jobs.failures import UNEXPECTED, problem_of
from coverfinder.sources.logins import read_login
from coverfinder.sources.records import Counts, Run, Source
from coverfinder.sources.store import crawls, sources
from coverfinder.sources.urls import web_url
from coverfinder_crawler.errors import LoginError, PausedError, quotable
from coverfinder_crawler.ledger import Ledger
from coverfinder_crawler.network.fetcher import Fetcher, FetchLimits, Pace
from coverfinder_crawler.recognition import recognise
from coverfinder_crawler.visit import Visit

logger = logging.getLogger(__name__)

# Loaded on use, so that only result pages pay for importing Selenium.
_KINDS = {
    "folder": "folder:crawl_folder",
    "calibre": "calibre:crawl_calibre",
    "opds": "opds:crawl_opds",
    "pages": "pages:crawl_pages",
    "openlibrary": "open_library:crawl_open_library",
}


@dataclass(frozen=True)
class Crawler:
    """Hold `registry.crawl_lock` while it works."""

    settings: Settings
    catalogue: Catalogue
    watch: Callable[[Source, Run], None] = lambda source, run: None  # called about twice a second
    person: Callable[[str], None] | None = None  # given, the browser is visible and a CAPTCHA waits for them
    recheck: bool = False
    limits: FetchLimits = field(default_factory=FetchLimits)
    pace: Pace = field(default_factory=Pace)

    def crawl_queued(self) -> None:
        """Also takes those that are queued meanwhile. One that was killed goes last, in case it is the cause."""
        while queued := [source for source in sources.list_sources(self.catalogue) if source.queued]:
            self.crawl(min(queued, key=lambda source: source.run is not None and source.run.state == "running"))

    def crawl(self, source: Source, lister: Callable[[Visit], None] | None = None) -> Run:
        """Carries on with a run that was killed or paused, or starts the next. Failure is in the result."""
        run = _next_run(source.run)
        sources.save_run(self.catalogue, source.id, run)
        try:
            self._visit(source, run, lister)
            run.state = "done"
            crawls.forget_pages_before(self.catalogue, source.id, run.number)
        except Exception as error:
            problem = problem_of(error)
            if problem is UNEXPECTED:
                logger.error("Source %d failed\n%s", source.id, without_keys(traceback.format_exc()))
            run.state = "paused" if isinstance(error, PausedError) else "failed"
            run.stopped_by = Problem(problem.code, quotable(problem.message))
        run.finished_at = _now()
        with self.catalogue.transaction():
            sources.save_run(self.catalogue, source.id, run)
            sources.unqueue_source(self.catalogue, source.id)
        return run

    def fetcher_for(self, source: Source) -> Fetcher:
        if source.kind == "openlibrary":
            addresses = [self.settings.open_library_url, self.settings.open_library_covers_url]
        else:
            addresses = [source.location]
        limits = self.limits if source.options.rate is None else replace(self.limits, rate=source.options.rate)
        login = read_login(self.settings.folder, source.location)
        return Fetcher(list(filter(None, map(web_url, addresses))), limits, login, self.pace)

    def _visit(self, source: Source, run: Run, lister: Callable[[Visit], None] | None) -> None:
        watch = partial(self.watch, source, run)
        with self.fetcher_for(source) as fetcher, Ledger(self.catalogue, source, run, watch) as ledger:
            address = kept_address(self.settings.folder, source.location)
            if source.kind not in ("folder", "calibre") and HIDDEN.search(address):
                raise LoginError("the key in its address is in no backup; add the source again by its whole address")
            kind = source.kind or recognise(fetcher, address)
            if source.kind is None:
                sources.set_kind(self.catalogue, source.id, kind)
            known = replace(source, kind=kind, location=address)
            visit = Visit(self.settings, self.catalogue, known, run, fetcher, ledger, self.person, self.recheck)
            (lister or resolve_name(f"coverfinder_crawler.kinds.{_KINDS[kind]}"))(visit)


def _next_run(last: Run | None) -> Run:
    if last is None or last.state in ("done", "failed"):
        return Run(number=last.number + 1 if last else 1, started_at=_now())
    brought = last.counts.model_dump(include={"downloads", "new_books", "new_covers", "duplicates"})
    return Run(number=last.number, started_at=last.started_at, total=last.total, counts=Counts(**brought))


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
