import shutil
import zipfile

import pytest

from coverfinder.backup.archive import backup_chunks
from coverfinder.backup.nightly import back_up_nightly
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import store_picture
from coverfinder.photos.decoding import PictureFile
from tests.support.library import noise_jpeg
from tests.support.service import api_client
from tests.support.stored_files import store_cover, store_scan, stored_bytes

SPOILS = {
    "one bit": lambda content: content[:700] + bytes([content[700] ^ 1]) + content[701:],
    "cut short": lambda content: content[:-50],
    "emptied": lambda _: b"",
    "another picture": lambda _: noise_jpeg(99),
}


@pytest.fixture
def files(catalogue):
    return dict(
        zip(("cover", "photo", "small", "crop"), [store_cover(catalogue, 1), *store_scan(catalogue, 2)], strict=True)
    )


def back_up(folder, path):
    bad = []
    path.write_bytes(b"".join(backup_chunks(folder, on_bad_file=bad.append)))
    return [file.path for file in bad]


def spoil(path, how="one bit"):
    path.write_bytes(SPOILS[how](path.read_bytes()))


def rezipped(path, change):
    """`change` gives a member's new content from its name and content, or None to leave it out."""
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("kind", "how"), [*(("cover", how) for how in SPOILS), *((kind, "one bit") for kind in ("photo", "small", "crop"))]
)
def test_a_damaged_file_is_reported_is_mended_by_a_good_backup_and_never_replaces_a_good_one(
    folder, files, tmp_path, kind, how
):
    whole, good, bad = stored_bytes(folder), tmp_path / "good.zip", tmp_path / "bad.zip"
    assert back_up(folder, good) == []
    spoil(files[kind], how)
    assert back_up(folder, bad) == [files[kind]]
    assert restore_backup(folder, good).bad_files == []
    assert stored_bytes(folder) == whole
    assert restore_backup(folder, bad).passed_over == [files[kind].relative_to(folder.root).as_posix()]
    assert stored_bytes(folder) == whole
    other = DataFolder(tmp_path / "other")
    assert [file.path.name for file in restore_backup(other, bad).bad_files] == [files[kind].name]
    assert restore_backup(other, good).bad_files == []
    assert stored_bytes(other) == whole


def test_a_picture_that_changed_inside_the_backup_is_noticed(folder, files, tmp_path):
    back_up(folder, path := tmp_path / "backup.zip")
    rezipped(path, lambda name, content: SPOILS["one bit"](content) if name.startswith("pictures") else content)
    (bad,) = restore_backup(DataFolder(tmp_path / "other"), path).bad_files
    assert str(bad).endswith("a cover of “Dune” is damaged")


def test_a_picture_that_rotted_on_the_backups_disk_costs_only_itself(folder, files, tmp_path):
    back_up(folder, path := tmp_path / "backup.zip")
    cover = files["cover"].read_bytes()
    path.write_bytes(path.read_bytes().replace(cover, SPOILS["one bit"](cover)))
    restored = restore_backup(DataFolder(tmp_path / "other"), path)
    assert (restored.books, [file.missing for file in restored.bad_files]) == (1, [True])


def test_a_backup_without_checksums_never_replaces_a_good_file(folder, files, tmp_path):
    whole = stored_bytes(folder)
    spoil(files["cover"])
    back_up(folder, path := tmp_path / "backup.zip")
    store_picture(folder, PictureFile(noise_jpeg(1)))  # adding it again mends it
    restore_backup(folder, rezipped(path, lambda name, content: None if name == "SHA256SUMS" else content))
    assert stored_bytes(folder) == whole


def test_files_without_a_checksum_get_one_at_night(folder, files, tmp_path):
    shutil.rmtree(folder.checksums)
    spoil(files["photo"], "cut short")
    back_up_nightly(folder)
    spoil(files["cover"])
    assert set(back_up(folder, tmp_path / "backup.zip")) == {files["cover"], files["photo"]}


def test_the_command_writes_the_backup_and_names_what_is_wrong(run, files, tmp_path):
    spoil(files["cover"])
    files["crop"].unlink()
    said = run("backup", tmp_path / "backup.zip", status=1).stderr
    assert "a cover of “Dune” is damaged" in said
    assert "one book in a photo of a shelf is missing" in said
    assert zipfile.ZipFile(tmp_path / "backup.zip").testzip() is None


def test_the_pages_can_ask_what_a_backup_would_lack(folder, files):
    spoil(files["cover"])
    answer = api_client(folder.root).get("/api/backup/check").json
    assert answer == {"bad_files": 1, "first": ["a cover of “Dune” is damaged"]}


def test_a_backup_after_restoring_another_library_holds_only_that_one(folder, files, tmp_path):
    other = DataFolder(tmp_path / "other")
    with Catalogue(other) as catalogue:
        store_cover(catalogue, 5, "Emma")
        store_scan(catalogue, 6)
    back_up(other, tmp_path / "other.zip")
    restore_backup(folder, tmp_path / "other.zip")
    back_up(folder, tmp_path / "after.zip")
    members = set(zipfile.ZipFile(tmp_path / "after.zip").namelist())
    assert members == {"catalogue.sqlite", "SHA256SUMS", *stored_bytes(other)}
