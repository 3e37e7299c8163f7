import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coverfinder.base.errors import CoverfinderError
from coverfinder.sample.books import CLASSICS
from coverfinder.sources.logins import Login
from coverfinder_crawler.formats.feeds import parse_feed
from coverfinder_crawler.kinds.opds import MAX_DEPTH
from tests.support.crawling import ISBNS, cover, shelve, titles_of
from tests.support.sites import ATOM, Reply, atom_book, atom_branch, atom_feed, atom_link, jpeg_reply, json_reply


def test_navigation_and_paging_reach_every_book_once(library, site, neighbour):
    entries = shelve(site, range(4))
    site.routes["/opds"] = atom_feed(atom_branch("opds/new"), atom_branch("/opds/tags"), atom_branch(neighbour.url))
    site.routes["/opds/new"] = atom_feed(*entries[:2], next_page="?page=2")
    site.routes["/opds/new?page=2"] = atom_feed(entries[2], next_page="/opds/new")
    site.routes["/opds/tags"] = atom_feed(atom_branch("/opds"), *entries[2:])
    run = library.crawl(library.add_source(f"{site.url}/opds"))
    assert (run.state, run.errors, run.counts.new_books, run.counts.listed) == ("done", [], 4, 4)
    assert library.titles() == titles_of(range(4))
    assert len(site.paths("/covers")) == 4
    book = library.book(CLASSICS[0].title)
    assert [(p.origin, p.source) for p in library.covers(book.id)] == [("crawler", f"{site.url}/covers/0.jpg")]


@pytest.mark.parametrize("etag", [True, False])
def test_a_repeat_asks_for_no_image(library, site, etag):
    entries = shelve(site, range(3))
    site.routes["/opds"] = atom_feed(*entries[:2], next_page="/two", etag=etag)
    site.routes["/two"] = atom_feed(entries[2], etag=etag)
    source = library.add_source(f"{site.url}/opds")
    library.crawl(source)
    site.requests.clear()
    run = library.crawl(source)
    assert (run.counts.unchanged, run.counts.listed, run.counts.downloads) == (3, 3, 0)
    assert site.paths(status=304 if etag else 200) == site.paths() == ["/opds", "/two"]


def test_a_recheck_is_conditional_and_finds_a_cover_that_changed_in_silence(library, site):
    site.routes["/opds"] = atom_feed(*shelve(site, range(2)))
    source = library.add_source(f"{site.url}/opds")
    library.crawl(source)
    site.routes["/covers/1.jpg"] = jpeg_reply(cover(5))
    run = library.crawl(source, recheck=True)
    assert (run.counts.unchanged, run.counts.new_covers, run.counts.downloads) == (1, 1, 1)
    assert site.paths("/covers", 304) == ["/covers/0.jpg"]


def test_opds_2_gives_the_largest_image_and_every_form_of_name(library, site):
    site.routes.update({f"/{n}.jpg": jpeg_reply(cover(n)) for n in range(3)} | {"/s.jpg": jpeg_reply(cover(0, 120))})
    dune = {
        "metadata": {"title": {"en": "Dune"}, "author": [{"name": {"en": "Frank Herbert"}}, "A. N. Other"]},
        "images": [{"href": "/s.jpg", "height": 120}, {"href": "/0.jpg", "height": 450}],
    }
    dune["metadata"]["identifier"] = f"urn:isbn:{ISBNS[0]}"
    emma = {"metadata": {"title": "Emma", "author": "Jane Austen"}, "images": [{"href": "1.jpg"}]}
    walden = {"metadata": {"title": "Walden", "author": {"name": "H. D. Thoreau"}}, "images": [{"href": "2.jpg"}]}
    site.routes["/v2"] = json_reply({"groups": [{"publications": [dune]}, {"navigation": [{"href": "/all"}]}]})
    site.routes["/all"] = json_reply({"publications": [emma], "links": [{"rel": ["next", "last"], "href": "/end"}]})
    site.routes["/end"] = json_reply({"publications": [walden]})
    library.crawl(library.add_source(f"{site.url}/v2"))
    assert [(book.title, book.authors, book.isbn) for book in library.books()] == [
        ("Dune", ("Frank Herbert", "A. N. Other"), ISBNS[0]),
        ("Emma", ("Jane Austen",), None),
        ("Walden", ("H. D. Thoreau",), None),
    ]
    assert library.cover_height("Dune") == 450


