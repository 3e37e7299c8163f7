"""A library that 0.1.0 stored (see `store_library.py`) is compared with what 0.1.0 itself said of it.

Later versions may say more: only the fields, columns and rows that were there are compared.
"""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from coverfinder.backup.nightly import back_up_nightly
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.index.generation import Store
from coverfinder.index.reader import Index
from tests.support.commands import json_lines, run
from tests.support.library import assert_sound
from tests.support.service import api_client
from tests.support.stored_files import age, stored_bytes

NIGHTLY = "data/backups/nightly-2027-01-01.sqlite"

# Tables and columns that are worked out from the others, or that a migration step has replaced on purpose.
NOT_KEPT = {
    *("changes", "schema_files", "review_actions", "review_steps"),
    *("works.key", "editions.title_order", "editions.author_order", "former_names.title_order"),
    *("editions.own_fields", "spots.made_book"),
}
# Fields that depend on the clock, on who asks, or on how sure the present version is of an old reading.
NOT_COMPARED = {"sends", "next_at", "finished", "can_undo", "acceptable", "suggestion", "unchecked"}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Never opened in place."""
    unpacked = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(Path(__file__).parent / "rich" / "0.1.0.tar.xz", unpacked)
    with zipfile.ZipFile(unpacked / "backup.zip") as archive:
        archive.extractall(unpacked / "backup")
    return unpacked


@pytest.fixture
def copied(released, folder):
    shutil.copytree(released / "data", folder.root)
    return folder


def differences(then, now, at=""):
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then.keys() - NOT_COMPARED:
            yield from differences(then[name], now.get(name, "(absent)"), f"{at} {name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        if at.endswith(" books"):  # the order of titles is the present version's affair
            then, now = (sorted(books, key=lambda book: book["id"]) for books in (then, now))
        for position, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{at}[{position}]")
    elif then != now:
        yield f"{at}: {then!r} became {now!r}"


def rows_of(export):
    return list(csv.DictReader(io.StringIO(export.removeprefix("\ufeff").replace("\r\n", "\n"))))


def assert_as_reported(folder, released, moment, *, restored):
    then = json.loads((released / "reports.json").read_text())[moment]
    if restored:
        for source in then["routes"]["/api/sources"]["sources"]:
            del source["state"], source["has_login"]
            source["enabled"] = False
    client = api_client(folder.root)
    now = {
        "routes": {route: client.get(route).json for route in then["routes"]},
        "books": json_lines(folder.root, "books"),
        "export": rows_of(run(folder.root, "export").stdout),
    }
    assert list(differences(then | {"export": rows_of(then["export"])}, now)) == []


def assert_rows_kept(folder, original, *, restored):
    not_kept = NOT_KEPT | ({"sources.enabled"} if restored else set())
    with closing(sqlite3.connect(f"{original.as_uri()}?immutable=1", uri=True)) as then, Catalogue(folder) as now:
        for (table,) in then.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if table not in not_kept and not table.startswith(("search_", "sqlite_")):
                columns = [row[1] for row in then.execute(f"PRAGMA table_info({table})")]
                kept = ", ".join(column for column in columns if f"{table}.{column}" not in not_kept)
                select = f"SELECT {kept} FROM {table}"
                assert Counter(map(tuple, now.execute(select))) == Counter(then.execute(select)), table
        for table, last_id in then.execute("SELECT name, seq FROM sqlite_sequence"):
            assert table in not_kept or now.last_id(table) >= last_id
        assert_sound(now)


def test_the_folder_opens_whole_and_keeps_a_copy_of_its_catalogue_as_it_was(copied, released):
    assert_as_reported(copied, released, "data", restored=False)
    assert_rows_kept(copied, released / "data/catalogue.sqlite", restored=False)
    (before,) = copied.backups.glob("before-upgrade-*.sqlite")
    dumps = []
    for path in (before, released / "data/catalogue.sqlite"):
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
            dumps.append(sorted(connection.iterdump()))
    assert dumps[0] == dumps[1]


def test_its_backup_is_restored_whole_in_a_new_folder(released, folder):
    assert restore_backup(folder, released / "backup.zip").bad_files == []
    assert_as_reported(folder, released, "backup", restored=True)
    assert_rows_kept(folder, released / "backup/catalogue.sqlite", restored=True)
    assert stored_bytes(folder) == stored_bytes(DataFolder(released / "backup"))


def test_its_nightly_copy_is_restored_whole_over_an_emptied_catalogue(copied, released):
    copied.catalogue.write_bytes(b"")
    assert restore_backup(copied, copied.root.parent / NIGHTLY).bad_files == []
    assert_as_reported(copied, released, "nightly", restored=True)
    assert_rows_kept(copied, released / NIGHTLY, restored=True)


def test_it_comes_whole_through_a_night_and_a_backup_of_today(copied, released, run, tmp_path):
    files = stored_bytes(copied)
    age(*(copied.root / name for name in files))
    back_up_nightly(copied)
    run("backup", tmp_path / "today.zip")
    other = DataFolder(tmp_path / "other")
    restore_backup(other, tmp_path / "today.zip")
    assert_as_reported(other, released, "data", restored=True)
    assert stored_bytes(other) == stored_bytes(copied) == files


def test_a_cover_that_is_damaged_after_the_upgrade_is_noticed(copied, run, tmp_path):
    run("books")
    cover = next(copied.pictures.glob("*/*.jpg"))
    content = cover.read_bytes()
    cover.write_bytes(content[:2000] + bytes(10) + content[2010:])
    assert cover.name in run("backup", tmp_path / "today.zip", status=1).stderr


def test_its_open_questions_can_be_answered_after_their_scan_was_discarded_and_restored(copied):
    client = api_client(copied.root)
    doubts, changes = client.get("/api/review").json["doubts"], client.get("/api/changes").json["changes"]
    last_night = back_up_nightly(copied).rename(copied.backups / "nightly-2027-01-02.sqlite")
    for scan in client.get("/api/scans").json["scans"]:
        assert client.delete(f"/api/scans/{scan['id']}").status_code < 300
    age(*(copied.root / name for name in stored_bytes(copied)))
    back_up_nightly(copied)
    assert restore_backup(copied, last_night).bad_files == []
    for change in changes:
        assert client.post(f"/api/changes/{change['id']}/confirm").status_code < 300
    for doubt in doubts:
        reply = client.put(f"/api/spots/{doubt['id']}", json={"title": doubt["reading"]["title"]})
        assert reply.status_code == 200, reply.json
    assert (client.get("/api/review").json["total"], client.get("/api/changes").json["changes"]) == (0, [])


def test_its_learned_spines_are_indexed_and_their_books_found_again(copied, released):
    (result,) = json_lines(copied.root, "match", "--only", "spines", released / "rescan.jpg")
    assert {"The Call of the Wild", "The Time Machine"} <= {match["book"]["title"] for match in result["matches"]}
    store = Store(copied.index)
    assert Index(store, store.generation(store.manifest())).table.pictures_of_kind(("spine",)).sum() == 5
