import zipfile

from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.service import until
from tests.support.sites import Site, atom_book, atom_feed, jpeg_reply
from tests.support.stored_files import store_cover


def test_a_feed_that_wants_a_login_asks_for_one(phone):
    feed = atom_feed(atom_book("Walden", "Henry David Thoreau", "/1.jpg"))
    routes = {"/opds": feed, "/1.jpg": jpeg_reply(as_jpeg(draw_cover(CLASSICS[21])))}
    with Site(routes, login=("Digest", "reader", "secret")) as site:
        phone.open("/sources")
        phone.tap("Add a source")
        phone.type("[name=location]", f"{site.url}/opds\n")
        phone.tap("Log in")
        phone.type("[name=username]", "reader")
        phone.type("[name=password]", "secret\n")
        phone.sees("1 new book")
        phone.tap("Remove this source")
        phone.tap("Remove")
        phone.no_longer_sees(site.url)


def test_books_are_edited_in_bulk_and_taken_away_as_a_backup_and_a_page(phone, service, tmp_path):
    for title in ("Emma", "Persuasion"):
        service.post("/api/books", json={"title": title}).raise_for_status()
    phone.open("/library")
    for label in ("Select", "Select this page", "Edit"):
        phone.tap(label)
    phone.type("[name=authors]", "Jane Austen\n")
    phone.no_longer_sees("selected")

    phone.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    phone.tap("More")
    phone.tap("Download a backup")
    (backup,) = until(lambda: list(tmp_path.glob("*.zip")), "the backup")
    phone.tap("Offline library")
    (page,) = until(lambda: list(tmp_path.glob("*.html")), "the page")
    assert "catalogue.sqlite" in zipfile.ZipFile(backup).namelist()
    phone.driver.get(page.as_uri())
    phone.type("[type=search]", "austen persuasion")
    phone.sees("Persuasion")
    phone.no_longer_sees("Emma")


def test_a_book_seen_at_another_place_is_moved_only_when_confirmed(phone, service, saved):
    book = service.post(
        "/api/books", json={"title": CLASSICS[0].title, "authors": [CLASSICS[0].author], "place": "Attic"}
    )

    def places():
        return [copy["place"] for copy in service.get(f"/api/books/{book.json()['id']}").json()["copies"]]

    phone.tap("Places")
    phone.tap("Scan a place")
    phone.type("[name=place]", "Kitchen\n")
    phone.sees("Take the first photo")
    phone.choose("camera", saved(display_photo(CLASSICS[:1], (900, 900)).image))
    phone.sees("Attic")
    assert "Attic" in places()
    phone.tap("It moved" if "It moved" in phone.text() else "That copy moved here")
    until(lambda: places() == ["Kitchen"], "the one copy to move")


def test_a_list_is_imported_by_dropping_it_on_the_page(phone, service, tmp_path):
    (tmp_path / "books.csv").write_text("title,author\nEmma,Jane Austen\n")
    phone.open("/add")
    phone.drop("main h1", tmp_path / "books.csv")
    phone.sees("Check the list")
    phone.tap("Import")
    phone.sees("1 book added")
    assert [book["title"] for book in service.get("/api/books").json()["books"]] == ["Emma"]


def test_a_long_list_grows_to_its_end_as_it_is_scrolled(phone, service):
    for number in range(1, 101):
        service.post("/api/places", json={"name": f"Hall / Shelf {number}"}).raise_for_status()
    phone.open("/places")
    assert len(phone.texts("a.row strong")) < 100
    phone.wait(lambda: phone.script("scrollTo(0, 1e6)") or "Shelf 100" in phone.text(), "the last place")
    assert phone.texts("a.row strong") == [f"Shelf {number}" for number in range(1, 101)]


def test_a_lent_book_that_is_seen_again_can_be_taken_back(phone, service):
    book = service.post("/api/books", json={"title": CLASSICS[0].title, "authors": [CLASSICS[0].author]}).json()
    service.request("PATCH", f"/api/copies/{book['copies'][0]['id']}", json={"lent_to": "The book club"})
    service.wait(service.upload(as_jpeg(display_photo(CLASSICS[:1], (900, 900)).image), place="Hall"))
    phone.open("/changes")
    phone.sees("lent to The book club")
    phone.tap("It is back")
    until(lambda: service.get("/api/library").json()["lent"] == 0, "the loan to end")


def test_the_full_photo_is_fetched_only_for_a_zoom(phone, service):
    service.wait(service.upload(as_jpeg(display_photo(CLASSICS[:1], (900, 900)).image), place="Hall", only="covers"))
    phone.open("/places")
    phone.wait(lambda: phone.find("img.snapshot").get_property("naturalWidth") == 320, "a thumbnail")
    phone.tap("Hall")
    photo = phone.find(".stage img")
    assert photo.get_attribute("src").endswith("small")
    phone.script("document.querySelector('[aria-label=\"Zoom in\"]').click()")
    phone.wait(lambda: photo.get_attribute("src").endswith("full"), "the full photo")


def test_a_backup_with_a_damaged_cover_says_so(phone, service, tmp_path):
    with Catalogue(service.folder) as catalogue:
        cover = store_cover(catalogue, 1, "Silas Marner")
    whole = cover.read_bytes()
    cover.write_bytes(whole[:-9])
    phone.open("/more")
    phone.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    phone.tap("Download a backup")
    phone.sees("A cover of “Silas Marner” is damaged")
    until(lambda: list(tmp_path.glob("*.zip")), "the backup")
    cover.write_bytes(whole)
