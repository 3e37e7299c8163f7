import shutil
from dataclasses import replace

import pytest

import coverfinder
from tests.support.service import api_client
from tests.support.shelves import BOOKS, Library, shot


@pytest.fixture
def library(tmp_path):
    """Empty."""
    library = Library(tmp_path / "data")
    yield library
    library.catalogue.close()


@pytest.fixture(scope="session")
def _scanned_folder(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("scanned"))
    library.add(BOOKS)
    library.scan("Study / Top", shot(BOOKS[:10]))
    library.catalogue.close()
    return library.catalogue.folder.root


@pytest.fixture
def scanned(_scanned_folder, tmp_path):
    """Knows all of BOOKS, and has scanned the first ten at "Study / Top"."""
    library = Library(shutil.copytree(_scanned_folder, tmp_path / "data"))
    yield library
    library.catalogue.close()


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """A client for a library. The app is made once, since describing its routes is slow."""
    client = api_client(tmp_path_factory.mktemp("app"))

    def client_of(library):
        extensions = client.application.extensions
        extensions["settings"] = replace(extensions["settings"], folder=library.catalogue.folder)
        return client

    return client_of


@pytest.fixture
def owner(tmp_path):
    """An empty library behind the public API, which also mends."""
    with coverfinder.Library(tmp_path / "data", threads=1) as opened:
        yield opened
