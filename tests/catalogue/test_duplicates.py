"""The duplicate finder."""

import pytest

from coverfinder import Library
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book
from tests.support.commands import json_lines, run
from tests.support.library import isbn13
from tests.support.service import api_client

MARSHES = Details("The Salt Marshes", ["Ada Okoro"], isbn13(1))


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "data", keeps_index=False) as opened:
        yield opened


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (Details("Salt Marshes: A Novel", ["Okoro, Ada"]), "same_name"),
        (Details("The Salt Marshes"), "no_author"),
        (Details("The Salt Marshfs", ["Okoro"]), "misread"),
        (Details("Okoro Thesaltmarshes"), "misread"),
        (Details("Ada Okoro", ["The Salt Marshes"]), "misread"),
        (Details("The Salt Marshes", ["Ada Okoro"], isbn13(2)), None),
        (Details("The Salt Marshes", ["Paul Fenwick"]), None),
        (Details("The Salt Marshes", ["Ada Okoro"], volume="2"), None),
        (Details("The Salt Marshes Return", ["Ada Okoro"]), None),
        (Details("Ada Okoro", ["Maria Lindqvist"]), None),
    ],
)
def test_records_of_one_book_are_found_and_other_books_are_not(library, other, reason):
    ids = [add_book(library.catalogue, other, origin="read"), add_book(library.catalogue, MARSHES, origin="imported")]
    found = [(group.reason, [book.id for book in group.books]) for group in library.duplicates().groups]
    assert found == ([(reason, ids[::-1])] if reason else [])


def test_a_bare_title_does_not_join_two_authors_or_two_subtitles(library):
    for details in (Details("Tides"), Details("Tides", ["Ada Okoro"]), Details("Tides", ["Paul Fenwick"])):
        add_book(library.catalogue, details)
    for subtitle in ("The Northern Lights", "A Winter Crossing"):
        add_book(library.catalogue, Details(f"Sky Pirates: {subtitle}", ["Ada Okoro"]))
    assert [len(group.books) for group in library.duplicates().groups] == [2]


def test_books_kept_apart_are_not_offered_again_until_that_is_undone(library):
    ids = [add_book(library.catalogue, details) for details in (MARSHES, Details("The Salt Marshes"))]
    client = api_client(library.settings.folder.root)
    totals = [client.get("/api/duplicates").json["total"]]
    for path, body in (("/api/duplicates/apart", {"ids": ids}), ("/api/history/undo", {})):
        assert client.post(path, json=body).status_code == 200
        totals.append(client.get("/api/duplicates").json["total"])
    assert totals == [1, 0, 1]
    assert client.post("/api/duplicates/apart", json={"ids": [ids[0], 99]}).status_code == 404


def test_the_command_lists_a_group_and_merges_it_into_its_best_record(library):
    bare, whole = (add_book(library.catalogue, details) for details in (Details("The Salt Marshes"), MARSHES))
    root = library.settings.folder.root
    assert [[book["id"] for book in group["books"]] for group in json_lines(root, "duplicates")] == [[whole, bare]]
    assert run(root, "duplicates", "--merge", 99).exit_code == 2
    run(root, "duplicates", "--merge", bare)
    assert [book.id for book in library.books()] == [whole]