def test_partial_entries_and_inline_thumbnails_give_covers(library, site):
    inline = f"data:image/jpeg;base64,{base64.b64encode(cover(1, 200)).decode()}"
    site.routes["/opds"] = atom_feed(
        atom_book("Emma", "Jane Austen", None, extra=atom_link("alternate", "/emma", f"{ATOM};type=entry")),
        atom_book("Walden", "Thoreau", None, extra=atom_link("http://opds-spec.org/image/thumbnail", inline)),
    )
    site.routes["/emma"] = Reply(atom_book("Emma", "Jane Austen", "/0.jpg"), ATOM)
    site.routes["/0.jpg"] = jpeg_reply(cover(0))
    library.crawl(library.add_source(f"{site.url}/opds"))
    assert library.titles() == ["Emma", "Walden"]
    assert library.book("Walden").source == f"{site.url}/opds"


def test_a_crawlable_link_spares_the_navigation(library, site):
    site.routes["/opds"] = atom_feed(atom_link("http://opds-spec.org/crawlable", "/all"), atom_branch("/authors"))
    site.routes["/all"] = atom_feed(*shelve(site, [0]))
    assert library.crawl(library.add_source(f"{site.url}/opds")).counts.new_books == 1
    assert site.paths("/authors") == []


def test_calibres_front_page_leads_to_its_real_covers_only(library, site):
    site.login = ("Digest", "ann", "secret")
    site.routes["/"] = Reply("<!DOCTYPE html><html></html>")
    site.routes["/opds"] = atom_feed(atom_branch("/opds/authors"), atom_branch("/opds/navcatalog/4f7469746c65?l=B"))
    site.routes["/opds/navcatalog/4f7469746c65"] = atom_feed(
        atom_book("Good Omens", "Terry Pratchett & Neil Gaiman", "/get/cover/1/B"),
        atom_book("Bare", "Unknown", "/get/cover/2/B"),
    )
    site.routes.update({f"/get/cover/{n}/B": jpeg_reply(cover(n)) for n in (1, 2)})
    site.routes["/ajax/search/B"] = json_reply({"book_ids": [2]})
    run = library.crawl(library.add_source(site.url, login=Login("ann", "secret")))
    assert [(book.title, book.authors) for book in library.books()] == [
        ("Good Omens", ("Terry Pratchett", "Neil Gaiman"))
    ]
    assert (run.counts.no_cover, site.paths("/opds/authors")) == (1, [])


def test_a_refused_cover_is_tried_again_and_a_missing_one_is_not(library, site, neighbour):
    entries = shelve(site, range(3))
    site.routes["/opds"] = atom_feed(*entries, atom_book("Spy", "Nobody", f"{neighbour.url}/0.jpg"))
    refused = site.routes["/covers/0.jpg"]
    site.routes["/covers/0.jpg"] = Reply(status=403)
    del site.routes["/covers/1.jpg"]
    source = library.add_source(f"{site.url}/opds")
    run = library.crawl(source)
    assert (run.counts.failed, run.counts.no_cover, run.counts.new_books) == (2, 1, 1)
    assert "403" in run.errors[0]
    assert "private address" in run.errors[1]
    site.routes["/covers/0.jpg"] = refused
    site.requests.clear()
    assert library.crawl(source).counts.new_books == 1
    assert site.paths("/covers") == ["/covers/0.jpg"]
    assert neighbour.requests == []


