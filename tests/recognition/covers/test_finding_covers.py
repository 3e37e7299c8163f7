import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from coverfinder.base.settings import DataFolder
from coverfinder.indexing.updating import update_index
from coverfinder.recognition.finder import MatchOptions
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.covers import add_pictures, match, on_a_table, titles


def test_every_book_of_a_display_is_outlined_to_within_one_percent(library):
    books = CLASSICS[4:16]
    display = display_photo(books, (2400, 1800), seed=1)
    found = {one.book.title: np.array(one.corners) for one in match(library, display.image).matches}
    assert sorted(found) == sorted(book.title for book in books)
    for book, corners in zip(books, np.array(display.corners), strict=True):
        assert np.linalg.norm(found[book.title] - corners, axis=1).mean() < 0.01 * np.linalg.norm(
            corners[0] - corners[2]
        )


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_the_first_corner_is_the_covers_own_top_left_however_it_lies(library, quarter_turns):
    upright = np.asarray(on_a_table(draw_cover(CLASSICS[0]), angle=0))
    marker = np.zeros(upright.shape[:2], bool)
    marker[150, 200] = True
    (found,) = match(library, np.rot90(upright, quarter_turns).copy()).matches
    assert found.corners[0] == pytest.approx(np.argwhere(np.rot90(marker, quarter_turns))[0][::-1], abs=4)


def test_two_copies_give_two_matches(library):
    result = match(library, display_photo([CLASSICS[2], CLASSICS[3], CLASSICS[2]]).image)
    assert titles(result) == sorted([CLASSICS[2].title, CLASSICS[2].title, CLASSICS[3].title])


def test_a_half_hidden_book_is_found_and_outlined_whole(library):
    scene = on_a_table(draw_cover(CLASSICS[5]), angle=0)
    ImageDraw.Draw(scene).rectangle((100, 470, 700, 850), (235, 225, 170))
    (found,) = match(library, scene).matches
    assert found.book.title == CLASSICS[5].title
    assert found.corners[2] == pytest.approx([600, 750], abs=8)


def test_books_in_the_same_style_that_are_not_catalogued_give_no_match(library):
    assert match(library, display_photo(CLASSICS[20:32], (2000, 1500)).image).matches == []


@pytest.mark.parametrize("size", [(1, 1), (5, 900), (900, 13), (640, 480)])
def test_a_blank_photo_of_any_shape_gives_no_match_and_some_advice(library, size):
    result = match(library, Image.new("RGB", size, "grey"), MatchOptions(only="covers", top=2))
    assert (result.matches, result.unknown, (result.width, result.height)) == ([], [], size)
    assert result.advice


def test_the_ranking_has_the_asked_length_and_the_right_book_first(library):
    ranking = match(library, on_a_table(draw_cover(CLASSICS[7])), MatchOptions(only="covers", top=10)).ranking
    scores = [entry.score for entry in ranking]
    assert ranking[0].book.title == CLASSICS[7].title
    assert len({entry.book.id for entry in ranking}) == 10
    assert scores == sorted(scores, reverse=True)


def volume(title):
    cover = draw_cover(CLASSICS[1])
    pen = ImageDraw.Draw(cover)
    pen.rectangle((50, 400, cover.width - 50, 600), "ivory")
    pen.text(
        (cover.width / 2, 500), title.replace(" ", "\n"), "black", ImageFont.load_default(74), "mm", stroke_width=1
    )
    return cover


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("series"))
    add_pictures(folder, {title: volume(title) for title in ("WINTER MARCH", "SILENT HARBOUR", "BROKEN CROWN")})
    update_index(folder)
    return folder


def test_a_volume_of_a_series_is_told_from_the_others(series):
    assert titles(match(series, on_a_table(volume("SILENT HARBOUR")))) == ["SILENT HARBOUR"]


def test_a_volume_that_is_not_catalogued_gets_no_other_volumes_name(series):
    assert match(series, on_a_table(volume("GOLDEN VALLEY"))).matches == []


def test_a_volume_whose_title_is_hidden_is_a_doubt_with_the_series_as_candidates(series):
    scene = on_a_table(volume("SILENT HARBOUR"), angle=0)
    ImageDraw.Draw(scene).rectangle((100, 490, 700, 850), (90, 140, 90))
    result = match(series, scene)
    assert result.matches == []
    assert len(result.unknown[0].candidates) >= 2


def test_a_cover_padded_to_a_white_square_is_outlined_without_its_padding(tmp_path):
    folder, cover = DataFolder(tmp_path), draw_cover(CLASSICS[3]).point(lambda value: 0.9 * value)
    square = Image.new("RGB", (cover.height, cover.height), "white")
    square.paste(cover, ((cover.height - cover.width) // 2, 0))
    add_pictures(folder, {"Padded": square})
    update_index(folder)
    (found,) = match(folder, on_a_table(cover, angle=0)).matches
    assert found.corners[0] == pytest.approx([200, 150], abs=8)
