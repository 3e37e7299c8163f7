"""Each rule of a stocktake."""

from dataclasses import replace

import pytest
from PIL import Image, ImageEnhance, ImageFilter

from coverfinder.base.errors import NotFoundError
from coverfinder.catalogue.copies import get_copy, lend_copy, move_copies
from coverfinder.catalogue.places import ensure_place
from coverfinder.photos.areas import overlap
from coverfinder.sample.covers import draw_cover
from coverfinder.scans.reports import report_scan
from coverfinder.scans.review import decide
from coverfinder.scans.store.places import list_places
from coverfinder.scans.store.sightings import last_sightings
from coverfinder.scans.store.stocktake import confirm_change, dismiss_change
from tests.support.shelves import BOOKS, shot, titles, told

TOP, HALL = "Study / Top", "Hall"
SHELF, TAKEN = BOOKS[:10], BOOKS[4]
WITH_GAP = {"seed": 1, "gaps": (TAKEN,)}
OTHER_SHELF = (*BOOKS[20:24], TAKEN, *BOOKS[24:29])


def copy_id(library, position=4, place=TOP):
    return library.spots(place)[position].copy_id


def test_a_second_photo_of_an_unchanged_shelf_reports_nothing(scanned):
    report = scanned.scan(TOP, shot(SHELF, seed=1))
    assert (report.changes, report.books, report.doubts, report.unchecked, report.first) == ([], 10, 0, 0, False)
    assert scanned.count("copies") == 10


def test_an_empty_spot_is_missing_and_is_shown_in_both_photos(scanned):
    (change,) = scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes
    assert (change.kind, change.book.title, change.place.name) == ("missing", TAKEN.title, TOP)
    assert overlap(change.before.corners, shot(SHELF).books[4][1]) > 0.95
    assert overlap(change.after.corners, shot(SHELF, seed=1).books[4][1]) > 0.8


@pytest.mark.parametrize("read", [True, False])
def test_a_book_is_missing_when_its_neighbours_have_closed_the_gap(scanned, read):
    closed = shot((*SHELF[:4], *SHELF[5:]), seed=1)
    report = scanned.scan(TOP, closed if read else closed.without_reading(*SHELF))
    assert (told(report.changes), report.doubts) == ([("missing", TAKEN.title)], 0)


def test_a_spot_that_holds_another_book_is_one_missing_and_one_new(scanned):
    report = scanned.scan(TOP, shot((*SHELF[:4], BOOKS[30], *SHELF[5:]), seed=1))
    assert told(report.changes) == [("missing", TAKEN.title), ("new", BOOKS[30].title)]


def test_another_volume_that_looks_the_same_is_another_book(scanned):
    volume = replace(TAKEN, title=f"{TAKEN.title} 2")
    scanned.add([volume])
    report = scanned.scan(TOP, shot((*SHELF[:4], volume, *SHELF[5:]), seed=1))
    assert told(report.changes) == [("missing", TAKEN.title), ("new", volume.title)]


def test_a_volume_that_is_not_listed_is_not_taken_for_the_one_whose_spot_it_has(library):
    fifth, sixth = (replace(TAKEN, title=f"{TAKEN.title}, Vol. {number}") for number in (5, 6))
    library.add([*SHELF, fifth])
    library.scan(TOP, shot((*SHELF[:4], fifth, *SHELF[5:])))
    report = library.scan(TOP, shot((*SHELF[:4], sixth, *SHELF[5:]), seed=1))
    assert ([one.book.title for one in (*report.changes, *report.unseen)], report.doubts) == ([fifth.title], 1)


def blurred(part):
    return part.filter(ImageFilter.GaussianBlur(7))


def glaring(part):
    return Image.blend(part, Image.new("RGB", part.size, "white"), 0.97)


def shadowed(part):
    return ImageEnhance.Brightness(part).enhance(0.3)


@pytest.mark.parametrize("spoil", [Image.Image.copy, blurred, glaring, shadowed])
def test_a_spine_that_merely_was_not_read_is_not_missing(scanned, spoil):
    again = shot(SHELF, seed=1)
    spoilt = again.retouched(again.box(TAKEN), spoil)
    report = scanned.scan(TOP, spoilt.without_noticing(TAKEN))
    assert report.changes == []
    assert scanned.scan(TOP, spoilt.without_reading(TAKEN)).changes == []


