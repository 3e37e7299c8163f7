"""A book that was counted twice becomes one, in one action that can be undone."""

from dataclasses import replace

import pytest

from coverfinder.recognition.results import Unknown
from tests.support.shelves import BOOKS, shot, titles

SHELF = BOOKS[:10]


@pytest.mark.parametrize("order", [1, -1])
def test_two_copies_of_one_book_become_the_one_that_the_library_had(library, api, order):
    library.add(SHELF, copies=1)
    library.scan("Hall", shot((*SHELF[:5], *SHELF[4:9])))
    client, pair = api(library), library.spots("Hall")[4:6]
    spot, neighbour = pair[::order]
    offered = client.get(f"/api/spots/{spot.id}/neighbours").json["neighbours"]
    assert len(offered) == 2
    assert neighbour.id in [one["id"] for one in offered]

    joined, again = (client.put(f"/api/spots/{spot.id}/same", json={"as_spot_id": neighbour.id}).json for _ in "12")
    assert (joined["spot"]["copy_id"], again["undo_id"]) == (pair[0].copy_id, None)
    assert (library.titles("Hall"), library.places_of(SHELF[4])) == (titles(SHELF[:9]), ["Hall"])

    client.post("/api/review/undo", json={"undo_id": joined["undo_id"]})
    assert (library.spots("Hall")[4:6], library.places_of(SHELF[4])) == (pair, ["Hall", "Hall"])


def test_a_piece_of_a_spine_is_not_asked_about_again(library, api):
    def scan_in_pieces(seed):
        one = shot(SHELF, seed=seed)
        result, (a, b, c, d) = library.result(one), one.books[4][1]
        top, foot = (a + b) / 2, (c + d) / 2
        result.matches[4] = replace(result.matches[4], corners=[point.tolist() for point in (a, top, foot, d)])
        result.unknown.append(Unknown([point.tolist() for point in (top, b, c, foot)], "Anonymous", "Anonymous"))
        library.record(library.open("Hall"), one.photo(), result)

    library.add(SHELF)
    scan_in_pieces(0)
    book, piece = library.spots("Hall")[4:6]
    assert api(library).put(f"/api/spots/{book.id}/same", json={"as_spot_id": piece.id}).json["spot"]["id"] == book.id
    scan_in_pieces(1)
    assert library.scan("Hall", shot(SHELF, seed=2)).doubts == 0
    assert library.titles("Hall") == titles(SHELF)


def test_a_book_counted_in_two_photos_keeps_both_views_and_the_better_reading(library, api):
    library.scan("Hall", shot(SHELF[:4]), shot(SHELF[4:8]).without_reading(SHELF[4]))
    read, unread = library.spots("Hall")[3:5]
    client = api(library)
    joined = client.put(f"/api/spots/{read.id}/same", json={"as_spot_id": unread.id}).json["spot"]
    assert (joined["id"], joined["reading"]["title"]) == (unread.id, SHELF[3].title)
    assert [len(photo["outlines"]) for photo in client.get("/api/scans/1").json["photos"]] == [4, 4]
    assert client.get("/api/review").json["total"] == 7
    for other, status in ((unread.id, 400), (999, 404)):
        assert client.put(f"/api/spots/{unread.id}/same", json={"as_spot_id": other}).status_code == status
