import shutil
from dataclasses import replace

import pytest

from tests.support.history import scan_as_a_job
from tests.support.service import TOKEN, api_client
from tests.support.shelves import BOOKS, Library, shot


@pytest.fixture(scope="package")
def _hall_folder(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("hall"))
    scan_as_a_job(library, "Hall", shot(BOOKS[:4], size=(560, 520)))
    library.catalogue.close()
    return library.catalogue.folder.root


@pytest.fixture
def hall(_hall_folder, tmp_path):
    """No books, and scan 1 of the hall, whose spots 1 to 4 are the first of BOOKS and in doubt."""
    library = Library(shutil.copytree(_hall_folder, tmp_path / "data"))
    yield library
    library.catalogue.close()


@pytest.fixture(scope="package")
def _app(tmp_path_factory):
    return api_client(tmp_path_factory.mktemp("app")).application


@pytest.fixture
def pair(_app, hall):
    """Gives a newly paired browser."""
    _app.extensions["settings"] = replace(_app.extensions["settings"], folder=hall.catalogue.folder)

    def paired(user_agent):
        client = _app.test_client()
        client.environ_base["HTTP_USER_AGENT"] = user_agent
        assert client.post("/api/pair", json={"token": TOKEN}).status_code == 200
        return client

    return paired


@pytest.fixture
def phone(pair):
    return pair("Mozilla/5.0 (iPhone)")


@pytest.fixture
def other_phone(pair):
    return pair("Mozilla/5.0 (Linux; Android 14)")
