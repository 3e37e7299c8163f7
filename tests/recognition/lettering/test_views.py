import numpy as np
import pytest

from coverfinder.photos.geometry import rectangle
from coverfinder.recognition.by_lettering import PhotoText
from coverfinder.recognition.reading.lettering import Face
from tests.support.lettering import books_of, index_of, spine_of

BOOKS = books_of([("The Left Hand of Darkness", "Ursula K. Le Guin"), ("Dune", "Frank Herbert")])
STEP_PX = 300


@pytest.fixture
def together(recogniser, tmp_path):
    """Names views, each taken a step further left than the last."""
    titles = index_of(BOOKS, tmp_path)

    def shifted(i, j):
        return np.array([[1, 0, STEP_PX * (j - i)], [0, 1, 0], [0, 0, 1]], float)

    def name(*views, homography=shifted):
        readings = [PhotoText(rectangle(1000, 1500), list(faces), [], []) for faces in views]
        return recogniser.name_together(readings, titles, homography)

    return name


def partly_read(view, *kept):
    whole = spine_of("THE LEFT", "HAND OF", "DARKNESS", x=100 + STEP_PX * view)
    return Face.of(whole.quad, [whole.lines[i] for i in kept])


def named(found):
    return [[(match.book, round(np.mean(match.corners, axis=0)[0])) for match in view.matches] for view in found]


def test_parts_of_a_title_add_up_and_each_view_keeps_its_outline(together):
    views = [partly_read(0, 0)], [partly_read(1, 1)], [partly_read(2, 2)]
    assert named(together(*views, homography=lambda i, j: None)) == [[], [], []]
    assert named(together(*views)) == [[(BOOKS[0], x)] for x in (100, 400, 700)]


def test_unsure_views_do_not_outvote_a_sure_one(together):
    blurred = [[spine_of("OUNF", x=x, certainty=0.7)] for x in (400, 700)]
    assert named(together([spine_of("DUNE", "FRANK HERBERT")], *blurred)) == [[(BOOKS[1], x)] for x in (100, 400, 700)]


def test_a_view_that_reads_more_overrules_a_wrong_name(together):
    whole = spine_of("FRANK HERBERT", "DUNE MESSIAH", x=400)
    found = together([spine_of("FRANK HERBERT", "DUNE")], [whole])
    assert named(found) == [[], []]
    assert [view.unknown[0].title for view in found] == ["Dune Messiah"] * 2


def test_a_book_is_outlined_in_a_view_that_missed_it_unless_it_is_out_of_frame(together):
    found = together([spine_of("DUNE", "FRANK HERBERT", x=500)], [], [])
    assert named(found) == [[(BOOKS[1], 500)], [(BOOKS[1], 800)], []]


def test_a_view_that_reads_long_nonsense_takes_no_name_away(together):
    garbled = spine_of("WVNNMIOUN RXZQUE", "IHMMNVRT ODDLOXW", x=400, certainty=0.9)
    assert named(together([spine_of("DUNE", "FRANK HERBERT")], [garbled])) == [[(BOOKS[1], x)] for x in (100, 400)]
