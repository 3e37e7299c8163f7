import pytest

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from tests.support import commands


@pytest.fixture(autouse=True, scope="session")
def never_the_users_own_notes_of_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def never_the_users_own_library(monkeypatch, tmp_path):
    monkeypatch.setenv("COVERFINDER_DATA", str(tmp_path / "default-data"))
    for name in ("COVERFINDER_TOKEN", "COVERFINDER_REDIS_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


@pytest.fixture
def catalogue(folder):
    with Catalogue(folder) as opened:
        yield opened


@pytest.fixture
def run(folder):
    """A command on the test's folder, in this process."""

    def invoke(*arguments, status=0):
        result = commands.run(folder.root, *arguments)
        assert result.exit_code == status, result.output
        return result

    return invoke