def test_books_hidden_behind_something_are_not_missing(scanned):
    again, hidden = shot(SHELF, seed=1), SHELF[3:6]
    covered = again.retouched(again.box(*hidden), lambda part: draw_cover(BOOKS[35]).resize(part.size))
    report = scanned.scan(TOP, covered.without_noticing(*hidden))
    assert (report.changes, report.unchecked) == ([], 3)


def test_a_dim_shaken_photo_in_which_nothing_was_read_reports_nothing(scanned):
    again = shot(SHELF, seed=1)
    poor = again.retouched((0, 0, *again.image.size), lambda part: shadowed(part).filter(ImageFilter.BoxBlur((4, 0))))
    assert scanned.scan(TOP, poor.without_noticing(*SHELF)).changes == []


def test_a_photo_of_half_a_shelf_does_not_report_the_other_half(scanned):
    report = scanned.scan(TOP, shot(SHELF, seed=1, gaps=(SHELF[2], SHELF[8])).part(0, 0.56))
    assert told(report.changes) == [("missing", SHELF[2].title)]
    assert report.unchecked >= 4


def test_a_photo_of_some_other_shelf_reports_nothing_missing(scanned):
    assert {change.kind for change in scanned.scan(TOP, shot(BOOKS[20:30])).changes} == {"new"}


@pytest.mark.parametrize("read", [True, False])
def test_a_book_put_back_further_along_is_no_change(scanned, read):
    shuffled = (*SHELF[1:8], SHELF[0], *SHELF[8:])
    again = shot(shuffled, seed=1)
    report = scanned.scan(TOP, again if read else again.without_reading(SHELF[0]))
    assert (report.changes, report.doubts) == ([], 0)
    assert scanned.titles(TOP) == titles(shuffled)


def test_a_shelf_in_a_new_order_keeps_its_copies(scanned):
    assert scanned.scan(TOP, shot(SHELF[::-1], seed=1)).changes == []
    assert scanned.titles(TOP) == titles(SHELF[::-1])


def test_nothing_is_removed_without_confirmation(scanned):
    taken_id = copy_id(scanned)
    (change,) = scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes
    assert scanned.places_of(TAKEN) == [TOP]
    for _ in range(2):
        confirm_change(scanned.catalogue, change.id)
    assert (scanned.places_of(TAKEN), scanned.waiting()) == ([None], [])
    assert TAKEN.title not in scanned.titles(TOP)
    assert last_sightings(scanned.catalogue, [taken_id])[taken_id].photo.id == change.before.photo.id


def test_a_missing_book_is_listed_once_and_no_longer_when_it_is_back(scanned):
    scanned.scan(TOP, shot(SHELF, **WITH_GAP), shot(SHELF, seed=2, gaps=(TAKEN,)))
    (change,) = scanned.waiting()
    scanned.scan(TOP, shot(SHELF, seed=1))
    assert (scanned.waiting(), scanned.count("copies")) == ([], 10)
    with pytest.raises(NotFoundError):
        confirm_change(scanned.catalogue, change.id)


def test_still_there_is_not_asked_again_in_the_same_scan(scanned):
    scan_id = scanned.open(TOP)
    for seed in (1, 2):
        one = shot(SHELF, seed=seed, gaps=(TAKEN,))
        scanned.record(scan_id, one.photo(), scanned.result(one))
        if seed == 1:
            dismiss_change(scanned.catalogue, scanned.waiting()[0].id)
    assert (report_scan(scanned.catalogue, scan_id).changes, scanned.places_of(TAKEN)) == ([], [TOP])


def test_a_lent_book_is_not_missing_and_is_noticed_when_it_returns(scanned):
    lent_id = copy_id(scanned)
    lend_copy(scanned.catalogue, lent_id, "Ada")
    assert scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes == []
    (change,) = scanned.scan(TOP, shot(SHELF, seed=2)).changes
    assert (change.kind, change.lent_to, get_copy(scanned.catalogue, lent_id).lent_to) == ("returned", "Ada", "Ada")
    confirm_change(scanned.catalogue, change.id)
    assert (get_copy(scanned.catalogue, lent_id).lent_to, scanned.places_of(TAKEN)) == (None, [TOP])


def test_lending_a_missing_book_answers_for_it(scanned):
    (change,) = scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes
    lend_copy(scanned.catalogue, change.copy_id, "Ada")
    assert scanned.waiting() == []