def test_a_refused_cover_is_not_taken_for_none_because_its_thumbnail_is_useless(library, site):
    site.routes.update({"/full": Reply(status=403), "/thumb": jpeg_reply(cover(0, 80))})
    thumbnail = atom_link("http://opds-spec.org/image/thumbnail", "/thumb")
    site.routes["/opds"] = atom_feed(atom_book("Emma", "Jane Austen", "/full", extra=thumbnail))
    counts = library.crawl(library.add_source(f"{site.url}/opds")).counts
    assert (counts.failed, counts.no_cover) == (1, 0)


def test_many_failures_stop_a_run_but_do_not_block_the_next(library, site):
    site.routes["/broken"] = Reply(status=500)
    broken = [atom_book(f"Book {n}", "Nobody", f"/broken?{n}") for n in range(12)]
    site.routes["/opds"] = atom_feed(*broken, *shelve(site, [0]))
    source = library.add_source(f"{site.url}/opds")
    assert "10 covers in a row" in library.crawl(source).stopped_by.message
    assert library.crawl(source).counts.new_books == 1


def test_one_broken_branch_does_not_hide_the_others(library, site):
    site.routes["/opds"] = atom_feed(atom_branch("/broken"), atom_branch("/good"))
    site.routes["/broken"] = Reply("<feed><entry>", ATOM)
    site.routes["/good"] = atom_feed(*shelve(site, [0]))
    run = library.crawl(library.add_source(f"{site.url}/opds"))
    assert (run.state, run.counts.new_books) == ("done", 1)
    assert "/broken: not well-formed" in run.errors[0]


def test_endless_paging_and_navigation_meet_their_limits(library, site):
    site.routes["/pages"] = lambda request: atom_feed(atom_book(request.path, "A", None), next_page=f"{request.path}x")
    site.routes["/deep"] = lambda request: atom_feed(atom_branch(f"{request.path}x"))
    paged = library.crawl(library.add_source(f"{site.url}/pages?p", "opds", max_pages=5))
    assert (paged.counts.pages, paged.state) == (5, "failed")
    assert "limit of 5 pages" in paged.stopped_by.message
    deep = library.crawl(library.add_source(f"{site.url}/deep?p", "opds"))
    assert deep.counts.pages == MAX_DEPTH + 1
    assert "levels of navigation" in deep.errors[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'<!DOCTYPE feed [<!ENTITY a "aaaa">]><feed>&a;</feed>', "entities"),
        (b"<feed>" + b"<a>" * 100_000, "200 levels"),
        (b'{"publications":' + b"[" * 100_000, "nested too deeply"),
        (b'{"publications": [', "not valid JSON"),
        (b'{"error": "down"}', "not an OPDS feed"),
        (b"<rss/>", "not an OPDS feed"),
        (b"", "not well-formed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_feed_is_refused_with_the_cause(content, cause):
    with pytest.raises(CoverfinderError, match=cause):
        parse_feed(content, "http://books.invalid/opds")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_feed_reads_the_same_in_any_declared_encoding(encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    text = declaration + atom_feed(atom_book("Éloge", "Brontë", "/a")).body
    (listing,) = parse_feed(text.encode(encoding), "http://books.invalid/").listings
    assert (listing.details.title, listing.details.authors) == ("Éloge", ("Brontë",))


FIELDS = "publications groups navigation links metadata images title author name identifier href rel height modified"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.sampled_from(["next", "self", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=5),
    max_leaves=15,
)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(ANY_JSON, ANY_JSON)
def test_json_of_any_shape_gives_books_that_can_be_stored(metadata, other):
    publication = {"metadata": metadata, "images": other, "links": other}
    document = {"publications": [publication, other], "groups": other, "links": other, "metadata": other}
    feed = parse_feed(json_reply(document).body.encode(), "http://books.invalid/")
    assert feed.listings
    assert all(listing.key.encode().decode() == listing.key for listing in feed.listings)
