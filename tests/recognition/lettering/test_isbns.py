import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.reading.barcodes import printed_isbns, read_barcodes
from coverfinder.reference.store import LatestReference
from tests.support.dumps import Dumped, give_reference
from tests.support.lettering import books_of, index_of, line_at

DUNE, EMMA = "9780441172719", "9780141439587"
BOOKS = books_of([("Dune", "Frank Herbert", DUNE)])


def table_with(*placed, size=(1400, 1000)):
    """Each entry is a number, where its barcode lies, and its angle."""
    image = Image.new("RGB", size, (150, 130, 110))
    for number, place, degrees in placed:
        kind = zxingcpp.BarcodeFormat.EAN13 if len(number) == 13 else zxingcpp.BarcodeFormat.UPCA
        bars = np.array(zxingcpp.write_barcode_to_image(zxingcpp.create_barcode(number, kind), scale=3))
        label = Image.fromarray(bars[:120]).convert("RGBA").rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        image.paste(label, place, label)
    return image


def isbns_in(image):
    return sorted(code.isbn for code in read_barcodes(Pyramid(Photo(as_jpeg(image)))))


@pytest.mark.parametrize("degrees", [0, 15, 45, 90, 125, 180])
def test_every_barcode_is_read_once_at_any_angle(degrees):
    image = table_with((DUNE, (60, 60), degrees), (EMMA, (800, 80), 0), (DUNE, (700, 560), degrees))
    assert isbns_in(image) == [EMMA, DUNE, DUNE]


def test_shop_codes_and_magazines_are_not_isbns():
    others = "036000291452", "4006381333931", "9771234567003"
    assert isbns_in(table_with(*((number, (100, 50 + 300 * row), 0) for row, number in enumerate(others)))) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("ISBN 978-0-441-17271-9", [DUNE]),
        ("9 780441 172719 51099", [DUNE]),
        ("ISBN-10: 0-441-17271-7", [DUNE]),
        ("ISBN 0 8044 2957 X", ["9780804429573"]),
        ("ISBN 978-0-441-17271-8", []),
        ("Call 0441172717", []),
    ],
)
def test_a_printed_isbn_needs_its_check_digit(text, found):
    assert [code.isbn for code in printed_isbns([line_at(text, 0, 0, 20)])] == found


def test_a_book_with_barcode_print_and_title_appears_once_and_an_unlisted_isbn_is_offered(recogniser, tmp_path):
    image = table_with((EMMA, (560, 300), 0), size=(950, 760))
    back = Image.new("RGB", (440, 660), "white")
    back.paste(table_with((DUNE, (0, 0), 0), size=(339, 120)), (50, 500))
    for text, y, height in (("DUNE", 90, 70), ("Frank Herbert", 180, 36), ("ISBN 978-0-441-17271-9", 475, 24)):
        ImageDraw.Draw(back).text((220, y), text, "black", ImageFont.load_default(height), "mm")
    image.paste(back, (50, 50))
    findings = recogniser.name(recogniser.read(Photo(as_jpeg(image))), index_of(BOOKS, tmp_path))
    assert [(match.book, match.by) for match in findings.matches] == [(BOOKS[0], "barcode")]
    assert [(unknown.isbn, unknown.kind) for unknown in findings.unknown] == [(EMMA, "barcode")]


def test_an_unlisted_isbn_gets_its_work_from_the_reference(recogniser, folder, tmp_path):
    give_reference(folder, tmp_path, [Dumped("Emma", ("Jane Austen",), year=1815, editions=(("Emma", EMMA, ""),))])
    reading = recogniser.read(Photo(as_jpeg(table_with((EMMA, (60, 60), 0)))))
    (found,) = recogniser.name(reading, index_of([], tmp_path), LatestReference(folder).get()).unknown
    assert (found.isbn, found.title, found.authors, found.year) == (EMMA, "Emma", ("Jane Austen",), 1815)


def test_an_isbn_in_the_small_print_of_a_page_is_found(recogniser, tmp_path):
    page = Image.new("RGB", (1200, 1600), (240, 235, 225))
    lines = ["All rights reserved.", "First printed in the spring.", "ISBN 978-0-441-17271-9", "Set in ten point type."]
    for row, text in enumerate(lines):
        ImageDraw.Draw(page).text((300, 1100 + 36 * row), text, "black", ImageFont.load_default(20))
    findings = recogniser.name(recogniser.read(Photo(as_jpeg(page))), index_of(BOOKS, tmp_path))
    assert ([match.book for match in findings.matches], findings.unknown) == (BOOKS, [])
