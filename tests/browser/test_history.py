from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.photos import shelf_photo
from tests.browser.test_library import add, books
from tests.support.service import until

SHELF = [CLASSICS[number] for number in (0, 6, 9)]


def test_bulk_actions_list_their_books_and_are_undone_from_the_toast_and_the_history(phone, service):
    emma = add(service, title="Emma", tags=["classic", "unread"], place="Hall")
    service.post(f"/api/books/{emma['id']}/copies", json={}).raise_for_status()
    add(service, title="Walden", authors=["Henry David Thoreau"])

    def select_all(action):
        for label in ("Select", "Select this page", action):
            phone.tap(label)
        phone.wait(lambda: phone.texts(".affected li") == ["Emma", "WaldenHenry David Thoreau"], "the list of books")

    phone.open("/library?filter=unplaced")
    select_all("Edit")
    phone.type("[name=add_tags]", "favourite")
    phone.type("[name=remove_tags]", "Unread\n")
    phone.sees("added the tag favourite")
    assert [book["tags"] for book in books(service)] == [["classic", "favourite"], ["favourite"]]

    phone.no_longer_sees("selected")
    select_all("Move")
    phone.type("[name=place]", "Attic\n")
    phone.sees("Moved “Emma” and “Walden” to Attic")
    assert [copy["place"] for copy in books(service)[0]["copies"]] == ["Hall", "Attic"]

    phone.open("/library")
    before = books(service)
    select_all("Delete")
    phone.tap("Delete")
    phone.tap("Undo")
    phone.sees("Undone: Deleted “Emma” and “Walden”")
    phone.wait(lambda: phone.texts(".book strong") == ["Emma", "Walden"], "the books to be back")
    assert books(service) == before

    phone.tap("More")
    phone.tap("History")
    phone.tap("Undo: Edited")
    phone.sees("Undone: Edited")
    assert books(service)[0]["tags"] == ["classic", "unread"]
    phone.tap("Moved “Emma”")
    phone.sees("2 books")


def test_a_scan_follows_a_rename_and_its_books_are_corrected_in_place(phone, service, saved):
    service.wait(service.upload(as_jpeg(shelf_photo(SHELF, (600, 800)).image), place="Landing"))
    doubts = [spot["id"] for spot in service.get("/api/review").json()["doubts"]]
    service.post("/api/review/accept", json={"spot_ids": doubts}).raise_for_status()
    (place,) = service.get("/api/places").json()["places"]
    phone.open("/review")
    assert "Undo" not in phone.text()  # nothing has been answered on this page

    phone.open(f"/places/{place['id']}")
    phone.tap("Scan again")
    phone.cut_off()
    phone.choose("camera", saved(shelf_photo(SHELF, (600, 800), seed=1).image))
    phone.sees("1 photo waiting here")
    service.request("PATCH", f"/api/places/{place['id']}", json={"name": "Stairs"}).raise_for_status()
    service.post("/api/places", json={"name": "Landing"}).raise_for_status()
    phone.cut_off(False)
    phone.sees("Scanned Stairs (1 photo)")
    assert [(p["name"], p["copies"]) for p in service.get("/api/places").json()["places"]] == [
        ("Landing", 0),
        ("Stairs", 3),
    ]

    book = books(service)[0]
    service.request("PATCH", f"/api/books/{book['id']}", json={"title": "Junk Dna"}).raise_for_status()
    phone.open(f"/places/{place['id']}")
    phone.tap("Correct Junk Dna")
    phone.tap("Type")
    assert phone.find("[name=title]").get_attribute("value") == "Junk Dna"
    phone.type("[name=title]", "Junk DNA\n")
    phone.sees("Corrected “Junk Dna” to “Junk DNA”")
    until(lambda: service.get(f"/api/books/{book['id']}").json()["title"] == "Junk DNA", "the correction")
