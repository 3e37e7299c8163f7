import pytest

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from tests.support.crawling import Library
from tests.support.open_library import OpenLibraryStandIn
from tests.support.sites import Site


@pytest.fixture
def open_library():
    with OpenLibraryStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def library(tmp_path, open_library):
    settings = open_library.used_in(Settings(DataFolder(tmp_path / "data")))
    with Catalogue(settings.folder) as catalogue:
        yield Library(settings, catalogue)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def neighbour():
    """A second origin on a private address, which no source may lead the crawler to."""
    with Site() as server:
        yield server
