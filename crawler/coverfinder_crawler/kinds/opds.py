"""An OPDS catalogue: its pages, and the feeds that its navigation leads to."""

import re
from collections import deque
from dataclasses import replace
from functools import cache, partial

from coverfinder.base.errors import CoverfinderError, InvalidInputError
from coverfinder.sources.records import MAX_PAGES, Page
from coverfinder.sources.urls import origin_of
from coverfinder_crawler.errors import GoneError, StopError
from coverfinder_crawler.formats.documents import parse_json
from coverfinder_crawler.formats.feeds import FEED_TYPES, MAX_FEED_BYTES, Feed, parse_feed
from coverfinder_crawler.formats.listing import RemoteBook, as_list, objects
from coverfinder_crawler.network.fetcher import Fetcher
from coverfinder_crawler.recognition import feed_beneath
from coverfinder_crawler.visit import Visit

MAX_DEPTH = 8  # steps of navigation; paging is not a step
MAX_FAILED_PAGES = 10

_CALIBRE_BY_TITLE = "/opds/navcatalog/4f7469746c65"
_CALIBRE_COVER = re.compile(r"(?P<server>.*)/get/cover/(?P<book>\d{1,18})(?P<library>/[^/?]*)?")


def crawl_opds(visit: Visit) -> None:
    """Breadth first, but a feed's own pages before any other feed."""
    max_pages = visit.source.options.max_pages or MAX_PAGES
    reader = _Reader(visit)
    start = visit.source.location
    waiting = deque([(start, 0)])
    known = {start}
    failures = 0
    while waiting:
        if visit.run.counts.pages + failures >= max_pages:
            raise StopError(f"stopped at the limit of {max_pages:,} pages, with more to come")
        url, depth = waiting.popleft()
        try:
            page = reader.read(url)
        except CoverfinderError as error:
            failures += 1
            if isinstance(error, StopError) or url == start or failures == MAX_FAILED_PAGES:
                raise
            visit.note_failure(error)
            continue
        branches = [branch for branch in page.branches if branch not in known]
        if branches and depth == MAX_DEPTH:
            visit.note_failure(f"{url}: its links are past the limit of {MAX_DEPTH} levels of navigation")
        else:
            waiting += [(branch, depth + 1) for branch in branches[: max(0, max_pages + 1 - len(known))]]
            known.update(branches[:max_pages])
        if page.next and page.next not in known:
            waiting.appendleft((page.next, depth))
            known.add(page.next)


class _Reader:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._coverless = cache(partial(_coverless_in_calibre, visit.fetcher))

    def read(self, url: str) -> Page:
        visit = self._visit
        earlier = visit.settled_page(url)
        if earlier and earlier.run == visit.run.number:
            return visit.pass_through(earlier)
        answer = visit.fetcher.get(url, MAX_FEED_BYTES, FEED_TYPES, earlier.validators if earlier else None)
        if earlier and answer.unchanged:
            return visit.pass_through(earlier)
        try:
            feed = parse_feed(answer.content, answer.url)
        except InvalidInputError:
            if url == visit.source.location and (beneath := feed_beneath(visit.fetcher, url)):
                return self.read(beneath)
            raise
        if feed.total and feed.listings and not feed.branches:
            visit.expect(feed.total)
        visit.take_listings([self._without_made_up_cover(listing) for listing in feed.listings])
        keys = tuple(listing.key for listing in feed.listings)
        whole = _whole_catalogue(feed, answer.url)
        following = feed.next if (keys or feed.branches) and not whole else None
        # Navigation also leads to other people's catalogues.
        branches = [branch for branch in dict.fromkeys(feed.branches) if origin_of(branch) == origin_of(answer.url)]
        page = Page(url, visit.run.number, keys, following, (whole,) if whole else tuple(branches), answer.validators)
        return visit.finish_page(page)

    def _without_made_up_cover(self, listing: RemoteBook) -> RemoteBook:
        """Calibre's server draws a cover for a book that has none, and only its search tells which those are."""
        cover = _CALIBRE_COVER.fullmatch(listing.images[0]) if listing.images else None
        if cover and int(cover["book"]) in self._coverless(cover["server"], cover["library"] or ""):
            return replace(listing, images=())
        return listing


def _whole_catalogue(feed: Feed, url: str) -> str | None:
    """The one link that leads to every book, which spares meeting each again under its author, series and tags."""
    paths = {branch.partition("?")[0]: branch for branch in feed.branches}
    for path, branch in paths.items():
        in_calibre_web = path.endswith("/opds/books") and f"{path.removesuffix('books')}discover" in paths
        if in_calibre_web or path.endswith((_CALIBRE_BY_TITLE, "/opds/books/letter/00")):
            return branch
    # A feed of books, such as a shelf or a search, was chosen for those books alone.
    return None if not feed.branches or feed.complete == url else feed.complete


def _coverless_in_calibre(fetcher: Fetcher, server: str, library: str) -> frozenset[int]:
    url = f"{server}/ajax/search{library}?query=cover%3Afalse&num=1000000"
    try:
        found = parse_json(fetcher.get(url, MAX_FEED_BYTES, "application/json").content, url)
    except GoneError:  # another program with the same addresses
        return frozenset()
    return frozenset(book for result in objects(found) for book in as_list(result.get("book_ids")) if type(book) is int)
