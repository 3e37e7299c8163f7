"""The built wheel, with the newest dependencies allowed. Keep such tests in this file, where they share one install."""

import json
import subprocess
import sys
from pathlib import Path

import pillow_heif
import pytest

from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo, shelf_photo
from tests.support import manual
from tests.support.service import Service

PROJECT = Path(__file__).parents[2]
BOOK = CLASSICS[0]

pillow_heif.register_heif_opener()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` folder of a new environment, after a plain `pip install`."""
    scratch = tmp_path_factory.mktemp("installed")
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", scratch, PROJECT], check=True)
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    (wheel,) = scratch.glob("*.whl")
    subprocess.run([scratch / "venv/bin/pip", "install", "-q", "--no-compile", wheel], check=True)
    return scratch / "venv/bin"


@pytest.fixture
def run_python(installed, tmp_path):
    """Runs a script there, in the test's own folder, and gives what it printed."""

    def run(source):
        done = subprocess.run([installed / "python", "-I", "-c", source], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def service(installed, tmp_path_factory):
    """Not started, and with one cover."""
    scratch = tmp_path_factory.mktemp("wheel")
    draw_cover(BOOK).save(scratch / f"{BOOK.title}.webp")
    service = Service(scratch / "data", command=[installed / "coverfinder"])
    added = service.run("add", scratch / f"{BOOK.title}.webp")
    assert added.returncode == 0, added.stderr
    return service


def test_one_package_provides_opencv(run_python):
    """RapidOCR brings one, and a second would overwrite its files."""
    source = "import importlib.metadata as m; print(*m.packages_distributions()['cv2'])"
    assert run_python(source).split() == ["opencv-python-headless"]


def test_a_cover_is_found_in_every_format(service, tmp_path):
    paths = [tmp_path / f"photo.{suffix}" for suffix in ("jpg", "png", "webp", "avif", "heic", "gif", "bmp", "tif")]
    photo = display_photo([BOOK], (480, 400)).image
    for path in paths:
        photo.save(path)
    done = service.run("match", "--json", "--only", "covers", *paths)
    assert done.returncode == 0, done.stderr
    found = [[match["book"]["title"] for match in json.loads(line)["matches"]] for line in done.stdout.splitlines()]
    assert found == [[BOOK.title]] * len(paths)


def test_the_service_serves_its_page_and_reads_a_shelf(service, tmp_path):
    shelf_photo(CLASSICS[6:9], (600, 800)).image.save(tmp_path / "shelf.webp")
    with service:
        assert "/js/main.js" in service.get("/").text and service.get("/api/openapi.json").ok
        job = service.wait(service.upload((tmp_path / "shelf.webp").read_bytes(), place="Hall"))
        assert job["state"] == "done" and service.get("/api/review").json()["total"] == 3


def test_the_manuals_examples_run(run_python, tmp_path):
    manual.write_example_files(tmp_path)

    printed = "".join(run_python(example) for example in manual.examples())

    assert "Middlemarch is at Study / Shelf 2" in printed and manual.FACE_OUT.title in printed
    assert (tmp_path / "outlined.jpg").stat().st_size and "favourite" not in (tmp_path / "library.csv").read_text()


def test_it_ships_its_types(run_python):
    assert (
        run_python("import importlib.resources as r; print((r.files('coverfinder') / 'py.typed').is_file())")
        == "True\n"
    )
