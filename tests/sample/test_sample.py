import numpy as np

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.photo import rectify
from coverfinder.sample.books import CLASSICS, made_up_books
from coverfinder.sample.covers import draw_cover, draw_spine
from coverfinder.sample.library import BOOKS, add_sample
from coverfinder.sample.photos import display_photo, shelf_photo
from tests.support.service import api_client


def likeness(photo, corners, picture):
    crop = rectify(np.asarray(photo.image), corners, picture.size)
    return np.corrcoef(crop.ravel(), np.asarray(picture).ravel())[0, 1]


def test_corners_frame_each_cover():
    photo = display_photo(CLASSICS[:4], (900, 700), seed=5)
    for book, corners in zip(CLASSICS[:4], photo.corners, strict=True):
        assert likeness(photo, corners, draw_cover(book, 240)) > 0.8


def test_removed_book_leaves_a_gap_and_its_neighbours_stay():
    photo = shelf_photo(CLASSICS[:3], (600, 600), removed=[1])
    there = [likeness(photo, photo.corners[place], draw_spine(CLASSICS[place], 450)) > 0.7 for place in range(3)]
    assert there == [True, False, True]


def test_made_up_books_are_distinct_and_repeatable():
    books = made_up_books(5000, seed=1)
    assert len({book.title for book in books}) == len({book.seed for book in books}) == 5000
    assert made_up_books(10, seed=1) == books[:10]
    assert draw_cover(books[0]).tobytes() == draw_cover(books[0]).tobytes() != draw_cover(books[1]).tobytes()


def test_removing_the_sample_spares_what_is_the_users_own(tmp_path):
    client, folder = api_client(tmp_path), DataFolder(tmp_path)
    had, placed, edited = BOOKS[:3]
    client.post("/api/books", json={"title": had.title, "authors": [had.author]})
    with Catalogue(folder) as catalogue:
        add_sample(catalogue, folder)
        add_sample(catalogue, folder)
    ids = {book["title"]: book["id"] for book in client.get("/api/books").json["books"]}
    assert client.get("/api/library").json["copies"] == len(ids) == len(BOOKS)
    client.post("/api/books/move", json={"ids": [ids[placed.title]], "place": "Hall"})
    client.patch(f"/api/books/{ids[edited.title]}", json={"notes": "A present"})

    assert client.delete("/api/sample").json == {"removed": len(BOOKS) - 3, "kept": 2}
    left = {book["title"]: book["cover"] for book in client.get("/api/books").json["books"]}
    assert left == {had.title: None, placed.title: None, edited.title: None}
