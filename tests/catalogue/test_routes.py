import io
import json
from pathlib import Path

import pytest
from PIL import Image

from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.library import DUNE, DUNE_10, import_text, noise_jpeg
from tests.support.service import Service, api_client, until


@pytest.fixture
def client(catalogue):
    import_text(
        catalogue, f"title,author,isbn,place\nDune,Frank Herbert,{DUNE},Study / 1\nDune,,,Hall\nEmma,,,\nEmam,,,\n"
    )
    return api_client(catalogue.folder.root)


def places(book):
    return [copy["place"] for copy in book["copies"]]


def test_books_are_searched_added_and_edited(client):
    found = client.get("/api/books?q=herbret&limit=1").json
    assert (found["total"], found["respelt"], places(found["books"][0])) == (1, True, ["Study / 1", "Hall"])
    assert client.post("/api/books", json={"isbn": DUNE_10}).json["id"] == 1
    added = client.post(
        "/api/books", json={"title": "Dune: Deluxe", "authors": ["F. Herbert"], "year": 2019, "place": "hall"}
    ).json
    assert (places(added), [edition["id"] for edition in added["editions"]]) == (["Hall"], [1])
    edited = client.patch(f"/api/books/{added['id']}", json={"authors": None, "notes": "Signed"}).json
    assert (edited["authors"], edited["notes"], edited["year"]) == ([], "Signed", 2019)


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/api/books", {"title": " "}, 400),
        ("PATCH", "/api/books/2", {"isbn": "123"}, 400),
        ("PATCH", "/api/books/2", {"isbn": DUNE}, 400),
        ("PATCH", "/api/books/2", {"titel": "Emma"}, 400),
        ("PATCH", "/api/books/2", {"title": "x" * 3000}, 413),
        ("POST", "/api/books/merge", {"ids": [1, 1]}, 400),
        ("POST", "/api/books/99/copies", {"place": "New place"}, 404),
        ("PATCH", "/api/copies/1", {"place": "New place", "lent_to": " "}, 400),
        ("GET", "/api/pictures/..", None, 404),
    ],
)
def test_a_bad_request_changes_nothing(client, method, path, body, status):
    before = client.get("/api/books").json, client.get("/api/places").json
    assert client.open(path, method=method, json=body).status_code == status
    assert (client.get("/api/books").json, client.get("/api/places").json) == before


def test_books_are_moved_edited_merged_and_deleted_in_bulk(client):
    assert client.post("/api/books/move", json={"ids": [1, 2], "place": "Attic", "from_place": "Study"}).json == {
        "count": 1
    }
    assert places(client.get("/api/books/1").json) == ["Attic", "Hall"]
    client.post("/api/books/edit", json={"ids": [2, 3], "changes": {"authors": ["Jane Austen"]}})
    assert client.get("/api/books?q=austen").json["total"] == 2
    assert client.post("/api/books/merge", json={"ids": [3, 2], "into": 2}).json["title"] == "Emma"
    assert client.post("/api/books/delete", json={"ids": [1, 3]}).json == {"count": 1}
    assert client.get("/api/library").json["copies"] == 1


def test_a_copy_is_lent_moved_and_taken_back(client):
    path = f"/api/copies/{client.get('/api/books/1').json['copies'][0]['id']}"
    client.patch(path, json={"lent_to": "Ann", "lent_since": "2024-02-01"})
    copy = client.patch(path, json={"place": "Attic"}).json["copies"][0]
    assert (copy["place"], copy["lent_to"], copy["lent_since"]) == ("Attic", "Ann", "2024-02-01")
    assert client.get("/api/books?filter=lent").json["total"] == 1
    assert client.patch(path, json={"lent_to": None}).json["copies"][0]["lent_since"] is None
    assert places(client.post("/api/books/1/copies", json={}).json) == ["Attic", "Hall", None]
    assert places(client.delete(path).json) == ["Hall", None]


def test_covers_are_uploaded_served_chosen_and_removed(client):
    for seed in (1, 2):
        book = client.post(
            "/api/books/1/cover", data={"picture": (io.BytesIO(noise_jpeg(seed, (400, 640))), "c.jpg")}
        ).json
    first, second = book["pictures"]
    assert book["cover"] == second["digest"]
    with client.get(f"/api/pictures/{book['cover']}?size=thumb") as reply:
        assert (Image.open(io.BytesIO(reply.data)).size, reply.cache_control.no_store) == ((200, 320), True)
    assert client.put("/api/books/1/cover", json={"picture_id": first["id"]}).json["cover"] == first["digest"]
    assert client.delete(f"/api/books/2/pictures/{first['id']}").status_code == 404
    assert client.delete(f"/api/books/1/pictures/{first['id']}").json["cover"] == second["digest"]


def test_uploads_are_matched_scanned_backed_up_and_restored_while_the_service_runs(tmp_path):
    book = CLASSICS[0]
    photo = as_jpeg(display_photo([book], size=(800, 600)).image)
    listed = {"list": ("books.csv", f'Title,Exclusive Shelf\n"{book.title}",to-read\nBorrowed,read\n')}
    covers = [("cover", (f"{book.title}.jpg", as_jpeg(draw_cover(book)))), ("cover", ("bad.jpg", b"no"))]
    with Service(tmp_path / "data") as service:

        def matched():
            return [
                match["book"]["title"]
                for match in service.wait(service.upload(photo, only="covers"))["results"][0]["matches"]
            ]

        preview = service.post("/api/imports/preview", files=listed).json()
        assert (preview["ask"], [shelf["owned"] for shelf in preview["shelves"]]) == (True, [False, True])
        summary = service.wait(service.post("/api/imports", files=listed, data={"shelves": json.dumps(["to-read"])}))[
            "outcome"
        ]
        assert (summary["added"], summary["not_owned"]) == (1, 1)
        assert not service.post("/api/imports/preview", files=listed).json()["ask"]
        outcome = service.wait(service.post("/api/covers", files=covers))["outcome"]
        assert (outcome["attached"], outcome["failed"][0][:8], matched()) == (1, "bad.jpg:", [book.title])

        service.wait(service.upload(photo, only="covers", place="Hall"))
        (tmp_path / "backup.zip").write_bytes(service.get("/api/backup").content)
        service.post("/api/books/delete", json={"ids": [1]})
        until(lambda: not matched(), "the deleted book to leave the index")
        assert service.run("restore", "--yes", tmp_path / "backup.zip").returncode == 0
        assert matched() == [book.title]
        (copy,) = service.get("/api/books/1").json()["copies"]
        where = json.loads(service.run("where", "--json", book.title).stdout)
        assert (where["place"], where["corners"]) == ("Hall", copy["seen"]["corners"])
        assert service.get(f"/api/photos/{copy['seen']['photo_id']}").content == Path(where["photo"]).read_bytes()
        assert book.title in service.get("/api/export.csv").text
