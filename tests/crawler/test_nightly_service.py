"""Real Redis, beat, workers and Chromium, against servers on loopback."""

import threading
from datetime import UTC, datetime

import pytest

from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.photos import display_photo
from tests.support.crawling import cover, shelve, titles_of
from tests.support.open_library import OpenLibraryStandIn
from tests.support.service import Service, until
from tests.support.sites import Reply, atom_feed, jpeg_reply


@pytest.fixture(scope="module")
def stand_in():
    with OpenLibraryStandIn() as server:
        yield server


@pytest.fixture(scope="module")
def service(tmp_path_factory, stand_in):
    with Service(tmp_path_factory.mktemp("crawl") / "data", env=stand_in.env) as running:
        yield running


def matched_titles(service, photo):
    (result,) = service.wait(service.upload(photo, only="covers"))["results"]
    return sorted(match["book"]["title"] for match in result["matches"])


def add_source(service, location, **fields):
    reply = service.post("/api/sources", json={"location": location, "options": {"rate": 0}, **fields})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def status(service, source_id):
    return next(source for source in service.get("/api/sources").json()["sources"] if source["id"] == source_id)


def test_a_photo_goes_from_no_match_to_a_match_after_the_scheduled_crawl(service, site):
    numbers = (0, 1)
    cards = [f'<li><img data-src="/{n}._SX90_.jpg"><h2>{CLASSICS[n].title}</h2></li>' for n in numbers]
    site.routes["/shop"] = Reply(f"<!doctype html><ul>{''.join(cards)}</ul>")
    site.routes.update({f"/{n}.jpg": jpeg_reply(cover(n, 720)) for n in numbers})
    broken, shop = (add_source(service, f"{site.url}{path}", crawl_now=False) for path in ("/missing", "/shop"))
    photo = as_jpeg(display_photo([CLASSICS[n] for n in numbers]).image)
    matcher = service.part("match").pid
    assert matched_titles(service, photo) == []
    assert site.requests == []

    def set_to_this_minute():
        now = f"{datetime.now(UTC):%H:%M}"
        assert service.request("PUT", "/api/sources/nightly", json={"time": now, "timezone": "UTC"}).ok
        return now == f"{datetime.now(UTC):%H:%M}"

    until(set_to_this_minute)
    until(lambda: status(service, shop)["state"] in ("done", "failed"), "the nightly crawl")
    assert status(service, shop)["run"]["counts"]["new_books"] == 2
    assert (status(service, shop)["kind"], status(service, broken)["state"]) == ("pages", "failed")
    assert until(lambda: matched_titles(service, photo), "the index") == titles_of(numbers)
    assert service.part("match").pid == matcher


def test_matching_goes_on_during_a_crawl_which_resumes_after_its_worker_is_killed(service, site):
    site.routes["/opds"] = atom_feed(*shelve(site, [2, 3]))
    held_cover, killed = site.routes["/covers/3.jpg"], threading.Event()
    site.routes["/covers/3.jpg"] = lambda _: killed.wait() and held_cover
    source = add_source(service, f"{site.url}/opds")
    until(lambda: site.paths("/covers/3"), "the crawl to start")
    assert status(service, source)["state"] == "running"
    assert matched_titles(service, cover(20)) == []
    for child in service.part("crawl").children():
        child.kill()
    killed.set()
    until(lambda: status(service, source)["state"] == "done", "the crawl to resume")
    run = status(service, source)["run"]
    assert (run["number"], run["counts"]["new_books"]) == (1, 2)
    assert service.wait(service.post(f"/api/sources/{source}/crawl"))["state"] == "done"
    assert status(service, source)["run"]["counts"]["unchanged"] == 2


def test_an_unknown_spine_gets_proposals_once_open_library_is_on(service, stand_in):
    stand_in.add("Dune Messiah", "Frank Herbert")
    service.request("PUT", "/api/open-library", json={"enabled": True})
    asked = service.post("/api/open-library/lookups", json={"text": "HERBERT DUNE MESSIAH"}).json()
    records = until(lambda: service.get(f"/api/open-library/lookups/{asked['id']}").json()["records"], "the answer")
    assert [(record["title"], record["authors"]) for record in records] == [("Dune Messiah", ["Frank Herbert"])]
