"""The one way in which the crawler asks a server for something."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version

import requests
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from coverfinder.base.errors import TooLargeError
from coverfinder.sources.logins import Login
from coverfinder.sources.records import Validators
from coverfinder.sources.urls import origin_of, web_url
from coverfinder_crawler.errors import (
    CaptchaError,
    FetchError,
    ForbiddenError,
    GoneError,
    LoginError,
    PausedError,
    StopError,
)
from coverfinder_crawler.network.guard import Guard
from coverfinder_crawler.network.transport import Transport

AGENT_NAME = "coverfinder"

_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_CAPTCHA = re.compile(rb"captcha|<title>(?:Robot Check|Just a moment)", re.IGNORECASE)


def user_agent() -> str:
    return f"{AGENT_NAME}/{version('coverfinder')} (a self-hosted book finder fetching covers for its owner)"


@dataclass(frozen=True)
class FetchLimits:
    """For one run of one source."""

    rate: float | None = None  # requests a second to a host; 0 is no limit, and None picks one of the next two
    public_rate: float = 1  # what Open Library asks of its clients
    private_rate: float = 50  # the user's own server, on the local network
    request_s: float = 60
    retry_after_s: float = 60  # a server that asks for a longer pause is left until the next run
    retries: int = 2
    redirects: int = 10
    run_s: float = 4 * 3600
    run_bytes: int = 10 << 30


@dataclass(frozen=True)
class Answer:
    url: str  # after redirects
    content: bytes
    content_type: str
    validators: Validators
    unchanged: bool  # the server confirmed the validators, and sent no content


class Pace:
    """When each host was last asked. Shared between sources, since two of them may use one host."""

    def __init__(self) -> None:
        self._asked_at: dict[str, float] = {}

    def wait(self, host: str, interval_s: float) -> None:
        if host in self._asked_at and (left_s := self._asked_at[host] + interval_s - time.monotonic()) > 0:
            time.sleep(left_s)
        self._asked_at[host] = time.monotonic()


class Fetcher:
    """Fetches for one source. `own_urls` are the addresses that the user gave; the login goes to their origins only."""

    def __init__(
        self,
        own_urls: Sequence[str],
        limits: FetchLimits | None = None,
        login: Login | None = None,
        pace: Pace | None = None,
    ) -> None:
        self.limits = limits or FetchLimits()
        self._own = {origin_of(url) for url in own_urls}
        self.guard = Guard(self._own)
        self._transport = Transport(self.guard)
        self._login = login
        self._auth: AuthBase | None = None
        self._pace = pace or Pace()
        self._headers = {"User-Agent": user_agent(), "Accept-Encoding": "gzip"}
        self._deadline = time.monotonic() + self.limits.run_s

    def __enter__(self) -> "Fetcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def get(self, url: str, max_bytes: int, accept: str = "*/*", validators: Validators | None = None) -> Answer:
        """A 2xx answer, or a 304 if `validators` are given.

        Raises `GoneError` for 404 and 410, `ForbiddenError` for a refusal of this address, `StopError` for a refusal
        of the crawler, and `FetchError` or `TooLargeError` for the rest. Their messages start with the address.
        """
        headers = {**self._headers, "Accept": accept}
        if validators and validators.etag:
            headers["If-None-Match"] = validators.etag
        elif validators and validators.modified:
            headers["If-Modified-Since"] = validators.modified
        try:
            reached, response = self._follow(url, headers, max_bytes)
            unchanged = bool(validators) and response.status_code == HTTPStatus.NOT_MODIFIED
            if not unchanged:
                self._check(reached, response)
        except (FetchError, TooLargeError) as error:
            raise type(error)(f"{url}: {error}") from error
        sent = Validators(response.headers.get("ETag"), response.headers.get("Last-Modified"))
        content_type = response.headers.get("Content-Type", "").lower()
        return Answer(reached, response.raw.getvalue(), content_type, sent, unchanged)

    def wait_turn(self, url: str, at_least_s: float = 0) -> None:
        """Keeps to the host's rate and the run's limits. Also for a page that the browser is about to load."""
        host = origin_of(url).host
        usual = self.limits.private_rate if host in self.guard.private_hosts else self.limits.public_rate
        rate = usual if self.limits.rate is None else self.limits.rate
        interval_s = max(at_least_s, 1 / rate if rate else 0)
        if time.monotonic() + interval_s > self._deadline:
            raise PausedError(f"paused at the limit of {self.limits.run_s / 3600:g} hours; the next run carries on")
        if self._transport.received_bytes > self.limits.run_bytes:
            raise PausedError(f"paused at the limit of {self.limits.run_bytes / 2**30:g} GB; the next run carries on")
        self._pace.wait(host, interval_s)

    def _follow(self, url: str, headers: dict[str, str], max_bytes: int) -> tuple[str, requests.Response]:
        for _ in range(self.limits.redirects + 1):
            response = self._ask_patiently(url, headers, max_bytes)
            if not response.is_redirect:
                return url, response
            # http.client reads headers as Latin-1, and servers write addresses in UTF-8.
            target = web_url(response.headers["Location"].encode("latin-1").decode(errors="replace"), url)
            if target is None:
                raise FetchError("redirects to something that is no web address")
            url = target
        raise FetchError(f"redirects more than {self.limits.redirects} times")

    def _ask_patiently(self, url: str, headers: dict[str, str], max_bytes: int) -> requests.Response:
        response = self._ask(url, headers, max_bytes)
        if response.status_code == HTTPStatus.UNAUTHORIZED and self._choose_login(url, response):
            response = self._ask(url, headers, max_bytes)
        for _ in range(self.limits.retries):
            pause_s = _retry_after_s(response)
            if pause_s is None or pause_s > self.limits.retry_after_s:
                break
            time.sleep(pause_s)
            response = self._ask(url, headers, max_bytes)
        return response

    def _ask(self, url: str, headers: dict[str, str], max_bytes: int) -> requests.Response:
        self.wait_turn(url)
        auth = self._auth if origin_of(url) in self._own else None
        try:
            request = requests.Request("GET", url, headers, auth=auth).prepare()
            return self._transport.exchange(request, max_bytes, self.limits.request_s)
        except (ValueError, KeyError) as error:  # a name that DNS cannot carry, or half a Digest challenge
            raise FetchError(f"the address or the server's answer is malformed ({type(error).__name__})") from None

    def _choose_login(self, url: str, response: requests.Response) -> bool:
        """The server's challenge picks the scheme: Calibre answers 400, not 401, to the wrong one."""
        if self._auth or not self._login or origin_of(url) not in self._own:
            return False
        challenge = response.headers.get("WWW-Authenticate", "").lower()
        if challenge.startswith("digest") or ", digest " in challenge:
            self._auth = HTTPDigestAuth(self._login.username, self._login.password)
        else:
            self._auth = HTTPBasicAuth(self._login.username.encode(), self._login.password.encode())
        return True

    def _check(self, url: str, response: requests.Response) -> None:
        status = response.status_code
        if status in (*_BUSY, HTTPStatus.FORBIDDEN) and _CAPTCHA.search(response.raw.getvalue()):
            raise CaptchaError(f"{url}: the site shows a CAPTCHA, so the crawl stopped")
        if status == HTTPStatus.UNAUTHORIZED:
            if origin_of(url) not in self._own:
                raise ForbiddenError(f"{url} asks for a login, which is sent only to the source's own address")
            problem = "did not accept the user name and password" if self._login else "needs a user name and password"
            raise LoginError(f"{url}: the server {problem}")
        check_status(url, status)


def check_status(url: str, status: int) -> None:
    """Raises unless the status is a success."""
    if status in _BUSY:
        raise StopError(f"{url}: the server is busy or asks for a pause (HTTP {status}); left until the next run")
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise GoneError(f"not found (HTTP {status})")
    if 400 <= status < 500:
        raise ForbiddenError(f"the server refused (HTTP {status})")
    if not 200 <= status < 300:
        raise FetchError(f"the server failed (HTTP {status})")


def _retry_after_s(response: requests.Response) -> float | None:
    if response.status_code not in _BUSY:
        return None
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except InvalidHeader:
        return None
