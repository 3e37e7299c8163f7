"""Which shelf is this, where is that book, and do I own this?"""

import shutil
from dataclasses import replace

import pytest
from PIL import Image

from coverfinder.catalogue.places import ensure_place
from coverfinder.photos.areas import overlap
from coverfinder.scans.locating import point_to, propose_place
from coverfinder.scans.photo_files import PhotoFiles, derived_folder
from coverfinder.scans.recording import settle_scan
from coverfinder.scans.store.scans import set_scan_place
from coverfinder.scans.store.sightings import last_sightings
from coverfinder.scans.tracking.shelf_index import ShelfIndex
from tests.support.shelves import BOOKS, Library, shot, titles

SHELF, WANTED = BOOKS[:10], BOOKS[4]
ROWS = [BOOKS[start : start + 6] for start in range(0, 36, 6)]
SMALL = {"size": (720, 600)}


def in_blue_light(one):
    return replace(one, image=Image.merge("RGB", one.image.split()[::-1]))


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    """More shelves than are verified one by one. Those of the attic are blue."""
    library = Library(tmp_path_factory.mktemp("house"))
    for number, row in enumerate(ROWS[:5]):
        one = shot(row, **SMALL).without_noticing(*row)
        room, view = ("Attic", in_blue_light(one)) if number > 2 else ("Study", one)
        library.scan(f"{room} / {number}", view)
    yield library
    library.catalogue.close()


def test_a_new_view_proposes_its_shelf(house):
    proposed = [propose_place(house.catalogue, house.index, shot(row, seed=1, **SMALL).photo()) for row in ROWS[:3]]
    assert [proposal.place.name for proposal in proposed] == ["Study / 0", "Study / 1", "Study / 2"]


def test_a_new_shelf_is_new_even_with_a_known_book_and_gets_its_room(house):
    stranger = shot((*ROWS[5][:3], ROWS[3][2], *ROWS[5][3:]), seed=1, **SMALL)
    proposal = propose_place(house.catalogue, house.index, in_blue_light(stranger).photo())
    assert (proposal.place, proposal.room) == (None, "Attic")


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda folder: [f.write_bytes(b"PK") for f in folder.rglob("*.npz")]]
)
def test_a_lost_or_damaged_shelf_index_is_made_again(house, damage):
    damage(derived_folder(house.catalogue.folder))
    proposal = propose_place(
        house.catalogue, ShelfIndex(house.catalogue.folder), shot(ROWS[1], seed=1, **SMALL).photo()
    )
    assert proposal.place.name == "Study / 1"


def test_a_blank_photo_is_no_known_shelf(house):
    blank = replace(shot(SHELF), image=Image.new("RGB", (640, 3), "grey"))
    assert propose_place(house.catalogue, house.index, blank.photo()).place is None


def test_a_scan_without_a_place_records_nothing_until_it_has_one(scanned):
    report = scanned.scan(None, shot((*SHELF, BOOKS[30]), seed=1))
    assert (report.proposal.place.name, report.waiting, scanned.count("copies")) == ("Study / Top", 1, 10)
    set_scan_place(scanned.catalogue, report.id, ensure_place(scanned.catalogue, "Study / Top"))
    settle_scan(scanned.catalogue, scanned.index, report.id)
    assert scanned.titles("Study / Top") == titles((*SHELF, BOOKS[30]))


def test_a_copy_is_shown_in_the_last_photo_of_it_even_if_it_was_not_read_there(scanned):
    again = shot(SHELF, seed=1)
    report = scanned.scan("Study / Top", again.without_noticing(WANTED), again.part(0.6, 1))
    copy_id = scanned.spots("Study / Top")[4].copy_id
    last = last_sightings(scanned.catalogue, [copy_id])[copy_id]
    stored = PhotoFiles(scanned.catalogue.folder, last.photo_digest).full
    assert (last.photo.id, Image.open(stored).size) == (report.photos[0].id, again.image.size)
    assert overlap(last.observed.corners, again.books[4][1]) > 0.85


@pytest.mark.parametrize("how", ["recognised", "look", "spot", "vacated"])
def test_find_it_now_points_to_that_book_alone(scanned, how):
    again = shot(SHELF, seed=1)
    one = {
        "recognised": again,
        "look": again.without_noticing(*SHELF),
        "spot": again.retouched(again.box(WANTED), lambda part: Image.new("RGB", part.size, "white")),
        "vacated": shot(SHELF, seed=1, gaps=(WANTED,)),
    }[how]
    one = one.without_noticing(WANTED) if how == "spot" else one
    found = point_to(scanned.catalogue, scanned.index, scanned.book(WANTED), one.photo(), scanned.result(one))
    (outline,) = found.outlines
    assert (outline.how, scanned.count("scan_photos")) == (how, 1)
    assert overlap(outline.corners, again.books[4][1]) > 0.8


def test_find_it_now_points_to_nothing_on_another_shelf(scanned):
    other = shot(BOOKS[20:30])
    found = point_to(scanned.catalogue, scanned.index, scanned.book(WANTED), other.photo(), scanned.result(other))
    assert (found.outlines, found.place) == ([], None)
