"""Nothing that waits in the browser is lost: not to the network, the server, the browser's storage or a reload."""

import sqlite3
from contextlib import closing

import pytest

from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.service import until

BOOKS = CLASSICS[:2]
TITLES = [book.title for book in BOOKS]

# As iOS does in the background: without an event.
CLOSE_STORAGE = """
const { transaction } = IDBDatabase.prototype;
IDBDatabase.prototype.transaction = function (...values) {
  IDBDatabase.prototype.transaction = transaction;
  this.close();
  return this.transaction(...values);
};
"""
BREAK_STORAGE = """
const { transaction } = IDBDatabase.prototype;
window.mendStorage = () => (IDBDatabase.prototype.transaction = transaction);
IDBDatabase.prototype.transaction = () => { throw new DOMException("lost", "UnknownError"); };
"""


def in_module(phone, module, expression):
    """Awaits an expression that uses `m`, one of the page's own modules."""
    source = "import(new URL(arguments[0], document.querySelector('script[type=module]').src))"
    return phone.script(f"return {source}.then((m) => {expression})", module)


@pytest.fixture
def photos(service, phone, saved):
    """One of each book in the library."""
    files = [("cover", (f"{book.title}.jpg", as_jpeg(draw_cover(book)))) for book in BOOKS]
    service.wait(service.post("/api/covers", files=files))
    return [saved(display_photo([book], (480, 400)).image, f"{number}.jpg") for number, book in enumerate(BOOKS)]


def take(phone, photo):
    phone.open("/")
    phone.choose("camera", photo)
    phone.sees("In this photo")


def test_results_are_announced_and_kept_until_seen(phone, photos, tmp_path):
    (tmp_path / "notes.jpg").write_text("refused at once, which is a result too")
    phone.cut_off()
    take(phone, photos[0])
    for _ in range(11):
        take(phone, tmp_path / "notes.jpg")
    phone.open("/")
    phone.cut_off(False)
    phone.sees("12 results have come back")
    take(phone, photos[1])
    phone.sees("1 book found")
    phone.reload()
    phone.sees("12 results have come back")
    phone.tap("See them")
    phone.sees("New")
    phone.tap("0.jpg")
    phone.sees("1 book found")
    assert phone.texts(".item strong") == TITLES[:1] and "come back" not in phone.text()


def test_several_views_outlast_a_reload(phone, photos):
    phone.open("/burst")
    for number, photo in enumerate([*photos, photos[0]], 1):
        phone.choose("camera", photo)
        phone.find(f"img[alt='View {number}']")
    phone.tap("Remove view 2")
    phone.wait(lambda: len(in_module(phone, "core/storage.js", "m.readViews()")) == 2, "the view to be deleted")
    phone.reload()
    phone.tap("Find the books in 2 views")
    phone.sees("1 book found in 2 photos")
    phone.open("/burst")
    assert not phone.find_all(".tray img")


def test_a_closed_connection_to_the_storage_is_opened_again(phone, photos):
    phone.cut_off()
    take(phone, photos[0])
    phone.script(CLOSE_STORAGE)
    take(phone, photos[1])
    phone.sees("2 photos waiting here")
    phone.reload()
    phone.sees("2 photos waiting here")
    phone.script(CLOSE_STORAGE)
    phone.cut_off(False)
    phone.sees("1 book found")
    phone.tap("See it")
    phone.sees(TITLES[0])


def test_a_photo_that_cannot_be_stored_says_so_and_is_stored_later(phone, photos):
    phone.cut_off()
    phone.script(BREAK_STORAGE)
    take(phone, photos[0])
    phone.sees("1 photo could not be stored on this device")
    phone.script("mendStorage()")
    phone.no_longer_sees("could not be stored")
    phone.reload()
    phone.cut_off(False)
    phone.sees("1 book found")


def test_what_meets_a_busy_catalogue_is_sent_again(phone, service):
    with closing(sqlite3.connect(service.folder.catalogue)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        in_module(phone, "core/outbox.js", "m.sendCorrection('POST', '/api/books', { title: 'Patience' }, 'A book')")
        phone.sees("1 correction waiting here")
    until(lambda: service.get("/api/books").json()["total"] == 1, "the correction to arrive")


def test_ownership_of_several_photos_is_answered_again_from_the_outbox(phone, photos):
    phone.open("/own")
    phone.choose("photos", *photos)
    phone.wait(lambda: phone.texts(".item strong") == TITLES, "both answers")
    answers = phone.texts(".item .row-text")
    phone.open("/outbox")
    phone.cut_off()
    phone.reload()
    phone.tap("0.jpg, 1.jpg")
    phone.sees("This is the answer from earlier")
    assert (phone.texts("h1"), phone.texts(".item .row-text")) == (["Do I own this?"], answers)
    phone.find(".item .cloth")
    phone.cut_off(False)
    phone.no_longer_sees("from earlier")


def test_a_browser_that_is_locked_out_keeps_no_picture_or_answer(phone, service, photos):
    take(phone, photos[0])
    phone.sees("1 book found")
    picture = phone.find(".item img")
    phone.wait(lambda: picture.get_property("naturalWidth"), "the cover")
    address = picture.get_attribute("src")
    phone.driver.delete_all_cookies()
    phone.driver.refresh()
    phone.sees("Welcome to coverfinder")
    assert phone.script("return fetch(arguments[0], { cache: 'force-cache' }).then((r) => r.status)", address) == 401
    assert in_module(phone, "core/storage.js", "m.readEntries()") == []


def test_messages_are_reworded_for_the_page_and_downloads_explained(phone):
    reworded = in_module(phone, "core/api.js", "m.sentence('a`b`.jpg: gone; `coverfinder rebuild` mends it')")
    assert reworded == "a`b`.jpg: gone; “coverfinder rebuild” mends it."
    phone.open("/more")
    phone.sees("Choose Keep")
