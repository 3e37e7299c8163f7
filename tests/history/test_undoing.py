"""Undo and redo of changes to books, copies and places."""

import io
import json
from typing import get_args
from urllib.parse import unquote

import pytest

from coverfinder.base.errors import ConflictError
from coverfinder.books.details import Details
from coverfinder.catalogue import actions
from coverfinder.catalogue.books import add_book, complete_book, get_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history import entries
from coverfinder.catalogue.history.actors import acting_as
from coverfinder.catalogue.history.recording import recorded, recorded_in_parts
from coverfinder.catalogue.history.tables import tracked_tables
from coverfinder.catalogue.history.undoing import redo, undo
from coverfinder.catalogue.merging import merge_books
from coverfinder.catalogue.origins import FieldOrigin
from coverfinder.catalogue.places import add_place
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.covers import draw_cover
from tests.support.history import ONE_PHONE, OTHER_PHONE, import_books, state_of
from tests.support.service import TOKEN
from tests.support.shelves import BOOKS

ISBN = "9780441172719"


@pytest.fixture
def stocked(hall, phone):
    """Books 1 to 4 stand in the hall. Book 5 is lent, and has an ISBN, tags and a second copy."""
    phone.post("/api/review/accept", json={})
    phone.post("/api/books", json={"title": "Dune", "isbn": ISBN, "tags": ["sand"], "place": "Den"})
    phone.post("/api/books/5/copies", json={})
    phone.patch("/api/copies/5", json={"lent_to": "Ann"})
    return hall


@pytest.mark.parametrize(
    ("request_line", "body", "words", "books"),
    [
        ("POST /api/books", {"title": "Emma", "place": "Loft"}, "Added “Emma”", [6]),
        ("PATCH /api/books/5", {"title": "Dune I", "isbn": None}, "Changed the title and ISBN of “Dune I”", [5]),
        ("POST /api/books/edit", {"ids": [1, 2, 5], "add_tags": ["a"]}, "Edited 3 books: added the tag a", [1, 2, 5]),
        ("POST /api/books/move", {"ids": [1, 2, 5], "place": "Loft"}, "Moved 3 books to Loft", [1, 2, 5]),
        ("POST /api/books/merge", {"ids": [1, 2, 5], "into": 1}, "Merged", [1, 2, 5]),
        ("POST /api/books/delete", {"ids": [1, 2, 5]}, "Deleted 3 books", [1, 2, 5]),
        ("POST /api/books/5/copies", {"place": "Hall"}, "Added a copy of “Dune”", [5]),
        ("PATCH /api/copies/5", {"lent_to": None}, "Got “Dune” back from Ann", [5]),
        ("PATCH /api/copies/6", {"lent_to": "Bo", "place": "Den"}, "Moved “Dune” to Den. Lent “Dune” to Bo", [5]),
        ("DELETE /api/copies/1", None, "Removed a copy of", [1]),
        ("DELETE /api/books/1/pictures/1", None, "Deleted a picture of", [1]),
        ("POST /api/books/5/cover", "a picture", "Added a cover to “Dune”", [5]),
        ("POST /api/places", {"name": "Loft"}, "Added the place Loft", []),
        ("PATCH /api/places/1", {"name": "Loft"}, "Renamed Hall to Loft", []),
        ("DELETE /api/places/1", None, "Deleted the place Hall", [1, 2, 3, 4]),
        ("DELETE /api/scans/1", None, "Discarded the scan of Hall", [1, 2, 3, 4]),
        ("POST /api/photos/1/spots", {"corners": [[0, 0], [40, 0], [40, 300], [0, 300]]}, "Outlined a book", []),
    ],
)
def test_every_action_is_named_undone_and_redone_exactly(stocked, phone, request_line, body, words, books):
    method, path = request_line.split()
    cover = {"data": {"picture": (io.BytesIO(as_jpeg(draw_cover(BOOKS[9]))), "a.jpg")}} if body == "a picture" else {}
    before = state_of(stocked.catalogue)
    headers = phone.open(path, method=method, **cover or {"json": body}).headers
    after = state_of(stocked.catalogue)
    assert unquote(headers["Coverfinder-History-What"]).startswith(words)
    report = phone.get(f"/api/history/{headers['Coverfinder-History-Id']}").json
    assert [book["id"] for book in report["books"] if book["title"]] == books
    for way, expected in [("undo", before), ("redo", after), ("undo", before)]:
        for _ in range(2):  # a request may arrive twice
            assert phone.post(f"/api/history/{way}", json={"id": report["entry"]["id"]}).json["note"] is None
        assert state_of(stocked.catalogue) == expected