@pytest.mark.parametrize("lent", [False, True])
def test_one_of_two_copies_side_by_side_is_missing_unless_either_is_lent(library, lent):
    books = (*SHELF[:5], TAKEN, *SHELF[5:9])
    library.add(books)
    library.scan(TOP, shot(books))
    if lent:
        lend_copy(library.catalogue, copy_id(library, 4), "Ada")
    report = library.scan(TOP, shot(books, seed=1, gaps=(5,)))
    assert told(report.changes) == ([] if lent else [("missing", TAKEN.title)])


@pytest.mark.parametrize("old_place_first", [True, False])
def test_a_book_gone_from_one_place_and_seen_at_another_has_moved(scanned, old_place_first):
    moved_id = copy_id(scanned)
    scans = [(TOP, shot(SHELF, **WITH_GAP)), (HALL, shot(OTHER_SHELF))]
    for place, one in scans if old_place_first else scans[::-1]:
        report = scanned.scan(place, one)
    (change,) = scanned.waiting()
    assert (change.kind, change.other_place.name, change.place.name) == ("moved", TOP, HALL)
    assert change in report.changes
    assert get_copy(scanned.catalogue, moved_id).place == TOP
    confirm_change(scanned.catalogue, change.id)
    assert (scanned.places_of(TAKEN), copy_id(scanned, place=HALL), scanned.waiting()) == ([HALL], moved_id, [])
    assert TAKEN.title not in scanned.titles(TOP)


def test_a_move_that_is_denied_leaves_one_copy_missing_and_one_new(scanned):
    scanned.scan(TOP, shot(SHELF, **WITH_GAP))
    scanned.scan(HALL, shot(OTHER_SHELF))
    dismiss_change(scanned.catalogue, scanned.waiting()[0].id)
    assert (told(scanned.waiting()), scanned.places_of(TAKEN)) == ([("missing", TAKEN.title)], [TOP, HALL])


def test_a_second_copy_elsewhere_is_not_a_move(scanned):
    (change,) = [c for c in scanned.scan(HALL, shot(OTHER_SHELF)).changes if c.book.title == TAKEN.title]
    assert (change.kind, change.other_place.name, scanned.waiting()) == ("new", TOP, [change])
    assert scanned.scan(TOP, shot(SHELF, seed=1)).changes == []
    assert (scanned.waiting(), scanned.places_of(TAKEN)) == ([], [TOP, HALL])
    assert told(scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes) == [("missing", TAKEN.title)]


def test_the_user_can_say_that_a_second_copy_is_the_same_one(scanned):
    (change,) = [c for c in scanned.scan(HALL, shot(OTHER_SHELF)).changes if c.other_place]
    confirm_change(scanned.catalogue, change.id)
    assert scanned.places_of(TAKEN) == [HALL]


def test_whether_a_copy_moved_here_is_asked_until_it_is_answered(scanned):
    scanned.scan(HALL, shot(OTHER_SHELF))
    (change,) = scanned.scan(HALL, shot(OTHER_SHELF, seed=1)).changes
    assert [place.changes for place in list_places(scanned.catalogue)] == [1, 0]
    dismiss_change(scanned.catalogue, change.id)
    assert (scanned.waiting(), scanned.places_of(TAKEN)) == ([], [TOP, HALL])


def test_a_book_moved_by_hand_is_neither_missing_nor_doubled(scanned):
    moved_id = copy_id(scanned)
    move_copies(scanned.catalogue, [moved_id], ensure_place(scanned.catalogue, HALL))
    assert last_sightings(scanned.catalogue, [moved_id]) == {}
    assert scanned.scan(TOP, shot(SHELF, **WITH_GAP)).changes == []
    scanned.scan(HALL, shot(OTHER_SHELF))
    assert (scanned.places_of(TAKEN), scanned.waiting()) == ([HALL], [])


def test_a_correction_survives_the_same_misreading(scanned):
    decide(scanned.catalogue, scanned.spots(TOP)[4].id, scanned.book(BOOKS[30]).id)
    assert scanned.scan(TOP, shot(SHELF, seed=1)).changes == []
    assert (scanned.titles(TOP)[4], scanned.places_of(TAKEN)) == (BOOKS[30].title, [])


def test_face_out_books_are_counted_and_missed_too(library):
    rows = BOOKS[:4], BOOKS[4:8]
    library.add(BOOKS[:8])
    library.scan("Window", shot(*rows, face_out=True))
    again = shot(*rows, face_out=True, seed=1, gaps=(BOOKS[5],)).without_noticing(BOOKS[2])
    assert told(library.scan("Window", again).changes) == [("missing", BOOKS[5].title)]
