import csv
import io

from selenium.webdriver import Keys

from coverfinder.books.titles import fold
from coverfinder.photos.areas import overlap
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.photos import shelf_photo
from tests.support.service import until

SHELF = [CLASSICS[number] for number in (0, 6, 9, 11, 14, 15)]
SIZE = (1000, 900)
PLACE = "Study / Top shelf"


def titles(service):
    return sorted(fold(book["title"]) for book in service.get("/api/books").json()["books"])


def doubts(service):
    return service.get("/api/review").json()["total"]


def start_scan(phone):
    phone.tap("Places")
    phone.tap("Scan a place")
    phone.type("[name=place]", f"{PLACE}\n")
    phone.sees("Take the first photo")


def test_from_an_empty_library_to_a_stocktake_and_an_export(phone, service, saved, tmp_path):
    start_scan(phone)
    phone.choose("camera", saved(shelf_photo(SHELF, SIZE).image))
    phone.tap("Review 6 books")
    phone.sees("6 books to check")
    phone.press(Keys.ENTER)
    phone.sees("5 books to check")
    phone.press("n")
    phone.sees("4 books to check")
    phone.press("u")
    phone.sees("5 books to check")
    while "All books are named" not in phone.text():  # whichever of them are sure
        phone.press("a")
        phone.press(Keys.ENTER)
    until(lambda: not doubts(service), "the answers to arrive")
    phone.tap("Back to the scan")
    phone.sees("Finish")
    phone.no_longer_sees("to go")  # the photo's job may still be indexing
    phone.tap("Finish")
    phone.sees("Scan again")
    assert [fold(title) for title in phone.texts(".item strong")] == [fold(book.title) for book in SHELF]

    phone.tap("Library")
    phone.type("[type=search]", "frankenstien")
    phone.sees("1 book")
    phone.find("a.book").click()
    phone.sees("Seen ")
    assert PLACE in phone.text()
    assert [fold(title) for title in phone.texts(".outline.selected")] == ["frankenstein"]

    phone.tap(PLACE)
    phone.tap("Scan again")
    phone.sees("Take the first photo")
    phone.choose("camera", saved(shelf_photo(SHELF, SIZE, seed=1, removed=[2]).image, "later.jpg"))
    phone.sees("Missing")
    assert [fold(title) for title in phone.texts(".change strong")] == ["frankenstein"]
    phone.tap("It has gone")
    until(lambda: service.get("/api/library").json()["unplaced"] == 1, "the copy to leave its place")

    phone.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    phone.tap("More")
    phone.tap("Export as CSV")
    (export,) = until(lambda: list(tmp_path.glob("*.csv")), "the download")
    rows = csv.DictReader(io.StringIO(export.read_text("utf-8-sig")))
    assert sorted(fold(row["Title"]) for row in rows) == sorted(fold(book.title) for book in SHELF)


def test_photos_and_corrections_outlast_a_lost_connection_and_a_reload(phone, service, saved):
    phone.cut_off()
    start_scan(phone)
    phone.choose("camera", saved(shelf_photo(SHELF[:3], (600, 800)).image))
    phone.sees("1 photo waiting here")
    phone.reload()
    phone.sees("1 photo waiting here")
    assert doubts(service) == 0
    phone.cut_off(False)
    phone.tap("Review 3 books")
    phone.sees("3 books to check")

    phone.cut_off()
    phone.find(".summary button").click()
    phone.type("[name=title]", "Typed in the cellar\n")
    phone.sees("2 books to check")
    phone.find("[aria-current] .summary button").click()
    phone.tap("Not a book")
    phone.sees("2 corrections waiting here")
    phone.reload()
    phone.sees("2 corrections waiting here")
    assert doubts(service) == 3
    phone.cut_off(False)
    until(lambda: doubts(service) == 1, "the corrections to arrive")
    assert titles(service) == ["typed in the cellar"]
    phone.sees("1 book to check")


def test_missed_book_is_outlined_by_hand(phone, service):
    photo = shelf_photo(SHELF[:3], (600, 800), removed=[1])
    service.wait(service.upload(as_jpeg(photo.image), place=PLACE, only="covers"))
    phone.tap("Places")
    phone.tap("Top shelf")
    phone.tap("Outline a missed book")
    phone.sees("four corners")
    stage = phone.box(".stage")
    for x, y in photo.corners[1]:
        phone.touch([(stage["left"] + x / 600 * stage["width"], stage["top"] + y / 800 * stage["height"])])
    phone.tap("Type")
    phone.type("[name=title]", "A slim volume\n")
    until(lambda: titles(service) == ["a slim volume"], "the book to be recorded")
    (copy,) = service.get("/api/books").json()["books"][0]["copies"]
    assert copy["place"] == PLACE
    assert overlap(copy["seen"]["corners"], photo.corners[1]) > 0.85


def test_open_library_is_asked_in_review_only_once_it_is_switched_on(phone, service, open_library):
    open_library.add("Moby Dick, or The Whale", "Herman Melville", year=1851)
    service.wait(service.upload(as_jpeg(shelf_photo(SHELF[:2], (500, 800)).image), place=PLACE))
    phone.tap("Review")
    phone.sees("2 books to check")
    phone.open("/sources")
    assert open_library.paths() == []
    phone.tap("Use Open Library")
    phone.sees("Run now")
    phone.tap("Review")
    phone.find(".summary button").click()
    phone.sees("Moby Dick, or The Whale")
    (phone.find_all(".offers button") or phone.find_all(".corrector [type=submit]"))[0].click()
    until(lambda: titles(service) == [fold("Moby Dick, or The Whale")], "the record to become the book")
