import pytest

from coverfinder.base.settings import DataFolder
from coverfinder.indexing.updating import update_index
from coverfinder.sample.books import CLASSICS
from tests.support.covers import add_pictures, covers_of


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The first twenty classics. Tests only read it."""
    folder = DataFolder(tmp_path_factory.mktemp("library"))
    add_pictures(folder, covers_of(CLASSICS[:20]))
    update_index(folder)
    return folder
