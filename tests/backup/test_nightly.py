import pytest
from filelock import FileLock

from coverfinder.backup.nightly import back_up_nightly
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.settings import DataFolder
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, delete_books
from coverfinder.catalogue.changes import changed_books, revision
from coverfinder.catalogue.words import respellings
from coverfinder.index.generation import Store
from coverfinder.indexing.updating import update_index
from coverfinder.scans.photo_files import PhotoFiles
from tests.support.service import api_client
from tests.support.stored_files import age, store_cover, store_scan, stored_bytes


@pytest.mark.parametrize("kind", ["nightly", "before-upgrade", "before-restore"])
def test_a_scans_files_stay_exactly_as_long_as_a_kept_copy_names_them(catalogue, folder, kind):
    files = store_scan(catalogue, 1)
    thumbnail = PhotoFiles(folder, files[0].stem).thumbnail
    thumbnail.parent.mkdir(parents=True)
    thumbnail.touch()
    age(*files, thumbnail)
    copy = back_up_nightly(folder).rename(folder.backups / f"{kind}-2001-01-01.sqlite")
    catalogue.execute("DELETE FROM scans")
    back_up_nightly(folder)
    assert all(path.exists() for path in files)
    copy.unlink()
    back_up_nightly(folder)
    assert not any(path.exists() for path in (*files, thumbnail, *folder.checksums.rglob("*.sha256")))


def test_a_file_that_any_table_names_stays(catalogue, folder):
    named, unnamed = store_cover(catalogue, 1), store_cover(catalogue, 2, "Emma")
    catalogue.execute("DELETE FROM editions")
    catalogue.execute("CREATE TABLE added_later (entry)")
    catalogue.execute("INSERT INTO added_later VALUES (json_object('was', ?))", (named.stem,))
    age(named, unnamed)
    back_up_nightly(folder)
    assert (named.exists(), unnamed.exists()) == (True, False)


def test_what_undo_needs_outlasts_the_night_and_travels_in_a_backup(catalogue, folder, tmp_path):
    age(store_cover(catalogue, 1), *store_scan(catalogue, 2))
    files, client = stored_bytes(folder), api_client(folder.root)
    assert client.post("/api/books/delete", json={"ids": [1]}).status_code < 300
    assert client.delete("/api/scans/1").status_code < 300
    back_up_nightly(folder)
    (tmp_path / "backup.zip").write_bytes(client.get("/api/backup").data)
    other = DataFolder(tmp_path / "other")
    restore_backup(other, tmp_path / "backup.zip")
    assert stored_bytes(other) == stored_bytes(folder) == files
    client = api_client(other.root)
    assert [client.post("/api/history/undo", json={}).status_code for _ in range(2)] == [200, 200]
    assert client.get("/api/books/1").json["cover"]
    assert client.get("/api/crops/1").status_code == 200


def test_files_outlast_a_catalogue_that_was_set_aside_as_damaged(catalogue, folder):
    last_night = back_up_nightly(folder)
    age(cover := store_cover(catalogue, 1))
    catalogue.close()
    folder.catalogue.write_bytes(b"?" * 100 + folder.catalogue.read_bytes()[100:])
    set_aside = restore_backup(folder, last_night).previous
    back_up_nightly(folder)
    assert cover.exists()
    age(set_aside)
    back_up_nightly(folder)
    assert not cover.exists()


def indexed_revision(folder):
    store = Store(folder.index)
    return store.generation(store.manifest()).revision


def test_the_change_log_is_cut_back_to_where_the_index_is(catalogue, folder):
    for title in ("Dune", "Emma"):
        add_book(catalogue, Details(title))
    first = revision(catalogue)
    add_book(catalogue, Details("Ulysses"))
    update_index(folder)
    pending = add_book(catalogue, Details("Walden"))
    with FileLock(folder.index / "slow.lock"):  # retraining that began at `first`
        back_up_nightly(folder)
    assert changed_books(catalogue, first) == [pending - 1, pending]
    back_up_nightly(folder)
    assert changed_books(catalogue, first) is None
    assert changed_books(catalogue, indexed_revision(folder)) == [pending]
    update_index(folder)
    back_up_nightly(folder)
    assert (catalogue.value("SELECT count(*) FROM changes"), revision(catalogue)) == (1, indexed_revision(folder))


def test_words_and_hashes_go_with_the_last_book_that_had_them(catalogue, folder):
    covers = [store_cover(catalogue, 1, "Middlemarch Ulysses"), store_cover(catalogue, 2, "Ulysses Misérables C++")]
    catalogue.executemany("INSERT INTO cover_hashes VALUES (?, zeroblob(32))", [(path.stem,) for path in covers])
    words = set(catalogue.column("SELECT word FROM search_words"))
    delete_books(catalogue, [1])
    assert respellings(catalogue, "midlemarch") == ["middlemarch"]
    back_up_nightly(folder)
    assert set(catalogue.column("SELECT word FROM search_words")) == words - {"middlemarch"}
    assert catalogue.column("SELECT digest FROM cover_hashes") == [covers[1].stem]
