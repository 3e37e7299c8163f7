import gzip
import time
from email.utils import formatdate

import pytest

from coverfinder.base.errors import TooLargeError
from coverfinder.sources.logins import Login
from coverfinder.sources.records import Validators
from coverfinder.sources.urls import web_url
from coverfinder_crawler.errors import (
    CaptchaError,
    FetchError,
    ForbiddenError,
    GoneError,
    LoginError,
    PausedError,
    StopError,
)
from coverfinder_crawler.network import fetcher as fetching
from coverfinder_crawler.network.fetcher import Fetcher, FetchLimits
from coverfinder_crawler.network.guard import is_public
from coverfinder_crawler.network.robots import Robots
from tests.support.sites import Reply, Site, redirect

MB = 1 << 20


def fetcher_for(*sites, login=None, **limits):
    return Fetcher([site.url for site in sites], FetchLimits(**{"rate": 0, **limits}), login)


@pytest.fixture
def pauses(monkeypatch):
    """What the fetcher would have slept."""
    slept = []
    clock = type("Clock", (), {"sleep": staticmethod(slept.append), "monotonic": staticmethod(lambda: sum(slept))})
    monkeypatch.setattr(fetching, "time", clock)
    return slept


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"],
        *["::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1"],
        *["::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1"],
    ],
)
def test_private_addresses_are_told_from_public_ones(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses_are_allowed(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "link", ["file:///notes.txt", "ftp://a.invalid/b", "javascript:go()", "http://[", "", "http://"]
)
def test_only_web_addresses_are_links(link):
    assert web_url(link) is None


def test_links_and_redirects_do_not_reach_another_private_origin(site, neighbour):
    neighbour.routes["/secret"] = Reply("secret")
    site.routes["/away"] = redirect(f"{neighbour.url}/secret")
    with fetcher_for(site) as fetcher:
        for url in (f"{site.url}/away", f"{neighbour.url}/secret", f"http://localhost:{neighbour.server_port}/secret"):
            with pytest.raises(ForbiddenError, match="private address"):
                fetcher.get(url, MB)
    assert neighbour.requests == []


def test_it_says_who_it_is_and_ignores_the_proxy_of_the_environment(site, neighbour, monkeypatch):
    monkeypatch.setenv("http_proxy", neighbour.url)
    monkeypatch.setenv("no_proxy", "")
    site.routes["/"] = Reply("hello")
    assert fetcher_for(site).get(f"{site.url}/", MB).content == b"hello"
    assert site.requests[0].headers["User-Agent"].startswith("coverfinder/")
    assert neighbour.requests == []


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_it_logs_in_as_the_server_asks_and_is_challenged_only_once(scheme):
    with Site({"/a": Reply("a"), "/b": Reply("b")}, login=(scheme, "ann", "pässword €")) as site:
        fetcher = fetcher_for(site, login=Login("ann", "pässword €"))
        assert fetcher.get(f"{site.url}/a", MB).content == b"a"
        site.requests.clear()
        assert fetcher.get(f"{site.url}/b?x=1", MB).content == b"b"
        assert [request.status for request in site.requests] == [200]


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_a_wrong_password_is_tried_once_and_not_repeated_in_the_message(scheme):
    with Site({"/": Reply("a")}, login=(scheme, "ann", "right")) as site:
        with pytest.raises(LoginError, match="did not accept") as caught:
            fetcher_for(site, login=Login("ann", "wrong-one")).get(f"{site.url}/", MB)
        assert sum("Authorization" in request.headers for request in site.requests) == 1
    assert "wrong-one" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_the_login_goes_to_no_other_origin_even_when_it_asks(scheme, monkeypatch):
    monkeypatch.setattr("coverfinder_crawler.network.guard.is_public", lambda address: True)
    with Site(login=(scheme, "ann", "secret")) as other, Site(login=(scheme, "ann", "secret")) as site:
        site.routes["/cover"] = redirect(f"{other.url}/cover")
        with pytest.raises(ForbiddenError, match="asks for a login"):
            fetcher_for(site, login=Login("ann", "secret")).get(f"{site.url}/cover", MB)
        assert ["Authorization" in request.headers for request in other.requests] == [False]


def test_a_conditional_request_brings_no_content(site):
    site.routes["/"] = Reply("hello")
    fetcher = fetcher_for(site)
    again = fetcher.get(f"{site.url}/", MB, validators=fetcher.get(f"{site.url}/", MB).validators)
    assert (again.unchanged, again.content) == (True, b"")
    fetcher.get(f"{site.url}/", MB, validators=Validators(modified="Fri, 01 Jan 2021 00:00:00 GMT"))
    assert site.requests[-1].headers["If-Modified-Since"] == "Fri, 01 Jan 2021 00:00:00 GMT"


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(status=404), GoneError),
        (Reply(status=403), ForbiddenError),
        (Reply(status=429), StopError),
        (Reply(status=503), StopError),
        (Reply(status=500), FetchError),
        (Reply(status=304), FetchError),
        (Reply('<form action="/errors/validateCaptcha">', status=503), CaptchaError),
        (redirect("/"), FetchError),
        (redirect("file:///notes.txt"), FetchError),
    ],
)
def test_only_a_missing_thing_is_reported_as_gone(site, reply, error):
    site.routes["/"] = reply
    with pytest.raises(error) as caught:
        fetcher_for(site).get(f"{site.url}/", MB)
    assert caught.type is error


