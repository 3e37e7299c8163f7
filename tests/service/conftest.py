import shutil
import subprocess

import pytest

from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.service import Service


@pytest.fixture(scope="session")
def photos():
    """Title to a photo of that one book. The first three are in `library`."""
    return {book.title: as_jpeg(display_photo([book], (640, 480)).image) for book in CLASSICS[:4]}


@pytest.fixture(scope="session")
def title(photos):
    return next(iter(photos))


@pytest.fixture(scope="session")
def photo(photos, title):
    return photos[title]


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Makes a copy of a data folder of three covers, at a given path."""
    covers, root = tmp_path_factory.mktemp("covers"), tmp_path_factory.mktemp("library") / "data"
    for book in CLASSICS[:3]:
        draw_cover(book).save(covers / f"{book.title}.jpg")
    added = Service(root).run("add", covers)
    assert added.returncode == 0, added.stderr
    return lambda path: shutil.copytree(root, path)


@pytest.fixture(scope="session")
def with_mounts(tmp_path_factory):
    """Makes a launcher that runs a command after a shell script, with mounts of its own."""

    def launcher(script, *arguments):
        return ["unshare", "-rm", "sh", "-ec", f'{script}; shift {len(arguments)}; exec "$@"', "sh", *arguments]

    trial = launcher('mount -t tmpfs tmpfs "$1"', tmp_path_factory.mktemp("mount"))
    if not shutil.which("unshare") or subprocess.run([*trial, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux's mount namespaces")
    return launcher
