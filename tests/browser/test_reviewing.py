from selenium.webdriver import Keys

from coverfinder import Library
from tests.support.readings import accept, read, record
from tests.support.service import until

SPINES = (
    read("INGRID VANCE HARROWGATE", "Ingrid Vance", "Harrowgate", sureness=0.4),
    read("OKORO THE SALT MARSHES HERON", "Okoro the Salt Marshes Heron", sureness=0.3),
    read("LANTERNS PAUL FENWICK", "Lanterns", "Paul Fenwick", sureness=0.9),
    read("TIDES LINDQVIST", "Tides", "Lindqvist", sureness=0.5),
    read("WNTR CRSSNG"),
)


def names(service):
    return sorted((book["title"], *book["authors"]) for book in service.get("/api/books").json()["books"])


def tap_word(phone, field, word):
    words = phone.find_all(f".word-picker:has([name={field}]) .word")
    next(one for one in words if one.text == word).click()


def test_a_shelf_is_put_right_by_taps_and_keys(phone, service):
    with Library(service.folder.root, keeps_index=False) as library:
        record(library, *SPINES)
    service.post("/api/books", json={"title": "A Winter Crossing", "authors": ["Ben Adeyo"]}).raise_for_status()
    phone.open("/review")
    phone.tap("Ingrid Vance")
    phone.tap("Swap")
    phone.tap("Save")
    phone.tap("Okoro the Salt")
    tap_word(phone, "authors", "Okoro")
    tap_word(phone, "title", "Heron")
    phone.tap("Save")
    phone.sees("3 books to check")

    phone.cut_off()
    phone.tap("Accept 1 sure")
    phone.sees("2 books to check")
    phone.press("u")
    phone.sees("3 books to check")
    phone.cut_off(False)
    phone.press("a")
    phone.press(Keys.ENTER)
    phone.sees("1 book to check")
    phone.press("t")
    phone.press("winter cr")
    phone.tap("A Winter Crossing")
    phone.sees("All books are named")
    expected = [
        ("A Winter Crossing", "Ben Adeyo"),
        ("Harrowgate", "Ingrid Vance"),
        ("Lanterns", "Paul Fenwick"),
        ("The Salt Marshes", "Okoro"),
        ("Tides", "Lindqvist"),
    ]
    until(lambda: not service.get("/api/review").json()["total"], "the answers to arrive")
    assert names(service) == expected


def test_the_service_mends_records_and_the_library_finds_doubts_and_duplicates(phone, service):
    with Library(service.folder.root, keeps_index=False) as library:
        accept(library, read("LANTERMS PAUL FENWICK", "Lanterms", "Paul Fenwick", sureness=0.8), read("TIDES", "Tides"))
        record(library, SPINES[1], place="Attic")
    service.post("/api/books", json={"title": "Lanterns", "authors": ["Paul Fenwick"]}).raise_for_status()
    until(lambda: names(service) == [("Lanterns", "Paul Fenwick"), ("Tides",)], "the record to be mended")
    assert service.get("/api/history").json()["entries"][0]["who"] == "coverfinder"

    phone.open("/library?q=heron")
    phone.sees("Not yet reviewed")
    phone.open("/library")
    for label in ("Unchecked", "Select", "Select this page", "Looks right"):
        phone.tap(label)
        phone.no_longer_sees("Lanterns")
    phone.sees("No book fits this filter")

    other = service.post("/api/books", json={"title": "Harrowgate"}).json()
    service.request("PATCH", f"/api/books/{other['id']}", json={"title": "The Tides"}).raise_for_status()
    phone.tap("Duplicates")
    phone.tap("Merge")
    phone.sees("No duplicates")
    assert names(service) == [("Lanterns", "Paul Fenwick"), ("Tides",)]
