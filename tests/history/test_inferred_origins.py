"""The origins that the upgrade gives to the fields of a library from 0.1.0."""

import shutil
from pathlib import Path

import pytest

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.scans.discarding import discard_scan
from tests.support.library import every_book


@pytest.fixture
def upgraded(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/rich/0.1.0.tar.xz", tmp_path)
    with Catalogue(DataFolder(tmp_path / "data")) as catalogue:
        yield catalogue


def test_readings_that_were_accepted_are_told_from_what_was_imported_or_typed(upgraded):
    origins = {book.title: book.origins for book in every_book(upgraded)}
    assert origins["The Call of the Wild"] == {"title": "read", "authors": "read"}
    assert origins["The Time Machine"] == {"title": "read", "authors": "read", "tags": "typed", "notes": "typed"}
    assert set(origins["Moby Dick"].values()) == {"imported"}
    assert (origins["Manifesto"]["title"], origins["Manifesto"]["authors"]) == ("typed", "imported")
    assert origins["IMG 0042"] == {}


def test_discarding_old_scans_removes_only_what_was_merely_read(upgraded):
    before = {book.title for book in every_book(upgraded)}
    for scan_id in upgraded.column("SELECT id FROM scans ORDER BY id DESC"):
        discard_scan(upgraded, scan_id)
    assert before - {book.title for book in every_book(upgraded)} == {"The Call of the Wild"}
