import os
import sqlite3
import zipfile
from contextlib import closing

import pytest

from coverfinder.backup.archive import backup_chunks
from coverfinder.backup.nightly import KEPT_NIGHTS, back_up_nightly
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.errors import CoverfinderError
from coverfinder.base.settings import DataFolder
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, delete_books, get_book
from coverfinder.catalogue.changes import changed_books, revision
from coverfinder.catalogue.copies import lend_copy
from coverfinder.catalogue.database import Catalogue, DamagedCatalogueError
from coverfinder.catalogue.pictures import add_picture, store_picture, thumbnail
from coverfinder.catalogue.search import Query, search
from coverfinder.photos.decoding import PictureFile
from tests.support.library import DUNE, assert_sound, contents, import_text, noise_jpeg, see, titles
from tests.support.stored_files import store_scan, stored_bytes


@pytest.fixture
def backup(catalogue, tmp_path):
    folder = catalogue.folder
    import_text(catalogue, f"title,author,isbn,place\nDune,Frank Herbert,{DUNE},Study\nEmma,Jane Austen,,\n")
    add_picture(catalogue, 1, store_picture(folder, PictureFile(noise_jpeg(1))), "cover", "user")
    see(catalogue, 1, 1)
    lend_copy(catalogue, 2, "Ann")
    catalogue.execute("INSERT INTO sources (location) VALUES ('covers')")
    store_scan(catalogue, 2)
    folder.logins.mkdir()
    (folder.logins / "secret.jpg").write_bytes(noise_jpeg(2))
    (tmp_path / "backup.zip").write_bytes(b"".join(backup_chunks(folder)))
    return tmp_path / "backup.zip"


def altered(backup, sql="", extra=None):
    """The backup, after someone has run SQL on its catalogue or added a member."""
    path, database = backup.with_name("altered.zip"), backup.with_name("altered.sqlite")
    with zipfile.ZipFile(backup) as original, zipfile.ZipFile(path, "w") as archive:
        database.write_bytes(original.read("catalogue.sqlite"))
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript(sql)
        archive.write(database, "catalogue.sqlite")
        if extra:
            archive.writestr(extra, "planted")
    return path


def test_a_backup_moves_everything_but_secrets_to_another_folder(catalogue, backup, tmp_path):
    other = DataFolder(tmp_path / "other")
    assert restore_backup(other, backup).previous is None
    with Catalogue(other) as restored:
        assert contents(restored) == contents(catalogue)
        assert search(restored, Query("austin", "never_seen")).ids == [2]
        assert restored.column("SELECT enabled FROM sources") == [0]
        assert_sound(restored)
    assert len(stored_bytes(other)) == 4
    assert stored_bytes(other) == stored_bytes(catalogue.folder)
    assert not other.logins.exists()


def test_a_backup_shows_one_moment_and_holds_up_no_writer(catalogue, backup):
    chunks = backup_chunks(catalogue.folder)
    first = next(chunks)
    delete_books(catalogue, [1])
    backup.write_bytes(first + b"".join(chunks))
    assert restore_backup(catalogue.folder, backup).books == 2


def test_an_open_connection_sees_the_restore_which_can_be_undone(catalogue, backup):
    later_id = add_book(catalogue, Details("Later"))
    indexed = revision(catalogue)
    restored = restore_backup(catalogue.folder, backup)
    assert (titles(catalogue), changed_books(catalogue, indexed)) == (["Dune", "Emma"], None)
    assert add_book(catalogue, Details("After")) > later_id
    assert catalogue.value("PRAGMA journal_mode") == "wal"
    restore_backup(catalogue.folder, restored.previous)
    assert titles(catalogue) == ["Dune", "Emma", "Later"]


@pytest.mark.parametrize(
    "change",
    [
        {"extra": "../outside.jpg"},
        {"extra": f"photos/../../{'a' * 32}.jpg"},
        {"extra": "index/tree.pickle"},
        {"extra": "token"},
        {"sql": "PRAGMA ignore_check_constraints = ON; UPDATE pictures SET digest = '../../outside'"},
        {"sql": "UPDATE copies SET edition_id = 99"},
        {"sql": "UPDATE editions SET authors = '[1]'"},
        {"sql": "DROP TABLE editions; CREATE VIEW editions AS SELECT 1 AS id"},
        {"sql": "PRAGMA user_version = 99"},
    ],
    ids=str,
)
def test_an_altered_backup_is_refused_and_changes_nothing(catalogue, backup, tmp_path, change):
    path = altered(backup, **change)
    before = revision(catalogue), set(tmp_path.rglob("*"))
    with pytest.raises(CoverfinderError, match=r"altered\.zip"):
        restore_backup(catalogue.folder, path)
    assert (revision(catalogue), set(tmp_path.rglob("*")) - {catalogue.folder.backups / ".lock"}) == before


def test_a_backups_own_triggers_are_left_behind(catalogue, backup):
    planted = "CREATE TRIGGER planted AFTER INSERT ON editions BEGIN DELETE FROM copies; END"
    restore_backup(catalogue.folder, altered(backup, planted))
    add_book(catalogue, Details("After"))
    assert catalogue.value("SELECT count(*) FROM copies") == 2


@pytest.mark.parametrize(
    "spoil", [lambda zipped: zipped[:-200], lambda zipped: zipped[:900] + b"?" * 9 + zipped[909:], lambda _: b""]
)
def test_a_damaged_backup_is_refused(catalogue, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(CoverfinderError, match=r"damaged|not a coverfinder backup"):
        restore_backup(catalogue.folder, backup)
    assert titles(catalogue) == ["Dune", "Emma"]


@pytest.mark.parametrize("intact_bytes", [0, 4096])
def test_a_damaged_catalogue_says_how_to_get_the_nightly_copy_back(catalogue, backup, intact_bytes):
    folder, expected = catalogue.folder, contents(catalogue)
    nightly = back_up_nightly(folder)
    catalogue.close()
    content = folder.catalogue.read_bytes()
    folder.catalogue.write_bytes(content[:intact_bytes] + b"?" * (len(content) - intact_bytes))
    with pytest.raises(DamagedCatalogueError, match="coverfinder restore"):
        back_up_nightly(folder)
    assert restore_backup(folder, nightly).previous.exists()
    with Catalogue(folder) as restored:
        assert contents(restored) == expected


def test_a_deleted_books_cover_stays_as_long_as_a_nightly_copy_needs_it(catalogue, backup):
    folder, digest = catalogue.folder, get_book(catalogue, 1).cover
    files = [folder.picture(digest), thumbnail(folder, digest)]
    oldest = back_up_nightly(folder).rename(folder.backups / "nightly-2001-01-01.sqlite")
    delete_books(catalogue, [1])
    for path in files:
        os.utime(path, (0, 0))
    tonight = back_up_nightly(folder)
    assert all(path.exists() for path in files)
    for day in range(2, KEPT_NIGHTS + 1):
        (folder.backups / f"nightly-2001-01-{day:02d}.sqlite").write_bytes(tonight.read_bytes())
    just_stored = folder.picture(store_picture(folder, PictureFile(noise_jpeg(3))))
    back_up_nightly(folder)
    assert [path.exists() for path in (*files, oldest, just_stored)] == [False, False, False, True]
