import json
import shutil

import pytest
from PIL import Image

from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from tests.support.commands import run
from tests.support.covers import on_a_table


@pytest.fixture
def photo(tmp_path):
    on_a_table(draw_cover(CLASSICS[0])).save(tmp_path / "table.jpg")
    return tmp_path / "table.jpg"


@pytest.mark.parametrize("flags", [[], ["--together"]])
def test_a_bad_file_is_named_and_the_others_still_run(library, photo, tmp_path, flags):
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:5000])
    done = run(
        library.root, "match", "--json", "--only", "covers", *flags, tmp_path / "cut.jpg", tmp_path / "gone.jpg", photo
    )
    cut, gone, result = map(json.loads, done.stdout.splitlines())
    assert (cut["photo"], cut["matches"], cut["error"]["code"]) == (str(tmp_path / "cut.jpg"), [], "damaged_file")
    assert gone["error"]["code"] == "not_found"
    assert done.exit_code == 1
    assert "cut.jpg: the picture is damaged" in done.stderr
    assert "gone.jpg: No such file" in done.stderr
    assert (result["photo"], result["matches"][0]["book"]["title"]) == (str(photo), CLASSICS[0].title)


def test_drawing_into_the_photos_own_folder_leaves_the_photo_alone(library, photo):
    before = photo.read_bytes()
    done = run(library.root, "match", "--only", "covers", "--draw", photo.parent, photo)
    x, y = json.loads(run(library.root, "match", "--json", "--only", "covers", photo).stdout)["matches"][0]["corners"][
        0
    ]
    red, green, _ = Image.open(photo.with_name("table-2.jpg")).getpixel((x, y))
    assert CLASSICS[0].title in done.stdout
    assert photo.read_bytes() == before
    assert green > red + 40


def test_a_copy_of_the_folder_works_and_a_deleted_index_is_made_again(library, photo, tmp_path):
    copy = shutil.copytree(library.root, tmp_path / "copy", ignore=shutil.ignore_patterns("index"))
    assert CLASSICS[0].title in run(copy, "match", "--only", "covers", photo).stdout


def test_an_empty_folder_says_what_to_do_and_stores_nothing(photo, tmp_path):
    done = run(tmp_path / "empty", "match", "--only", "covers", photo)
    assert (done.exit_code, (tmp_path / "empty").exists()) == (0, False)
    assert "coverfinder add" in done.stderr


def test_quality_needs_no_catalogue(photo, tmp_path):
    line = json.loads(run(tmp_path / "empty", "quality", "--json", photo).stdout)
    assert line == {"photo": str(photo), "distortion": "none", "severity": 0}
