"""The habits of Komga, Kavita and Calibre-Web, and keys that are written into addresses."""

import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from coverfinder.backup.archive import backup_chunks
from coverfinder.base.address_keys import forget_address, with_keys_of, without_keys
from coverfinder.catalogue.database import Catalogue
from coverfinder.sources.store import sources
from tests.support.commands import run
from tests.support.crawling import cover
from tests.support.sites import atom_book, atom_branch, atom_feed, jpeg_reply

KEY = "7c1d3f52-9a64-4e0b-b1aa-52f0c8d4e6a9"


def serve(site, path, *books, updated=lambda: "2026-01-01T00:00:00Z"):
    """Each book is a title and an author."""
    site.routes |= {f"/covers/{number}": jpeg_reply(cover(number)) for number in range(len(books))}
    site.routes[path] = lambda _: atom_feed(
        *(atom_book(*book, f"/covers/{n}?apiKey={KEY}", updated=updated()) for n, book in enumerate(books))
    )
    return site.url + path


def everything_shown(library):
    root = library.settings.folder.root
    commands = [["export"], ["books", "--json"], ["sources", "list", "--json"], ["crawl"]]
    with zipfile.ZipFile(io.BytesIO(b"".join(backup_chunks(library.settings.folder)))) as backup:
        stored = b"".join(map(backup.read, backup.namelist())).decode("latin-1")
    return stored + "".join(run(root, *command).output for command in commands)


@pytest.mark.parametrize(
    ("path", "listed", "owned"),
    [
        ("/opds/v1.2/books/latest", ("Discworld 4: Mort", ""), "Mort"),
        ("/opds/v1.2/books/latest", ("Berserk 3: Volume 3", "Ann Writer"), "Berserk, Vol. 3"),
        ("/opds/v1.2/series/7", ("Fahrenheit 451: A Novel", "Ann Writer"), "Fahrenheit 451"),
        (f"/api/opds/{KEY}/series/1", ("◔ Discworld - Mort", ""), "Mort"),
        (f"/api/opds/{KEY}/series/1", ("Emma - Emma", ""), "Emma"),
        (f"/api/opds/{KEY}/series/1", ("Berserk - Volume 3", ""), "Berserk, Vol. 3"),
        ("/renamed", ("Discworld - Mort", "Ann Writer"), "Mort"),
        ("/renamed", ("Discworld 4: Mort", "Ann Writer"), "Mort"),
        ("/opds", ("Mort", "Writer| Ann"), "Mort"),
    ],
)
def test_the_owned_book_gets_the_cover(library, site, path, listed, owned):
    library.own("Berserk, Vol. 2", "Ann Writer")
    book_id = library.own(owned, "Ann Writer")
    library.crawl(library.add_source(serve(site, path, listed)))
    assert (len(library.books()), len(library.covers(book_id))) == (2, 1)


def test_a_new_book_comes_without_its_series_only_from_those_servers(library, site):
    library.crawl(library.add_source(serve(site, "/opds", ("Apollo 13: The Flight", "Ann Writer"))))
    library.crawl(library.add_source(serve(site, "/opds/v1.2/ondeck", ("x", "y"), ("Discworld 4: Mort", "A. Writer"))))
    assert library.titles() == ["Apollo 13: The Flight", "Mort"]


@pytest.mark.parametrize(("path", "hours_off"), [(f"/api/opds/{KEY}", 5), ("/opds", 0)])
def test_a_stamp_of_the_present_time_fetches_nothing_again(library, site, path, hours_off):
    def now():
        return (datetime.now(UTC) + timedelta(hours=hours_off)).replace(tzinfo=None).isoformat()

    source = library.add_source(serve(site, path, ("Mort", "Ann Writer"), updated=now))
    assert [library.crawl(source).counts.unchanged for _ in range(2)] == [0, 1]
    assert len(site.paths("/covers")) == 1


def test_a_key_reaches_its_server_and_no_export_reply_or_backup(library, site):
    serve(site, f"/api/opds/{KEY}/series/1", ("Mort", "Ann Writer"))
    site.routes[f"/api/opds/{KEY}"] = atom_feed(*(atom_branch(f"/api/opds/{KEY}/series/{n}") for n in (1, 2)))
    refused = run(library.settings.folder.root, "sources", "add", f"{site.url}/gone?token={KEY}")
    source = library.add_source(f"{site.url}/api/opds/{KEY}")
    assert len(library.crawl(source).errors) == 1
    assert library.crawl(source).counts.unchanged == 1  # by way of the remembered links
    assert "404" in refused.output
    assert KEY not in refused.output + everything_shown(library)


def test_a_restored_source_gets_its_key_back_when_added_again(library, site):
    address = serve(site, f"/api/opds/{KEY}", ("Mort", "Ann Writer"))
    source = library.add_source(address)
    forget_address(library.settings.folder, without_keys(address))
    assert "add the source again" in library.crawl(source).stopped_by.message
    assert library.add_source(address) == source
    assert library.crawl(source).counts.new_books == 1


def test_keys_that_the_first_release_stored_are_taken_out(library, site):
    address = serve(site, f"/api/opds/{KEY}", ("Mort", "Ann Writer"))
    source = library.add_source(address)
    library.crawl(source)
    forget_address(library.settings.folder, without_keys(address))
    stored = {"sources": "location", "editions": "source", "pictures": "source", "source_items": "image_url"}
    for table, column in (stored | {"source_pages": "url"}).items():
        with_key = with_keys_of(address, library.catalogue.value(f"SELECT {column} FROM {table}"))
        assert KEY in with_key
        library.catalogue.execute(f"UPDATE {table} SET {column} = ?", (with_key,))
    library.catalogue.execute("DELETE FROM migrations WHERE number = 31")
    Catalogue(library.settings.folder).close()
    assert KEY not in everything_shown(library)
    assert sources.get_source(library.catalogue, source).run.counts.unchanged == 1


@pytest.mark.parametrize("query", ["apikey=S3", "a=1&access_token=S3&b=2", "X-Plex-Token=S3", "key=S3", "password=S3"])
def test_keys_are_known_by_their_names(query):
    address = f"http://books.test/feed?{query}"
    hidden = without_keys(address)
    assert "S3" not in hidden
    assert (without_keys(hidden), with_keys_of(address, hidden)) == (hidden, address)
    assert without_keys("http://books.test/opds/books?keyword=a&author=b").endswith("keyword=a&author=b")
