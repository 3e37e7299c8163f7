import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from coverfinder.photos.areas import overlap
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import side_lengths
from coverfinder.photos.photo import Photo
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.outlines.maps import NETWORK_FILE
from coverfinder.recognition.outlines.outliner import Outliner
from coverfinder.recognition.outlines.rows import rows_of
from coverfinder.sample.books import CLASSICS, made_up_books
from coverfinder.sample.photos import bookcase_photo, display_photo, shelf_photo


@pytest.fixture(scope="module")
def find():
    outliner = Outliner(threads=1)
    return lambda image: outliner.find(Pyramid(Photo(as_jpeg(image))))


def assert_found(outlines, corners, least_overlap=0.75):
    """Returns each true book's outline."""
    assert len(outlines) == len(corners)
    best = [max(outlines, key=lambda outline: overlap(outline.quad, true)) for true in corners]
    assert min(overlap(outline.quad, true) for outline, true in zip(best, corners, strict=True)) > least_overlap
    return best


@pytest.mark.parametrize(("count", "size"), [(3, (900, 1200)), (12, (320, 240)), (12, (2400, 1800)), (45, (3000, 600))])
def test_spines_are_outlined_at_any_scale(find, count, size):
    shelf = shelf_photo(made_up_books(count, seed=2), size)
    for outline, true in zip(assert_found(find(shelf.image), shelf.corners), shelf.corners, strict=True):
        assert outline.kind == "spine"
        assert np.abs(outline.quad - true).max() < 0.6 * side_lengths(true)[0]  # clockwise from its top left


def test_a_bookcase_gives_each_book_once_and_a_row_a_shelf(find):
    books = made_up_books(120, seed=3)
    case = bookcase_photo([[(book, False) for book in books[n : n + 30]] for n in range(0, 120, 30)], (1500, 1600))
    outlines = assert_found(find(case.image), case.corners, 0.65)
    assert rows_of([outline.quad for outline in outlines]) == np.arange(120).reshape(4, 30).tolist()


@pytest.mark.parametrize("count", [1, 6])
def test_a_cover_is_one_outline(find, count):
    display = display_photo(CLASSICS[:count], (900, 800))
    assert {outline.kind for outline in assert_found(find(display.image), display.corners)} == {"cover"}


def test_a_cover_among_spines_and_a_gap(find):
    case = bookcase_photo(
        [[(book, number == 4) for number, book in enumerate(CLASSICS[:11])]], (1200, 700), removed=[8]
    )
    outlines = assert_found(find(case.image), case.corners[:8] + case.corners[9:], 0.7)
    assert [outline.kind for outline in outlines] == ["spine"] * 4 + ["cover"] + ["spine"] * 5


def test_a_spine_without_lettering_is_outlined_and_a_glimpse_of_the_next_shelf_is_not(find):
    case = bookcase_photo([[(book, False) for book in CLASSICS[n : n + 7]] for n in (0, 7)], (800, 1200))
    ImageDraw.Draw(case.image).polygon(case.corners[3], (60, 110, 90), (20, 30, 25), 2)
    cut = round(np.array(case.corners[7:])[..., 1].min() + 90)
    assert_found(find(case.image.crop((0, 0, 800, cut))), case.corners[:7], 0.7)


def test_a_plain_series_with_numbers_at_its_foot_is_not_taken_for_binders(find):
    image, font = Image.new("RGB", (700, 1000), (70, 55, 45)), ImageFont.load_default(56)
    corners = []
    for number in range(5):
        spine = Image.new("RGB", (800, 96), (240, 240, 238))
        ImageDraw.Draw(spine).text((30, 48), "SKY PIRATES", "black", font, "lm", stroke_width=1)
        spine = spine.rotate(-90, expand=True)
        ImageDraw.Draw(spine).text((48, 720), str(number + 4), "black", font, "mm", stroke_width=1)
        image.paste(spine, (x := 100 + 100 * number, 120))
        corners.append([(x, 120), (x + 96, 120), (x + 96, 920), (x, 920)])
    assert_found(find(image), corners)


@pytest.mark.parametrize("size", [(1, 1), (30000, 2), (2, 3000), (640, 480)])
def test_an_empty_picture_of_any_shape_has_no_outlines(find, size):
    assert find(Image.new("RGB", size, "tan")) == []


def test_the_network_is_small_enough_to_ship():
    assert NETWORK_FILE.stat().st_size < 8_000_000
