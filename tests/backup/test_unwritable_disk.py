"""Getting the library out when its disk takes no more writes."""

import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from coverfinder.backup.restoring import restore_backup
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from tests.support import commands
from tests.support.library import import_text
from tests.support.service import COMMAND, api_client
from tests.support.stored_files import store_cover

NOBODY = 65534


@pytest.fixture
def disks():
    """Outside pytest's own folder, which no other user may enter."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        yield Path(scratch)


@pytest.fixture(params=["closed", "killed", "killed, with no log index", "not yet upgraded"])
def root(request, disks, catalogue):
    """After a kill the latest changes, here all of them, are only in the log."""
    root = disks / "data"
    if request.param == "not yet upgraded":
        shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "0.1.0.tar.xz", root)
        return root
    import_text(catalogue, "title,author,place\nMoby Dick,Herman Melville,Study / Shelf 1\nEmma,Jane Austen,\n")
    store_cover(catalogue, 1)
    if request.param == "closed":
        catalogue.close()
    shutil.copytree(catalogue.folder.root, root)
    if "no log index" in request.param:
        (root / "catalogue.sqlite-shm").unlink()
    return root


@contextmanager
def read_only(root):
    for path in (root, *root.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # modes do not bind root
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_read_only_library_is_searched_exported_and_backed_up(root, disks, folder):
    for warming in (["where", "x"], ["export"], ["backup", disks / "warm.zip"]):  # another user may not read our code
        commands.run(folder.root, *warming)
    client = api_client(root)
    with read_only(root):
        found = commands.run(root, "where", "melville")
        exported = commands.run(root, "export")
        backed_up = commands.run(root, "backup", disks / "backup.zip")
        (disks / "download.zip").write_bytes(client.get("/api/backup").data)
        refused = client.post("/api/places", json={"name": "Attic"})
    assert "Study / Shelf 1" in found.stdout, found.output
    assert "Moby Dick" in exported.stdout
    assert backed_up.exit_code == 0, backed_up.output
    assert (refused.status_code, refused.json["error"]["code"]) == (503, "storage")
    for name in ("backup.zip", "download.zip"):
        restored = restore_backup(DataFolder(disks / f"from-{name}"), disks / name)
        assert (restored.books >= 2, restored.bad_files) == (True, [])


def test_a_library_on_a_full_disk_is_exported_and_comes_to_no_harm(root):
    def allow_no_growth():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    env = os.environ | {"COVERFINDER_DATA": str(root), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*COMMAND, "export"], env=env, capture_output=True, text=True, preexec_fn=allow_no_growth)
    assert "Moby Dick" in done.stdout, done.stderr
    with Catalogue(DataFolder(root)) as catalogue:
        catalogue.check_sound()
        assert "Moby Dick" in catalogue.column("SELECT title FROM editions")


def test_a_write_that_has_to_wait_too_long_is_told_to_try_again(catalogue, monkeypatch):
    monkeypatch.setattr("coverfinder_web.context.WAIT_FOR_WRITER_S", 0.05)
    client = api_client(catalogue.folder.root)
    with catalogue.transaction():
        reply = client.post("/api/books", json={"title": "Dune"})
        assert client.get("/api/books").status_code == 200
    assert (reply.status_code, reply.json["error"]["code"], reply.headers["Retry-After"]) == (503, "busy", "2")
    assert client.post("/api/books", json={"title": "Dune"}).status_code == 201
