"""Unchecked records and open doubts get better, and nothing else changes."""

import pytest

from coverfinder.recognition.results import Match
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.photos import shelf_photo
from coverfinder.scans.review import accept_all
from coverfinder.scans.store.spots import Doubts
from tests.support.dumps import Dumped, give_reference
from tests.support.history import state_of
from tests.support.library import assert_sound, isbn13
from tests.support.readings import accept, add_list, read, record, shelf, spots

JUNK = (
    read("LANTERMS", "Lanterms"),
    read("OKORO THESALTMARSHES", "Okoro Thesaltmarshes"),
    read("Ingrid Vance HARROWGATE PR 76 V36", "Ingrid Vance", "Harrowgate"),
)
TRUE = [("Lanterns", "Paul Fenwick"), ("The Salt Marshes", "Ada Okoro"), ("Harrowgate", "Ingrid Vance")]
ROWS = [",".join(book) for book in TRUE]
MARSHES = read("OKORO THE SALT MARSHFS", "The Salt Marshfs", "Okoro", sureness=0.75)
ISBN = isbn13(4711)


def test_the_true_list_absorbs_the_junk_of_the_first_release(owner):
    junk = accept(owner, *JUNK, as_first_release=True)
    owner.edit(junk[1].id, tags=["signed"], notes="From Ada")
    owner.lend(owner.book(junk[0].id).copies[0].id, "Ben")
    add_list(owner, *ROWS)
    books = [owner.book(spot.book.id) for spot in spots(owner)]
    assert (shelf(owner), len(owner.books()), owner.books(only="unchecked")) == (TRUE, 3, [])
    assert [[(copy.place, copy.lent_to) for copy in book.copies] for book in books] == [
        [("Hall", "Ben")],
        [("Hall", None)],
        [("Hall", None)],
    ]
    assert (books[1].tags, books[1].notes) == (["signed"], "From Ada")
    assert [[picture.kind for picture in book.pictures] for book in books] == [["spine"]] * 3
    assert_sound(owner.catalogue)


def test_after_the_list_a_photo_is_named_by_the_true_book_and_not_by_the_learned_junk(owner):
    books = [CLASSICS[number] for number in (0, 6, 9, 11)]
    photo = shelf_photo(books, (700, 800)).image
    owner.scan("Hall", photo)
    owner.catalogue.execute("UPDATE sightings SET title = title || 'x', sureness = 0.8")
    accept_all(owner.catalogue, Doubts(spot_ids=[spot.id for spot in spots(owner)]))
    add_list(owner, *(f'"{book.title}",{book.author}' for book in books))
    assert sorted(match.book.title for match in owner.match(photo).matches) == sorted(book.title for book in books)


@pytest.mark.parametrize("sureness", [0, 0.9])
@pytest.mark.parametrize(
    ("text", "title", "author", "listed"),
    [
        ("THE SALT MARSHES RETURN ADA OKORO", "The Salt Marshes Return", "Ada Okoro", "The Salt Marshes,Ada Okoro"),
        ("THE SALT MARSHES ADA OKORO", "The Salt Marshes", "Ada Okoro", "Beyond the Salt Marshes,Ada Okoro"),
        ("TIDAL MECHANICS PAUL FENWICK", "Tidal Mechanics", "Paul Fenwick", "Tidal Mechanics,Ada Okoro"),
        ("SKY PIRATES VOL. 6 OKORO", "Sky Pirates (Vol. 6)", "Okoro", "Sky Pirates Vol. 5,Ada Okoro"),
        ("SKY PIRATES 6 OKORO", "Sky Pirates 6", "Okoro", "Sky Pirates,Ada Okoro"),
        ("THE WINTER HOUSE", "The Winter House", "", "The Winter Horse,Ada Okoro"),
        ("ADA OKORO MARIA LINDQVIST", "Ada Okoro", "Maria Lindqvist", "The Salt Marshes,Ada Okoro"),
    ],
)
def test_different_books_are_never_merged(owner, text, title, author, listed, sureness):
    (book,) = accept(owner, read(text, title, *filter(None, [author]), sureness=sureness))
    add_list(owner, listed)
    assert (len(owner.books()), spots(owner)[0].book.id) == (2, book.id)


def test_what_a_person_typed_or_checked_stays(owner):
    typed, checked, dated = accept(owner, *JUNK, as_first_release=True)
    owner.edit(typed.id, title="Lanternz")
    assert owner.mark_checked([checked.id, typed.id]) == 1
    owner.edit(dated.id, year=1961)
    add_list(owner, *(f"{row},2001" for row in ROWS), heading="title,author,year")
    assert shelf(owner) == [("Lanternz",), ("Okoro Thesaltmarshes",), TRUE[2]]
    assert owner.book(spots(owner)[2].book.id).year == 1961


def test_a_reading_never_changes_a_listed_book(owner):
    add_list(owner, "The Salt Marshfs,Ada Okoro")
    accept(owner, read("OKORO THE SALT MARSHES", "The Salt Marshes", "Okoro", sureness=0.99))
    owner.mend()
    assert [book.title for book in owner.books()] == ["The Salt Marshfs"]


