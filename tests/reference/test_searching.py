import time
from dataclasses import replace
from urllib.parse import unquote_plus

import pytest

from coverfinder.base.settings import Settings
from coverfinder.recognition.results import SURE_PROPOSAL
from coverfinder.scans.discarding import discard_scan
from coverfinder.scans.review import accept_all
from coverfinder.scans.store.spots import Doubts
from coverfinder.sources.store import sources
from coverfinder_crawler.crawling import Crawler
from coverfinder_crawler.errors import StopError
from coverfinder_crawler.network.fetcher import FetchLimits
from coverfinder_crawler.reference.searching import search_for_doubts
from tests.support.commands import run
from tests.support.dumps import Dumped, give_reference
from tests.support.open_library import OpenLibraryStandIn
from tests.support.service import Service, until
from tests.support.shelves import BOOKS, Library, shot
from tests.support.sites import Reply

READ = [
    {"text": "OAKESHOTT THE SILENT ORCHARD", "title": "The Silent Orchard", "authors": ("Oakeshott",)},
    {"text": "HARBOUR LIGHTHOUSF IDA PELLINGTON", "title": "Harbour Lighthousf", "authors": ("Ida Pellington",)},
    {"text": "MY OWN SKETCHES", "title": "My Own Sketches", "authors": ()},
    {"text": "", "title": None, "authors": (), "isbn": "9780441172719"},
    {"text": "50p off", "title": None, "authors": ()},
]


@pytest.fixture
def site():
    with OpenLibraryStandIn() as stand_in:
        stand_in.add("Summary of The Silent Orchard by Miriam Oakeshott", "Brief Reads")
        stand_in.add("The Silent Orchard", "Miriam Oakeshott", year=1984)
        stand_in.add("Harbour Lighthouse", "Ida Pellington")
        stand_in.add("Beacon", "Tobias Wren", isbn="9780441172719")
        yield stand_in


@pytest.fixture
def library(tmp_path):
    library, shelf = Library(tmp_path / "data"), shot(BOOKS[: len(READ)])
    result = library.result(shelf)
    unknown = [replace(one, **read, sureness=0.4) for one, read in zip(result.unknown, READ, strict=True)]
    library.record(library.open("Hall"), shelf.photo(), replace(result, unknown=unknown))
    with library.catalogue:
        yield library


def search(library, site, rate=0):
    settings = site.used_in(Settings(library.catalogue.folder))
    return list(search_for_doubts(Crawler(settings, library.catalogue, limits=FetchLimits(rate=rate))))


def test_nothing_is_sent_while_it_is_off_or_there_is_a_reference(library, site, tmp_path):
    assert search(library, site) == []
    sources.switch_open_library(library.catalogue, True)
    give_reference(library.catalogue.folder, tmp_path, [Dumped("Beacon", ("Tobias Wren",))])
    assert search(library, site) == []
    assert site.requests == []


def test_doubts_get_real_titles_within_the_rate_and_are_asked_about_once(library, site):
    sources.switch_open_library(library.catalogue, True)
    start = time.monotonic()
    assert search(library, site, rate=20) == [True, True, False, True]
    assert time.monotonic() - start >= (len(site.requests) - 1) / 20
    assert "50p" not in unquote_plus(" ".join(site.paths()))
    readings = [spot.reading for spot in library.spots("Hall")]
    assert [(one.title, one.authors, one.origin) for one in readings[:4]] == [
        ("The Silent Orchard", ("Miriam Oakeshott",), "reference"),
        ("Harbour Lighthouse", ("Ida Pellington",), "reference"),
        ("My Own Sketches", (), "read"),
        ("Beacon", ("Tobias Wren",), "reference"),
    ]
    assert readings[0].sureness >= SURE_PROPOSAL > readings[2].sureness
    assert search(library, site) == []

    accept_all(library.catalogue, Doubts())
    book_id = library.spots("Hall")[0].book.id
    assert library.catalogue.value("SELECT year FROM editions WHERE id = ?", (book_id,)) == 1984
    assert library.catalogue.value("SELECT origins ->> 'title' FROM editions WHERE id = ?", (book_id,)) == "reference"


def test_a_refusal_stops_it_and_the_command_carries_on_later(library, site):
    sources.switch_open_library(library.catalogue, True)
    answer, site.routes["/search.json"] = site.routes["/search.json"], Reply(status=429)
    with pytest.raises(StopError, match="429"):
        search(library, site)
    assert len(site.requests) == 1
    site.routes["/search.json"] = answer
    library.catalogue.execute("UPDATE sightings SET searched = title <> 'The Silent Orchard' WHERE title NOT NULL")
    assert "2 of those 2" in run(library.catalogue.folder.root, "crawl", env=site.env).stderr


def test_the_service_searches_in_the_background_once_it_is_switched_on(library, site):
    with Service(library.catalogue.folder.root, env=site.env) as service:
        service.request("PUT", "/api/open-library", json={"enabled": True}).raise_for_status()
        until(lambda: library.spots("Hall")[0].reading.year == 1984, "the first answer")


def test_a_scan_whose_doubts_were_searched_can_be_discarded(library, site):
    sources.switch_open_library(library.catalogue, True)
    search(library, site)
    discard_scan(library.catalogue, library.catalogue.value("SELECT id FROM scans"))
    assert library.count("spots") == 0
