import numpy as np
import pillow_heif

from coverfinder.photos.areas import overlap
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.library import BOOKS
from coverfinder.sample.photos import bookcase_photo, display_photo

SHOWN = CLASSICS[:3]
SIZE = (960, 540)


def add_covers(service):
    files = [("cover", (f"{book.title}.jpg", as_jpeg(draw_cover(book)))) for book in SHOWN]
    assert service.wait(service.post("/api/covers", files=files))["state"] == "done"


def outlines_on_screen(phone, size):
    """Each sure outline's corners, in pixels of the photo as the screen shows it."""
    return phone.script(
        """
        const [width, height] = arguments[0], photo = document.querySelector(".stage img").getBoundingClientRect();
        return Object.fromEntries([...document.querySelectorAll(".outline.sure")].map((outline) => [
          outline.ariaLabel,
          [...outline.points].map((point) => point.matrixTransform(outline.getScreenCTM())).map(({ x, y }) => [
            ((x - photo.left) / photo.width) * width, ((y - photo.top) / photo.height) * height,
          ]),
        ]));
        """,
        size,
    )


def test_only_the_right_token_pairs_a_browser(phone, service):
    phone.open("/more")
    phone.tap("Unpair this device")
    phone.tap("Unpair")
    phone.type("[name=token]", "not-the-token\n")
    phone.sees("That token is wrong")
    phone.type("[name=token]", f"{service.token}\n")
    phone.sees("Export as CSV")


def test_uploaded_photo_comes_back_with_its_books_outlined(phone, saved):
    assert not phone.script("return isSecureContext")
    phone.tap("Import a list or add covers")
    phone.choose("covers", *(saved(draw_cover(book), f"{book.title}.jpg") for book in SHOWN))
    phone.sees("3 books added")
    photo = display_photo(SHOWN, SIZE)
    phone.tap("Identify")
    phone.choose("camera", saved(photo.image))
    phone.sees("3 books found")

    outlines = outlines_on_screen(phone, SIZE)
    for book, corners in zip(SHOWN, photo.corners, strict=True):
        assert overlap(outlines[book.title], corners) > 0.9
    assert phone.texts(".item strong") == [book.title for book in SHOWN]

    phone.find(f".outline[aria-label='{SHOWN[1].title}']").click()
    assert phone.texts(".item[aria-current=true] strong") == [SHOWN[1].title]

    before = phone.box(".stage")
    x, y = before["left"] + before["width"] / 2, before["top"] + before["height"] / 2
    phone.touch(*([(x - reach, y), (x + reach, y)] for reach in (30, 50, 70, 90)))
    phone.wait(lambda: phone.box(".stage")["width"] > 2 * before["width"], "the pinch to zoom")
    zoomed = outlines_on_screen(phone, SIZE)
    np.testing.assert_allclose(zoomed[SHOWN[0].title], outlines[SHOWN[0].title], atol=2)

    phone.reload()
    phone.open("/outbox")
    phone.tap("photo.jpg")
    phone.sees("3 books found")


def test_several_views_go_as_one_job_and_heic_is_shown(phone, service, saved, tmp_path):
    add_covers(service)
    pillow_heif.from_pillow(display_photo(SHOWN, SIZE).image).save(tmp_path / "first.heic", quality=60)
    phone.tap("Dim light?")
    phone.sees("Several views")
    phone.choose("camera", tmp_path / "first.heic")
    phone.choose("camera", saved(display_photo(SHOWN, SIZE, seed=1).image))
    phone.tap("Find the books in 2 views")
    phone.sees("3 books found in 2 photos")
    phone.wait(lambda: phone.find(".stage img").get_property("naturalWidth") == SIZE[0], "the HEIC photo to show")


def test_file_that_is_no_picture_is_refused_by_name(phone, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    phone.choose("photos", tmp_path / "notes.jpg")
    phone.sees("notes.jpg: not a picture")


def test_empty_library_offers_a_sample_that_can_be_removed(phone):
    phone.tap("Try the sample")
    phone.sees("books found")
    assert set(phone.texts(".outline.sure")) == {book.title for book in BOOKS}
    phone.tap("More")
    phone.tap("Remove the sample")
    phone.sees("Removed the sample")
    phone.tap("Identify")
    phone.sees("Your library is empty")


def test_books_are_numbered_shelf_by_shelf_and_no_number_lies_on_its_spine(phone, saved):
    case = bookcase_photo([[(book, False) for book in CLASSICS[n : n + 4]] for n in (0, 4)], (600, 900))
    phone.open("/")
    phone.choose("camera", saved(case.image))
    phone.wait(lambda: len(phone.find_all(".marks .mark")) == 8, "a mark for each book")
    boxes = phone.script(
        "return ['.outline', '.marks .mark'].map((kind) =>"
        " [...document.querySelectorAll(kind)].map((one) => one.getBoundingClientRect().toJSON()))"
    )
    assert [spine["top"] > boxes[0][0]["bottom"] for spine in boxes[0]] == [False] * 4 + [True] * 4
    for spine, mark in zip(*boxes, strict=True):
        assert mark["top"] > spine["bottom"] - 4 or mark["bottom"] < spine["top"] + 4
        assert spine["left"] < (mark["left"] + mark["right"]) / 2 < spine["right"]