def test_a_host_is_asked_no_faster_than_its_rate(site, pauses):
    site.routes["/"] = Reply()
    fetcher = fetcher_for(site, rate=4)
    for _ in range(3):
        fetcher.get(f"{site.url}/", MB)
    assert pauses == [0.25, 0.25]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_short_retry_after_is_waited_for(site, pauses, as_date):
    pause = formatdate(time.time() + 50, usegmt=True) if as_date else "50"
    replies = iter([Reply(status=429, headers={"Retry-After": pause}), Reply("now")])
    site.routes["/"] = lambda _: next(replies)
    assert fetcher_for(site).get(f"{site.url}/", MB).content == b"now"
    assert len(pauses) == 1
    assert 0 < pauses[0] <= 50


@pytest.mark.parametrize(("pause", "requests"), [("86400", 1), ("soon", 1), ("1", 3)])
def test_a_long_or_endless_retry_after_leaves_the_source_for_the_next_run(site, pauses, pause, requests):
    site.routes["/"] = Reply(status=503, headers={"Retry-After": pause})
    with pytest.raises(StopError, match="next run"):
        fetcher_for(site).get(f"{site.url}/", MB)
    assert len(site.requests) == requests


@pytest.mark.parametrize("status", [200, 302, 401])
def test_an_answer_is_limited_after_unpacking(site, status):
    site.routes["/"] = Reply(gzip.compress(bytes(3 * MB)), status=status, headers={"Content-Encoding": "gzip"})
    with pytest.raises(TooLargeError, match="1 MB"):
        fetcher_for(site).get(f"{site.url}/", MB)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_trickles_is_cut_off(site, start):
    def trickle(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    site.routes["/"] = trickle
    with pytest.raises(FetchError, match="no full answer"):
        fetcher_for(site, request_s=0.2).get(f"{site.url}/", MB)


def test_an_answer_that_is_cut_short_is_a_failure(site):
    def cut_short(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    site.routes["/"] = cut_short
    with pytest.raises(FetchError, match="could not be fetched"):
        fetcher_for(site).get(f"{site.url}/", MB)


@pytest.mark.parametrize("limit", [{"run_bytes": 10}, {"run_s": 1.5, "rate": 0.5}])
def test_a_run_pauses_at_its_limit_of_bytes_or_time(site, pauses, limit):
    site.routes["/"] = Reply("more than ten bytes")
    fetcher = fetcher_for(site, **limit)
    with pytest.raises(PausedError):
        for _ in range(3):
            fetcher.get(f"{site.url}/", MB)


def test_robots_rules_for_this_crawler_replace_the_general_ones(site):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: coverfinder\nDisallow: /s*sort=\nCrawl-delay: 2.5"
    site.routes["/robots.txt"] = Reply(f"\ufeff{rules}", "text/plain")
    robots = Robots(fetcher_for(site))
    robots.check(f"{site.url}/search?q=dune")
    with pytest.raises(ForbiddenError, match=r"robots\.txt"):
        robots.check(f"{site.url}/search?q=dune&sort=price")
    assert robots.delay_s(site.url) == 2.5
    assert site.paths() == ["/robots.txt"]


def test_a_refused_robots_file_allows_all_and_a_failing_one_nothing(site):
    site.routes["/robots.txt"] = Reply(status=403)
    Robots(fetcher_for(site)).check(f"{site.url}/books")
    site.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(StopError, match=r"robots\.txt"):
        Robots(fetcher_for(site)).check(f"{site.url}/books")
