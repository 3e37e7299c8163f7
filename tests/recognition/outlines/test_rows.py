from random import Random

import cv2
import numpy as np
import pytest

from coverfinder.photos.geometry import project, rectangle
from coverfinder.recognition.merging import arranged
from coverfinder.recognition.outlines.rows import rows_of
from coverfinder.recognition.results import Findings, Match, Unknown


def box(x, y, width, height):
    return rectangle(width, height) + np.array([x, y])


def standing(rng, x, floor, count):
    books = []
    for _ in range(count):
        width, height = rng.uniform(14, 30), rng.uniform(160, 215)
        books.append(box(x, floor - height, width, height))
        x += width + 1
    return books


def stack(x, floor, count):
    return [box(x + 6 * (number % 3), floor - 24 * number, 180, 23) for number in range(count, 0, -1)]


def bookcase():
    """Three shelves in a frame of 1300 by 800: a long row; two rows around a stack and a gap; a row and a cover."""
    rng = Random(0)
    return [
        standing(rng, 20, 250, 50),
        standing(rng, 20, 500, 12) + stack(360, 500, 7) + standing(rng, 950, 500, 10),
        [*standing(rng, 200, 750, 25), box(1000, 550, 140, 200)],
    ]


def assert_rows(shelves, view=lambda quad: quad):
    quads = [view(quad) for shelf in shelves for quad in shelf]
    shuffled = Random(1).sample(range(len(quads)), len(quads))
    found = rows_of([np.roll(quads[number], number, axis=0) for number in shuffled])
    numbers = iter(range(len(quads)))
    assert [[shuffled[i] for i in row] for row in found] == [[next(numbers) for _ in shelf] for shelf in shelves]


@pytest.mark.parametrize("degrees", [0, 12, -25, 90, -90])
@pytest.mark.parametrize(
    "frame",
    [
        rectangle(1300, 800),
        [(0, 0), (900, 330), (900, 760), (0, 1000)],
        [(0, 350), (900, 0), (900, 900), (0, 780)],
        [(0, 0), (1300, 0), (1100, 700), (200, 700)],
    ],
    ids=["square on", "from the left", "from the right", "from above"],
)
def test_a_row_is_a_shelf_however_the_camera_was_held(frame, degrees):
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
    view = turn @ cv2.getPerspectiveTransform(rectangle(1300, 800), np.float32(frame))
    assert_rows(bookcase(), lambda quad: project(view, quad))


def test_books_lying_on_a_row_belong_to_it_and_a_stack_on_the_shelf_above_does_not():
    row = [box(30 * number, 300, 29, 200) for number in range(10)]
    assert_rows([stack(20, 190, 3) + stack(300, 190, 2), row[:5] + stack(55, 300, 2) + row[5:]])


def test_a_book_on_clutter_between_two_rows_is_on_the_lower_shelf():
    upper, lower = ([box(30 * number, y, 29, 200) for number in range(10)] for y in (0, 370))
    assert_rows([upper, lower[:5] + stack(55, 290, 1) + lower[5:]])


def test_a_tall_stack_is_one_row_from_the_top_though_a_book_has_no_outline():
    books = stack(0, 500, 16)
    assert_rows([books[:5] + books[6:]])


def test_an_outline_across_a_plank_does_not_join_two_shelves():
    top, middle, bottom = bookcase()
    rows = rows_of([*top, *middle, *bottom, box(100, 60, 20, 440)])
    assert [len(row) for row in rows] in ([51, 29, 26], [50, 30, 26])


def test_covers_in_a_display_are_read_like_lines_of_text():
    assert_rows([[box(260 * x, 300 * y + 20 * (x % 2), 140, 200) for x in range(4)] for y in range(3)])


def test_matches_and_unknowns_of_every_kind_are_counted_together():
    barcode = Unknown(box(300, 120, 90, 50).tolist(), kind="barcode")
    cover = Match(None, "cover", 1.0, box(100, 0, 140, 200).tolist())
    first, below = (Unknown(box(50, y, 30, 200).tolist()) for y in (0, 260))
    found = arranged(Findings([cover], [below, barcode, first]))
    assert [(book.row, book.position) for book in found.matches + found.unknown] == [(1, 2), (2, 1), (1, 3), (1, 1)]
    assert arranged(Findings()) == Findings()