def test_mending_is_undone_whole_and_is_then_not_done_again(owner, monkeypatch):
    accept(owner, MARSHES)
    with monkeypatch.context() as patched:
        patched.setattr(owner, "mend", lambda: None)
        add_list(owner, ROWS[1])
    before = state_of(owner.catalogue)
    assert owner.mend().records == 1
    assert owner.undo().entry.what == "Mended 1 unchecked record"
    assert (owner.mend().records, state_of(owner.catalogue)) == (0, before)
    owner.redo()
    assert (shelf(owner), len(owner.books())) == ([TRUE[1]], 1)


def test_a_list_that_places_the_book_on_the_scanned_shelf_adds_no_copy(owner):
    accept(owner, MARSHES)
    add_list(owner, f"{ROWS[1]},Hall", heading="title,author,place")
    assert [location.place for location in owner.where("salt marshes")] == ["Hall"]


def test_a_list_settles_open_doubts_and_an_undo_leaves_them_open(owner):
    record(owner, MARSHES, read("LANTERNS AT DUSK PAUL FENWICK", "Lanterns at Dusk", "Paul Fenwick", sureness=0.8))
    add_list(owner, *ROWS)
    assert (shelf(owner), owner.where("salt marshes")[0].place) == ([TRUE[1], None], "Hall")
    assert spots(owner)[1].suggestion == "title"
    owner.undo()
    owner.edit(spots(owner)[0].reading.candidates[0].book.id, title="The Salt-Marshes")
    owner.mend()
    assert shelf(owner) == [None, None]


def test_a_list_that_came_while_the_photo_was_being_read_still_names_its_books(owner):
    add_list(owner, *ROWS)
    record(owner, MARSHES)
    assert shelf(owner) == [TRUE[1]]


def test_the_reference_renames_records_and_doubts_and_a_list_still_wins(owner, tmp_path):
    text = "INGRID VANCE THE HARROWGATE LETTFRS"
    accept(owner, read("ADA OKORO THE SALT MARSHFS", "The Salt Marshfs", "Ada Okoro", sureness=0.75))
    record(owner, read(text, "The Harrowgate Lettfrs", "Ingrid Vance", sureness=0.3), place="Attic")
    works = [
        Dumped("The Salt Marshes", ["Ada Okoro"], 50, 1999),
        Dumped("The Harrowgate Letters", ["Ingrid Vance"], 50),
    ]
    give_reference(owner.settings.folder, tmp_path, works)
    owner.mend()
    book, (doubt,) = owner.book(spots(owner)[0].book.id), spots(owner, "Attic")
    assert (book.title, book.year, book.origins["title"]) == ("The Salt Marshes", 1999, "reference")
    assert (doubt.reading.title, doubt.sure) == ("The Harrowgate Letters", True)
    add_list(owner, "The Salt Marshes (Estuary #1),Ada Okoro")
    assert [owner.book(one.id).origins["title"] for one in owner.books()] == ["imported"]


def test_a_better_view_corrects_the_record_and_a_worse_one_does_not(owner):
    first, *_ = accept(owner, MARSHES, *JUNK)
    record(owner, read("OKORO THE SALT MARSHES", "The Salt Marshes", "Okoro", sureness=0.9), *JUNK, seed=1)
    record(owner, read("OKORO THE SALT MARSH", "The Salt Marsh", "Okoro", sureness=0.8), *JUNK, seed=2)
    assert (spots(owner)[0].book.id, shelf(owner)[0]) == (first.id, ("The Salt Marshes", "Okoro"))


def test_a_barcode_on_an_unchecked_book_gives_it_its_true_name(owner):
    first, *_ = accept(owner, read("XQ", "Xq", sureness=0.1), *JUNK)
    add_list(owner, f"{ROWS[1]},{ISBN}", heading="title,author,isbn")
    record(owner, lambda corners: Match(first, "spine", 0.99, corners, isbn=ISBN), *JUNK, seed=1)
    assert shelf(owner)[0] == TRUE[1]


@pytest.mark.parametrize(
    ("first", "second", "records"),
    [
        (("FENWICK", "Fenwick"), ("OKORO VANCE", "Okoro", "Vance"), 2),
        (("FENWICK", "Fenwick"), ("OKORO VANCE",), 2),
        (("OKORO VANCE",), ("FENWICK", "Fenwick"), 2),
        (("PAUL FENWICK", "Paul Fenwick"), ("MARY FENWICK", "Mary Fenwick"), 2),
        (("PAUL FENWICK", "Paul Fenwick"), ("FENWICK", "Fenwick"), 1),
        (("FENWICK", "Fenwick"), ("PENGUIN",), 1),
    ],
)
def test_a_namesake_by_another_printed_author_is_another_book(owner, first, second, records):
    both = [
        read(f"TIDAL MECHANICS {text}", "Tidal Mechanics", *names, sureness=0.9) for text, *names in (first, second)
    ]
    accept(owner, *both)
    assert len(owner.books()) == records
