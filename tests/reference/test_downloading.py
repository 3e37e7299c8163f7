from concurrent.futures import ThreadPoolExecutor

import pytest

from coverfinder.base.settings import Settings
from coverfinder.jobs import workflow
from coverfinder.jobs.store import JobStore
from coverfinder.reference.choices import choose, read_choices
from coverfinder.reference.location import changing_reference, downloaded_bytes, downloads_folder
from coverfinder.reference.store import LatestReference
from coverfinder_crawler.reference import downloading
from coverfinder_worker.running import Attempt
from coverfinder_worker.tasks import reference as tasks
from tests.support.commands import run
from tests.support.dumps import Dumped, DumpServer, dump_path, write_dumps
from tests.support.open_library import OpenLibraryStandIn
from tests.support.service import bare_redis
from tests.support.sites import Reply, Site, redirect

WORKS = [Dumped(f"Winter Garden {n}", ("Ida Pell",), 1, editions=(("", "9780441172719", ""),)) for n in range(300)]
WORKS_PATH = "/archive/ol_dump_works_2026-01-31.txt.gz"


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(downloading, "RETRY_PAUSES_S", (0,))
    with OpenLibraryStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def server(site, tmp_path):
    return DumpServer(site, write_dumps(tmp_path / "dumps", WORKS))


@pytest.fixture
def download(folder, site):
    return lambda *options, input="y\n": run(folder.root, "reference", "download", *options, env=site.env, input=input)


def break_off(site, server, download):
    """Leaves the first 1,000 bytes of the works."""
    serve = site.routes[WORKS_PATH]
    server.cut_after = 1000
    site.routes[WORKS_PATH] = lambda request: (
        serve(request) if request.headers["Range"] == "bytes=0-" else Reply(status=500)
    )
    result = download()
    server.cut_after, site.routes[WORKS_PATH] = None, serve
    site.requests.clear()
    return result


def works_in(folder):
    return LatestReference(folder).get().summary.works


def test_the_size_is_stated_and_nothing_is_sent_before_a_yes(site, server, download):
    assert "about 3.5 GB" in download(input="n\n").stderr
    assert "about 12.7 GB" in download("--editions", input="").stderr
    assert site.requests == []


@pytest.mark.parametrize(("options", "isbns"), [((), 0), (("--editions",), 1)])
def test_it_outlasts_dropped_connections_builds_and_deletes_the_dumps(folder, site, server, download, options, isbns):
    server.cut_after = 1000
    del site.routes["/data/ol_dump_ratings_latest.txt.gz"]
    assert download(*options).exit_code == 0
    summary = LatestReference(folder).get().summary
    assert (summary.works, summary.isbns, summary.dumped_on, summary.ranked) == (300, isbns, "2026-01-31", True)
    assert not downloads_folder(folder).exists()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_failed_download_carries_on_where_it_stopped(folder, site, server, download, ranges):
    failed = break_off(site, server, download)
    assert failed.exit_code == 1 and "HTTP 500" in failed.stderr
    assert "carries on" in run(folder.root, "reference", "status").stderr
    server.ranges = ranges
    assert download().exit_code == 0 and works_in(folder) == 300
    assert [request.headers["Range"] for request in site.requests if request.path == WORKS_PATH][-1] == "bytes=1000-"


def test_last_months_bytes_are_not_joined_to_this_months(folder, site, server, download, tmp_path):
    break_off(site, server, download)
    DumpServer(site, write_dumps(tmp_path / "later", WORKS[50:]), "2026-02-28")
    assert download().exit_code == 0 and works_in(folder) == 250


def test_a_dump_that_came_damaged_is_fetched_again(folder, server, download, tmp_path):
    path = dump_path(tmp_path / "dumps", "works")
    whole = path.read_bytes()
    path.write_bytes(whole[:-8] + bytes(8))
    assert "damaged" in download().stderr
    path.write_bytes(whole)
    assert download().exit_code == 0 and works_in(folder) == 300


def test_it_does_not_start_without_room(folder, server, download, monkeypatch):
    monkeypatch.setattr(downloading, "free_bytes", lambda _: 1000)
    assert "1.0 kB are free" in download().stderr
    assert not list(downloads_folder(folder).iterdir())


def test_a_redirect_to_another_private_address_is_not_followed(site, server, download):
    with Site() as other:
        site.routes["/data/ol_dump_works_latest.txt.gz"] = redirect(f"{other.url}/works")
        assert "private address" in download().stderr
        assert other.requests == []


def test_only_one_process_changes_the_reference(folder, site, server, download):
    with ThreadPoolExecutor(1) as other, changing_reference(folder):
        assert "just now" in other.submit(download).result().stderr
    assert site.requests == []


def test_the_job_gives_way_to_one_that_waits_and_then_carries_on(folder, site, server, monkeypatch):
    for name in ("_TURN_S", "_LOOK_EVERY_S"):
        monkeypatch.setattr(tasks, name, 0)
    choose(folder, downloading=True)
    with bare_redis(folder.root) as redis:
        jobs = JobStore(redis, lambda *_: None)
        own, other = jobs.start(tasks.download.name), jobs.start("crawl.lookups")

        def claimed(job):
            return jobs.change(job.id, lambda job: workflow.claim(job, "crawl:1"), held_by=None)

        assert tasks.download.function(Attempt(site.used_in(Settings(folder)), jobs, claimed(own))) is None
        assert jobs.get(own.id).waiting and downloaded_bytes(folder) > 0
        claimed(other)
        assert tasks.download.function(Attempt(site.used_in(Settings(folder)), jobs, claimed(own))).works == 300
    assert not read_choices(folder).downloading
