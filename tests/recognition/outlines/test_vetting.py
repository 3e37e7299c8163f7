from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import rectangle
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.outlines.choosing import Outline
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.vetting import are_books
from coverfinder.sample.books import CLASSICS


def spines(*scores, y=0, needs_lettering=False):
    quads = [rectangle(30, 300) + np.float32([30 * number, y]) for number in range(len(scores))]
    return [Outline(quad, "spine", score, needs_lettering) for quad, score in zip(quads, scores, strict=True)]


def vetted(outlines, letters):
    return are_books(outlines, [Face.from_text("a" * count) for count in letters])


def test_a_sure_run_needs_no_lettering_and_carries_its_doubtful_members():
    assert vetted(spines(0.98, 0.6, 0.97, 0.98), [0] * 4) == [True] * 4


def test_a_shop_front_is_not_made_books_by_its_sign():
    assert vetted(spines(0.85, 0.8, 0.7, 0.8), [20, 0, 0, 0]) == [False] * 4


def test_one_clear_lettered_spine_is_a_book():
    assert vetted(spines(0.98), [12]) == [True]
    assert vetted(spines(0.98), [0]) == [False]


def test_beside_a_shelf_a_doubtful_outline_needs_lettering():
    outlines = spines(0.98, 0.98, 0.98) + spines(0.7, y=400) + spines(0.45, 0.45, y=800, needs_lettering=True)
    assert vetted(outlines, [0, 0, 0, 0, 15, 0]) == [True, True, True, False, True, False]


def test_a_picture_without_lettering_is_no_cover():
    cover = Outline(rectangle(200, 300), "cover", 0.9)
    assert [vetted([cover], [letters]) for letters in (0, 12)] == [[False], [True]]
    assert vetted([], []) == []


def page(size=(1240, 1750), type_px=24, table=None):
    words, rng = " ".join(f"{book.title} by {book.author}" for book in CLASSICS).lower().split(), Random(0)
    image = Image.new("RGB", size, (245, 243, 235))
    for y in range(90, size[1] - 90, round(1.4 * type_px)):
        line = " ".join(rng.choices(words, k=40))[: int((size[0] - 160) / (0.47 * type_px))]
        ImageDraw.Draw(image).text((80, y), line, "black", ImageFont.load_default(type_px))
    return image.rotate(8, Image.Resampling.BICUBIC, expand=True, fillcolor=table) if table else image


def shop_front():
    image = Image.new("RGB", (1000, 750), (190, 170, 150))
    pen = ImageDraw.Draw(image)
    for x in range(40, 1000, 120):
        for top, bottom in ((30, 170), (210, 350), (480, 740)):
            pen.rectangle((x, top, x + 80, bottom), (40, 50, 65), (235, 235, 230), 5)
    pen.rectangle((100, 380, 900, 455), (120, 25, 30))
    pen.text((500, 418), "CORNER BAKERY AND CAFE", "white", ImageFont.load_default(52), "mm")
    return image


@pytest.fixture(scope="module")
def recogniser():
    return SpineRecogniser(threads=1)


@pytest.mark.parametrize(
    "draw",
    [page, lambda: page((700, 900), 40).rotate(90, expand=True), lambda: page((700, 1000), 18, "sienna"), shop_front],
    ids=["a page", "large print on its side", "a page on a table", "a shop front"],
)
def test_lettering_alone_makes_no_books(recogniser, draw):
    assert recogniser.read(Photo(as_jpeg(draw()))).faces == []
