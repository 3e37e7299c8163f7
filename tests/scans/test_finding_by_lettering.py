"""Books are found by what was read on them, and unchecked ones by a filter."""

import pytest

from tests.support.commands import json_lines, run
from tests.support.readings import accept, read, record, spots
from tests.support.service import api_client

WAITING = read("OKORO THESALTMARSHES Heron Press", "Okoro Thesaltmarshes", sureness=0.2)


@pytest.mark.parametrize("text", ["okoro", "salt marshes", "The Salt Marshes", "marshes okoro", "okorro", "HERON"])
def test_a_doubt_is_found_by_its_lettering(owner, text):
    record(owner, WAITING, read("LANTERNS", "Lanterns", sureness=0.2))
    (found,) = owner.where(text)
    assert (found.place, found.book.id, found.book.text) == ("Hall", None, WAITING["text"])
    assert found.corners == spots(owner)[0].sighting.corners


def test_search_gives_doubts_apart_and_keeps_to_its_filters(owner):
    record(owner, WAITING)
    client = api_client(owner.settings.folder.root)
    queries = ["q=okoro", "q=okoro&place=Hall", "q=okoro&filter=lent", "q=okoro&offset=60", "q=koro+salt+pan", "q=%25"]
    assert [len(client.get(f"/api/books?{query}").json["doubts"]) for query in queries] == [1, 1, 0, 0, 0, 0]


def test_the_lettering_stays_searchable_once_the_book_is_named(owner):
    (book,) = accept(owner, read("OKORO LANTERNS Heron", "Lanterns", sureness=0.9))
    other = owner.add_book(title="Tides", authors="Ada Okoro")
    pages = [owner.search("okoro", offset=offset, limit=1) for offset in range(3)]
    assert [(page.total, [one.id for one in page.books]) for page in pages] == [
        (2, [other.id]),
        (2, [book.id]),
        (2, []),
    ]
    assert [found.book.id for found in owner.where("heron")] == [book.id]
    assert [one.id for one in owner.search("lanterns").books] == [book.id]


def test_the_unchecked_filter_holds_what_was_only_read_until_it_is_checked(owner):
    first, second = accept(owner, read("LANTERNS", "Lanterns", sureness=0.9), read("TIDES", "Tides", sureness=0.9))
    owner.add_book(title="Harrowgate")
    client = api_client(owner.settings.folder.root)
    assert client.get("/api/library").json["unchecked"] == 2
    assert client.post("/api/books/check", json={"ids": [first.id]}).json == {"count": 1}
    assert [book["id"] for book in client.get("/api/books?filter=unchecked").json["books"]] == [second.id]
    client.post("/api/history/undo", json={})
    assert owner.books(only="unchecked") == [first, second]


def test_the_queue_gives_the_words_to_tap_as_the_proposal_has_mended_them(owner):
    record(owner, read("OKORO THESALTMARSHES · HERON OF", "The Salt Marshes", "Ada Okoro", sureness=0.5))
    words = api_client(owner.settings.folder.root).get("/api/review").json["words"]
    assert words == {"1": ["Okoro", "The", "Salt", "Marshes", "Heron", "of", "Ada"]}


def test_the_commands_show_doubts_and_unchecked_books(owner):
    accept(owner, read("LANTERNS", "Lanterns", sureness=0.9), place="Attic")
    record(owner, WAITING)
    root = owner.settings.folder.root
    (copy,), (doubt,) = (json_lines(root, "where", text) for text in ("lanterns", "okoro"))
    assert (doubt.keys(), doubt["book"]["id"], doubt["place"]) == (copy.keys(), None, "Hall")
    assert "(not yet reviewed)" in run(root, "where", "okoro").stdout
    assert [book["title"] for book in json_lines(root, "books", "--only", "unchecked")] == ["Lanterns"]