def test_entries_say_who_acted(stocked, phone, other_phone):
    other_phone.post("/api/places", json={"name": "Loft"})
    other_phone.post("/api/places", json={"name": "Loft"})  # changes nothing, and is no entry
    other_phone.post("/api/places", json={"name": "Shed"}, headers={"Authorization": f"Bearer {TOKEN}"})
    listed = phone.get("/api/history").json["entries"]
    assert [(entry["who"].split()[0], entry["mine"]) for entry in (*listed[:3], listed[-1])] == [
        ("A", False),
        ("Android", False),
        ("iPhone", True),
        ("Command", False),
    ]


def test_undo_takes_back_its_own_fields_and_tags_only(stocked, phone, other_phone):
    phone.patch("/api/books/5", json={"title": "Dune I", "tags": ["worms"]})
    other_phone.patch("/api/books/5", json={"authors": ["Frank Herbert"], "tags": ["worms", "spice"]})
    phone.post("/api/history/undo", json={})
    (book,) = phone.get("/api/books?q=dune+herbert+spice").json["books"]
    assert (book["title"], book["tags"], book["origins"]["authors"]) == ("Dune", ["spice", "sand"], "typed")


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (("PATCH", "/api/books/5", {"year": 1}), ("PATCH", "/api/books/5", {"year": 2}), "Changed the year"),
        (("PATCH", "/api/books/5", {"year": 1}), ("POST", "/api/books/delete", {"ids": [5]}), "Deleted “Dune”"),
        (("POST", "/api/books/delete", {"ids": [5]}), ("PATCH", "/api/books/1", {"isbn": ISBN}), "same ISBN"),
        (("POST", "/api/books/delete", {"ids": [5]}), ("POST", "/api/books", {"title": "Dune"}), "Added “Dune”"),
        (("PATCH", "/api/places/1", {"name": "Loft"}), ("POST", "/api/places", {"name": "Hall"}), "name"),
        (("PATCH", "/api/copies/1", {"place": "Den"}), ("DELETE", "/api/places/1", None), "Deleted the place Hall"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(stocked, phone, other_phone, first, second, why):
    for client, (method, path, body) in ((phone, first), (other_phone, second)):
        client.open(path, method=method, json=body)
    state, reply = state_of(stocked.catalogue), phone.post("/api/history/undo", json={})
    assert (reply.status_code, state_of(stocked.catalogue)) == (409, state)
    assert why in reply.json["error"]["message"]


def test_bulk_tags_are_added_and_removed_apart_and_a_deleted_book_fails_nothing(stocked, phone):
    phone.post("/api/books/edit", json={"ids": [5], "add_tags": ["old", "SAND"]})
    reply = phone.post("/api/books/edit", json={"ids": [1, 5, 99], "add_tags": ["new"], "remove_tags": ["Old"]})
    assert reply.json == {"count": 2}
    assert [phone.get(f"/api/books/{book_id}").json["tags"] for book_id in (1, 5)] == [["new"], ["sand", "new"]]


def test_only_the_unplaced_copy_is_moved(stocked, phone):
    phone.post("/api/books/move", json={"ids": [1, 5], "place": "Loft", "only_unplaced": True})
    assert stocked.catalogue.column("SELECT place_id FROM copies") == [1, 1, 1, 1, 2, 3]


def test_typing_in_a_known_book_loses_neither_its_notes_nor_the_new_ones(catalogue):
    actions.type_in_book(catalogue, Details("Dune", tags=["sand"], notes="Signed", year=1965))
    actions.type_in_book(catalogue, Details("dune", tags=["worms"], notes="Foxed", year=1966))
    (book,) = catalogue.execute("SELECT title, tags, notes, year FROM editions")
    assert tuple(book) == ("Dune", '["sand", "worms"]', "Signed\n\nFoxed", 1966)


def test_undoing_an_import_leaves_the_books_of_a_later_list(catalogue):
    import_books(catalogue, BOOKS[:3])
    import_books(catalogue, BOOKS[2:4])
    assert undo(catalogue, 1).note.startswith("Kept 1 book")
    owned = catalogue.column("SELECT title FROM editions JOIN copies ON edition_id = editions.id")
    assert sorted(owned) == sorted(book.title for book in BOOKS[2:4])


def test_an_entry_spans_transactions_and_a_job_that_is_run_again(catalogue):
    with acting_as(ONE_PHONE, "job"), pytest.raises(KeyboardInterrupt), recorded_in_parts(catalogue, "import", "A"):
        add_book(catalogue, Details("First"))
        raise KeyboardInterrupt
    with acting_as(ONE_PHONE, "job"), recorded_in_parts(catalogue, "import", "A") as action:
        with Catalogue(catalogue.folder) as other, acting_as(OTHER_PHONE):
            actions.type_in_book(other, Details("Meanwhile"))
            with pytest.raises(ConflictError, match="still under way"):
                undo(other, action.id)
        add_book(catalogue, Details("Second"))
    undo(catalogue, action.id)
    assert catalogue.column("SELECT title FROM editions") == ["Meanwhile"]


def test_a_new_table_is_followed_with_no_more_work(catalogue):
    catalogue.execute(
        """CREATE TABLE ratings (edition_id INTEGER REFERENCES editions (id) ON DELETE CASCADE, reader TEXT, stars REAL,
           PRIMARY KEY (edition_id, reader)) WITHOUT ROWID"""
    )
    first, second = (add_book(catalogue, Details(title)) for title in "AB")
    with recorded(catalogue, "edit", "Rated"):
        catalogue.execute("INSERT INTO ratings VALUES (?, 'Ann', 4.5)", (second,))
    states = [state_of(catalogue)]
    merge_books(catalogue, [second], into=first)
    states.append(state_of(catalogue))
    actions.delete_books(catalogue, [first])
    for expected in reversed(states):
        undo(catalogue)
        assert state_of(catalogue) == expected
    redo(catalogue)
    assert state_of(catalogue) == states[1]


def test_every_followed_table_has_a_lasting_key_and_values_that_json_can_hold(catalogue):
    for table in tracked_tables(catalogue).values():
        assert table.key_columns != ("rowid",), table.name
        assert "BLOB" not in catalogue.column("SELECT type FROM pragma_table_info(?)", (table.name,)), table.name


@pytest.mark.parametrize("limit", ["KEPT_ENTRIES", "KEPT_STEPS"])
def test_the_oldest_entries_are_forgotten(catalogue, monkeypatch, limit):
    monkeypatch.setattr(entries, limit, 3)
    for name in "ABCDE":
        add_place(catalogue, name)
    assert [entry.id for entry in entries.list_entries(catalogue, 9)] == [5, 4, 3]
    assert catalogue.column("SELECT entry_id FROM history_steps") == [3, 4, 5]


@pytest.mark.parametrize("held", get_args(FieldOrigin))
@pytest.mark.parametrize("offered", get_args(FieldOrigin))
def test_a_stronger_origin_replaces_a_weaker_and_never_the_reverse(catalogue, held, offered):
    order = ["read", "reference", "imported", "typed"]
    book_id = add_book(catalogue, Details("Dune", year=1), origin=held)
    replaced = complete_book(catalogue, book_id, Details("Dune", year=2), origin=offered)
    assert replaced == (order.index(offered) > order.index(held) or offered == held == "reference")


def test_the_commands_list_undo_and_redo_their_own_changes(run, catalogue, tmp_path):
    (tmp_path / "list.csv").write_text("title,author\nDune,Frank Herbert\n")
    run("add", tmp_path / "list.csv")
    with acting_as(ONE_PHONE):
        add_place(catalogue, "Loft")
    assert "Undone: Imported" in run("undo").stderr
    assert "nothing here that could be undone" in run("undo", status=1).stderr
    assert "Dune" in run("history", "1").stdout
    assert [json.loads(line)["undone"] for line in run("history", "--json").stdout.splitlines()] == [False, True]
    run("redo")
    assert get_book(catalogue, 1).title == "Dune"
