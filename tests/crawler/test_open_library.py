import time
from urllib.parse import unquote_plus

import pytest

from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, edit_book
from coverfinder.sources.searches import search_words
from coverfinder.sources.store import lookups, sources
from coverfinder.sources.store.lookups import ProposedBook
from coverfinder_crawler.review import answer_lookups, complete_scanned_isbns
from coverfinder_crawler.visit import MONTH_S
from tests.support.crawling import ISBNS, cover
from tests.support.sites import Reply, json_reply


@pytest.fixture
def source(library):
    sources.switch_open_library(library.catalogue, True)
    return sources.list_sources(library.catalogue)[0].id


def test_nothing_is_sent_until_the_switch_is_on(library, open_library):
    library.own(isbn=ISBNS[0])
    lookups.ask(library.catalogue, "dune herbert")
    for _ in range(2):  # never on, then on and off again
        sources.queue_sources(library.catalogue, [1])
        crawler = library.crawler()
        crawler.crawl_queued()
        answer_lookups(crawler)
        complete_scanned_isbns(crawler)
        sources.switch_open_library(library.catalogue, True)
        sources.switch_open_library(library.catalogue, False)
    assert open_library.requests == []


def test_only_the_users_books_without_a_cover_are_asked_about_and_each_once(library, open_library, source):
    open_library.add("Dune", "Frank Herbert", isbn=ISBNS[0], cover=cover(0))
    open_library.add("Emma and the Vampires", "Jane Austen", cover=cover(1))
    open_library.add("Emma", "Jane Austen", cover=cover(2))
    open_library.add("1984", "George Orwell", isbn=ISBNS[2])
    dune, emma = library.own("Dune", "F. Herbert", ISBNS[0]), library.own("Emma (Penguin Classics)", "Austen, Jane")
    library.own("1984", "George Orwell", ISBNS[2])
    library.own("Covered", "Somebody", ISBNS[3], picture=cover(3))
    library.own("Poems")
    add_book(library.catalogue, Details("Stranger", ["Nobody"]), origin="reference")
    run = library.crawl(source)
    assert (run.counts.new_covers, run.counts.no_cover, run.errors) == (2, 2, [])
    assert library.covers(dune)[0].source == f"{open_library.url}/b/id/1-L.jpg?default=false"
    assert library.covers(emma)[0].source.startswith(f"{open_library.url}/b/id/3-")
    assert library.book("Dune").authors == ("F. Herbert",)
    assert len(open_library.paths("/api/books")) == 1
    sent = unquote_plus(" ".join(open_library.paths()))
    assert not any(word in sent for word in (ISBNS[3], "covered", "poems", "stranger"))
    open_library.requests.clear()
    library.crawl(source)
    assert open_library.requests == []


def test_a_miss_is_asked_about_again_after_a_month_or_a_correction(library, open_library, source, monkeypatch):
    dune = library.own("Dnue", "Frank Herbert")
    library.own("Emma", "Jane Austen")
    assert library.crawl(source).counts.no_cover == 2
    open_library.add("Dune", "Frank Herbert", cover=cover(0))
    open_library.add("Emma", "Jane Austen", cover=cover(1))
    edit_book(library.catalogue, dune, {"title": "Dune"})
    assert library.crawl(source).counts.new_covers == 1
    later = time.time() + MONTH_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert library.crawl(source).counts.new_covers == 1


@pytest.mark.parametrize("path", ["/api/books", "/b/id/1-L.jpg"])
@pytest.mark.parametrize("status", [403, 429])
def test_a_refusal_stops_the_run_and_is_not_remembered_as_no_cover(library, open_library, source, path, status):
    for number, title in enumerate(["Dune", "Emma"]):
        open_library.add(title, "Somebody", isbn=ISBNS[number], cover=cover(number))
        library.own(title, "Somebody", ISBNS[number])
    working, open_library.routes[path] = open_library.routes[path], json_reply({}, status=status)
    run = library.crawl(source)
    assert (run.state, run.counts.no_cover) == ("failed", 0)
    assert str(status) in run.stopped_by.message
    assert open_library.requests[-1].status == status
    open_library.routes[path] = working
    assert library.crawl(source).counts.new_covers == 2


def test_a_mistyped_isbn_does_not_bring_another_books_cover(library, open_library, source):
    open_library.add("Pride and Prejudice", "Jane Austen", isbn=ISBNS[1], cover=cover(1))
    book = library.own("Dune", "Frank Herbert", ISBNS[1])
    library.crawl(source)
    assert library.covers(book) == []


def test_switching_it_off_stops_a_run_at_once(library, open_library, source):
    def search(request):
        with type(library.catalogue)(library.settings.folder) as catalogue:
            sources.switch_open_library(catalogue, False)
        return json_reply({"docs": []})

    open_library.routes["/search.json"] = search
    library.own("Dune", "Frank Herbert")
    library.own("Emma", "Jane Austen")
    assert library.crawl(source).state == "paused"
    assert len(open_library.requests) == 1


def test_a_scanned_isbn_gets_its_title_and_cover_and_nothing_else_is_asked(library, open_library, source):
    open_library.add("Dune", "Frank Herbert", isbn=ISBNS[0], cover=cover(0))
    library.own(isbn=ISBNS[0])
    library.own("Emma", "Jane Austen")
    complete_scanned_isbns(library.crawler())
    dune = library.book("Dune")
    assert (dune.authors, dune.provisional, bool(dune.cover)) == (("Frank Herbert",), False, True)
    assert open_library.paths("/search") == []


def test_review_gets_proposals_which_are_remembered(library, open_library, source):
    open_library.add("Dune Messiah", "Frank Herbert", isbn=ISBNS[0], year=1969)
    questions = [search_words("HERBERT: DUNE MESSIAH"), ISBNS[0]]
    for question in questions:
        lookups.ask(library.catalogue, question)
    answer_lookups(library.crawler())
    assert [lookups.ask(library.catalogue, question).records for question in questions] == [
        [ProposedBook("Dune Messiah", ["Frank Herbert"], isbn, 1969)] for isbn in (None, ISBNS[0])
    ]
    assert len(open_library.requests) == 2


def test_a_refused_lookup_fails_the_waiting_ones_and_can_be_asked_again(library, open_library, source):
    open_library.routes["/search.json"] = Reply(status=429)
    asked = [lookups.ask(library.catalogue, question) for question in ("dune", "emma")]
    answer_lookups(library.crawler())
    assert [lookups.get_lookup(library.catalogue, lookup.id).state for lookup in asked] == ["failed", "failed"]
    assert len(open_library.requests) == 1
    assert lookups.ask(library.catalogue, "dune").state == "queued"


@pytest.mark.parametrize(
    ("title", "authors", "words"),
    [
        ("Dune (Dune, #1)", ["Frank Herbert"], "dune herbert"),
        ('title:* OR "x"', [], "title or x"),
        ("The", [], None),
        ("It", [], None),
        ("It", ["King, Stephen"], "it king"),
    ],
)
def test_a_search_is_plain_words_that_the_service_accepts(title, authors, words):
    assert search_words(title, authors) == words


def test_an_empty_answer_is_asked_about_again_soon_and_then_ever_more_seldom(
    library, open_library, source, monkeypatch
):
    library.own(isbn=ISBNS[0])
    start, asked_on = time.time(), []
    for night in range(12):
        monkeypatch.setattr(time, "time", lambda night=night: start + night * 24 * 3600)
        open_library.requests.clear()
        library.crawl(source)
        asked_on += [night] * len(open_library.requests)
    assert asked_on == [0, 1, 2, 4, 8]
