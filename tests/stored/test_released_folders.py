"""Each archive is a data folder as a release stored it, less the indexes, which are derived. Never change one."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import json_lines, run

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def root(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def answer(root, *args):
    (line,) = json_lines(root, *args)
    return line


def test_its_books_and_loans_are_whole(root):
    lent = answer(root, "where", "miserables")
    assert (lent["book"]["title"], lent["book"]["isbn"]) == ("Les Misérables", "9780140444308")
    assert (lent["lent_to"], lent["lent_since"]) == ("The book club", "2026-12-01")


def test_its_cover_is_found_where_its_scan_saw_it(root):
    seen = answer(root, "where", "melville")
    (found,) = answer(root, "match", "--only", "covers", seen["photo"])["matches"]
    assert (seen["place"], found["book"]["title"]) == ("Study / Shelf 1", "Moby Dick")
    assert found["corners"][0] == pytest.approx(seen["corners"][0], abs=3)


def test_scanning_its_shelf_again_adds_no_copy(root):
    photo = answer(root, "where", "melville")["photo"]
    assert run(root, "scan", "--place", "Study / Shelf 1", photo).exit_code == 0
    assert answer(root, "where", "melville")["place"] == "Study / Shelf 1"
