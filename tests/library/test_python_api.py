import io
import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image

import coverfinder
from tests.support import commands, manual
from tests.support.manual import FACE_OUT


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    manual.write_example_files(folder)
    with coverfinder.Library(folder / "data") as library:
        library.add(folder / "books.csv", folder / "covers")
    return folder


@pytest.fixture
def library(files, tmp_path):
    with coverfinder.Library(shutil.copytree(files / "data", tmp_path / "data")) as opened:
        yield opened


def titles(result):
    return [match.book.title for match in result.matches]


def turned_with_exif(image):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif, quality=95)
    return Image.open(file)


def test_importing_and_reading_the_catalogue_load_no_opencv(files):
    source = f"""
import sys, coverfinder
assert not {{"numpy", "PIL", "sqlite3"}} & set(sys.modules)
print(len(coverfinder.Library({str(files / "data")!r}).books()), *{{"cv2", "numba", "onnxruntime"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout == "5\n"


def test_every_public_name_resolves():
    assert [getattr(coverfinder, name).__name__ for name in dir(coverfinder)] == sorted(coverfinder.__all__)
    assert not hasattr(coverfinder, "Finder")


@pytest.mark.parametrize(
    "given",
    [
        str,
        lambda path: path.read_bytes(),
        Image.open,
        lambda path: Image.open(path).convert("RGBA"),
        lambda path: turned_with_exif(Image.open(path)),
        lambda path: np.asarray(Image.open(path)),
        lambda path: np.asarray(Image.open(path))[:, :, ::-1].copy()[:, :, ::-1],
    ],
)
def test_each_form_of_a_photo_gives_the_same_outline(library, files, given):
    expected = library.match(files / "shelf.jpg", only="covers")

    result = library.match(given(files / "shelf.jpg"), only="covers")

    assert titles(result) == [FACE_OUT.title] and (result.width, result.height) == (1200, 900)
    assert np.allclose(result.matches[0].corners, expected.matches[0].corners, atol=3)


@pytest.mark.parametrize(
    ("photo", "words"),
    [
        (np.zeros((9, 9, 3)), "float64"),
        (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\)"),
        (np.zeros((0, 9, 3), np.uint8), "no pixels"),
        (None, "NoneType"),
        (b"words", "not a picture"),
        ("absent.jpg", "absent.jpg"),
    ],
)
def test_what_is_no_photo_is_named(library, photo, words):
    with pytest.raises(coverfinder.CoverfinderError, match=words):
        library.match(photo)


def test_a_result_is_the_commands_json_and_draws_the_photo_as_it_was(library, files):
    pixels = np.array(Image.open(files / "shelf.jpg"))
    result = library.match(pixels, only="covers")
    pixels[:] = 0

    line = json.loads(commands.run(files / "data", "match", "--json", "--only", "covers", files / "shelf.jpg").stdout)

    assert asdict(result).keys() == line.keys() and pickle.loads(pickle.dumps(result)) == result
    assert np.asarray(Image.open(io.BytesIO(result._repr_jpeg_())))[:900].mean() > 30


def test_a_match_knows_of_the_edits_before_it_and_so_does_the_next_program(library, files):
    (book,) = library.search(FACE_OUT.title).books
    library.edit(book.id, title="Renamed", authors="One Name")
    assert titles(library.match(files / "shelf.jpg", only="covers")) == ["Renamed"]
    assert library.book(book.id).authors == ("One Name",)

    library.undo()
    library.close()

    after = coverfinder.Library(library.settings.folder.root).match(files / "shelf.jpg", only="covers")
    assert titles(after) == [FACE_OUT.title]


def test_a_misspelt_field_changes_nothing(library):
    with pytest.raises(coverfinder.InvalidInputError, match="no field 'autor'"):
        library.edit(1, title="Other", autor="Someone")
    assert library.book(1).title != "Other"


def test_a_bad_file_is_raised_after_the_good_ones_are_in(library, files, tmp_path):
    (tmp_path / "more.csv").write_text("title\nOne More\n")
    with pytest.raises(coverfinder.InvalidInputError, match=r"absent\.csv"):
        library.add(tmp_path / "absent.csv", tmp_path / "more.csv")
    with pytest.raises(coverfinder.NotFoundError, match=r"absent\.jpg"):
        library.scan("Hall", tmp_path / "absent.jpg", np.asarray(Image.open(files / "shelf.jpg")))

    assert library.search("one more").total == 1
    assert [copy.place for copy in library.where(FACE_OUT.title)] == ["Hall"]


def test_loans_and_moves_reach_the_export(library, tmp_path):
    book = library.add_book(title="Typed In", authors=["A. Writer"], place="Hall")
    library.move([book.id], "Attic")
    library.lend(book.copies[0].id, "a neighbour")
    library.export(tmp_path / "out.csv")

    with coverfinder.Library(tmp_path / "other") as other:
        other.add(tmp_path / "out.csv")
        assert [(copy.place, copy.lent_to) for copy in other.where("typed in")] == [("Attic", "a neighbour")]
