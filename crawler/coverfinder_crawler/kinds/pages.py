"""A site's result pages, read in Chromium. A CAPTCHA is for a person: it is never solved or worked around."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from selenium.common.exceptions import JavascriptException, TimeoutException, WebDriverException
from selenium.webdriver.chrome.webdriver import WebDriver

from coverfinder.base.errors import InvalidInputError, TooLargeError
from coverfinder.sources.records import Page
from coverfinder.sources.urls import web_url
from coverfinder_crawler.browser import BrowserError, first_line, start_chromium
from coverfinder_crawler.errors import CaptchaError, FetchError, StopError
from coverfinder_crawler.formats.listing import RemoteBook
from coverfinder_crawler.formats.result_page import listings_on
from coverfinder_crawler.network.fetcher import check_status, user_agent
from coverfinder_crawler.network.gate import Gate
from coverfinder_crawler.network.robots import Robots
from coverfinder_crawler.visit import Visit

DEFAULT_PAGES = 50
MAX_PAGE_BYTES = 50 << 20  # with its scripts, styles and frames
CAPTCHA_WAIT_S = 600
CLICK_WAIT_S = 5


def crawl_pages(visit: Visit) -> None:
    max_pages = visit.source.options.max_pages or DEFAULT_PAGES
    robots = Robots(visit.fetcher)
    robots.check(visit.source.location)
    url: str | None = visit.source.location
    loaded: set[str] = set()
    with _browser(visit) as (driver, gate):
        reader = _Reader(visit, robots, driver, gate, max_pages)
        while url and url not in loaded:
            loaded.add(url)
            earlier = visit.settled_page(url)
            page = visit.pass_through(earlier) if earlier and earlier.run == visit.run.number else reader.read(url)
            url = page.next if page else None


@contextmanager
def _browser(visit: Visit) -> Iterator[tuple[WebDriver, Gate]]:
    visible = visit.person is not None
    arguments = [f"--user-agent={user_agent()}"]
    if not visible:  # only addresses are read from a page; the fetcher gets each new cover once
        arguments += ["--blink-settings=imagesEnabled=false", "--window-size=1280,1600"]
    with (
        Gate(visit.fetcher.guard, MAX_PAGE_BYTES) as gate,
        start_chromium(visible=visible, arguments=[*arguments, *gate.browser_arguments]) as driver,
    ):
        try:
            driver.set_page_load_timeout(visit.fetcher.limits.request_s)
            driver.set_script_timeout(visit.fetcher.limits.request_s)
            driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "deny"})
            driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _script("before_page.js")})
            yield driver, gate
        except WebDriverException as error:
            raise BrowserError(f"the browser failed: {first_line(error)}") from error


def _script(name: str) -> str:
    return files("coverfinder_crawler.formats").joinpath(name).read_text(encoding="utf-8")


class _Reader:
    def __init__(self, visit: Visit, robots: Robots, driver: WebDriver, gate: Gate, max_pages: int) -> None:
        self._visit, self._robots, self._driver, self._gate, self._max_pages = visit, robots, driver, gate, max_pages
        self._script = _script("result_page.js")
        self._selectors = visit.source.options.model_dump(exclude={"rate", "max_pages"})
        self._keys: set[str] = set()
        self._shapes: set[str] = set()

    def read(self, url: str) -> Page | None:
        """The page at an address, with those that its buttons bring in. None once the last allowed one is read."""
        visit = self._visit
        if not self._may_go_on():
            return None
        self._wait_turn(url)
        self._load(url)
        page, listings = self._look(url)
        if not listings:  # it may be a block page of a kind that is not known
            empty = StopError(f"{url}: no books were found on the page; CSS selectors in the settings may help")
            if not visit.run.counts.pages:
                raise empty
            visit.note_failure(empty)
        keys = self._take_new(listings)
        fresh = keys
        while fresh and page["next_button"]:
            visit.run.counts.pages += 1
            if not self._may_go_on():
                return None
            page, listings = self._click(page)
            fresh = self._take_new(listings)
            keys += fresh
        # Many sites answer any page number with their last page.
        following = web_url(page["next_link"] or "", page["base"]) if fresh else None
        return visit.finish_page(Page(url, visit.run.number, tuple(keys), following))

    def _may_go_on(self) -> bool:
        if self._visit.run.counts.pages < self._max_pages:
            return True
        if self._visit.source.options.max_pages is None:
            self._visit.note_failure(f"only the first {self._max_pages} pages were read; the settings can allow more")
        return False

    def _take_new(self, listings: list[RemoteBook]) -> list[str]:
        fresh = [listing for listing in listings if listing.key not in self._keys]
        self._keys.update(listing.key for listing in fresh)
        self._visit.take_listings(fresh)
        return [listing.key for listing in fresh]

    def _wait_turn(self, url: str) -> None:
        self._robots.check(url)
        self._visit.fetcher.wait_turn(url, self._robots.delay_s(url))
        self._gate.next_page()

    def _load(self, url: str) -> None:
        try:
            self._driver.get(url)
        except TimeoutException:
            raise FetchError(
                f"{url}: the page did not load within {self._visit.fetcher.limits.request_s:g} s"
            ) from None
        except WebDriverException as error:
            self._check_size(url)
            raise FetchError(f"{url}: {self._gate.problem or first_line(error)}") from error

    def _click(self, page: dict[str, Any]) -> tuple[dict[str, Any], list[RemoteBook]]:
        """The page once it shows new books, or as it is when none have come in time."""
        url = page["url"]
        self._wait_turn(url)
        self._driver.execute_script("arguments[0].click()", page["next_button"])
        deadline = time.monotonic() + CLICK_WAIT_S
        while True:
            page, listings = self._look(url)
            if any(listing.key not in self._keys for listing in listings) or time.monotonic() > deadline:
                return page, listings

    def _look(self, url: str) -> tuple[dict[str, Any], list[RemoteBook]]:
        page, listings = self._read(scroll=True)
        if _is_captcha(page, listings):
            self._wait_for_person(url)
            return self._look(url)
        self._check_size(url)
        reached = web_url(page["url"])
        if reached is None or not page["status"]:  # the browser's own error page
            raise FetchError(f"{url}: {self._gate.problem or 'the page could not be loaded'}")
        try:
            check_status(url, page["status"])
        except FetchError as error:
            raise type(error)(f"{url}: {error}") from error
        self._robots.check(reached)
        return page, listings

    def _wait_for_person(self, url: str) -> None:
        visit = self._visit
        if visit.person:
            visit.person(f"The site shows a CAPTCHA. Answer it in the browser within {CAPTCHA_WAIT_S // 60} minutes.")
            deadline = time.monotonic() + CAPTCHA_WAIT_S
            while time.monotonic() < deadline:
                visit.ledger.write_if_due()
                time.sleep(1)
                if not _is_captcha(*self._read(scroll=False)):  # the page must stay still under their hands
                    return
        raise CaptchaError(
            f"{url}: the site shows a CAPTCHA, so the crawl stopped. If the site permits crawling, answer it"
            f" yourself with `coverfinder crawl --visible {visit.source.id}`"
        )

    def _read(self, *, scroll: bool) -> tuple[dict[str, Any], list[RemoteBook]]:
        try:
            page = self._driver.execute_async_script(self._script, self._selectors, scroll)
        except (JavascriptException, TimeoutException):  # the page moved on to another while it was being read
            page = self._driver.execute_async_script(self._script, self._selectors, scroll)
        if "problem" in page:
            raise InvalidInputError(f"the page could not be read: {page['problem']}")
        return page, listings_on(page, self._shapes, markup_only=self._selectors["item"] is not None)

    def _check_size(self, url: str) -> None:
        if self._gate.page_bytes > self._gate.max_page_bytes:
            raise TooLargeError(f"{url}: the page is over the limit of {self._gate.max_page_bytes / 2**20:g} MB")


def _is_captcha(page: dict[str, Any], listings: list[RemoteBook]) -> bool:
    """A challenge's own picture can pass for one book."""
    return page["captcha"] == "certain" or (page["captcha"] == "possible" and len(listings) < 2)
