import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from coverfinder.backup.nightly import back_up_nightly
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.errors import InvalidInputError, StorageError
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue import migrations
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.migrations.runner import applied_steps, steps
from tests.support.library import import_text, titles

PARENT_AND_CHILD = """
CREATE TABLE parents (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT CHECK (name <> ''));
CREATE TABLE children (parent_id INTEGER REFERENCES parents (id) ON DELETE CASCADE);
INSERT INTO parents VALUES (1, 'kept'), (2, 'deleted');
INSERT INTO children VALUES (1);
DELETE FROM parents WHERE id = 2;
"""
REBUILD = """
CREATE TABLE rebuilt (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
INSERT INTO rebuilt SELECT * FROM parents;
DROP TABLE parents;
ALTER TABLE rebuilt RENAME TO parents
"""
SHOUT = "UPDATE editions SET title = title || '!';\n"


@pytest.fixture
def add_step(monkeypatch, tmp_path):
    monkeypatch.setattr(migrations, "__path__", [*migrations.__path__, str(tmp_path)])

    def add(name, text):
        (tmp_path / name).write_text(text)
        monkeypatch.setitem(steps(), int(name[:3]), tmp_path / name)

    return add


@pytest.fixture(autouse=True)
def one_book(catalogue):
    import_text(catalogue, "title\nDune\n")


def snapshots(folder):
    return list(folder.backups.glob("before-upgrade-*"))


def test_no_two_steps_share_a_number():
    files = [path for path in steps()[1].parent.iterdir() if path.name[0].isdigit()]
    assert sorted(files) == list(steps().values())


def test_rebuilding_a_table_cascades_to_nothing_and_gives_no_id_out_again(folder, add_step):
    add_step("901_tables.sql", PARENT_AND_CHILD)
    Catalogue(folder).close()
    add_step("902_rebuild.sql", REBUILD)
    with Catalogue(folder) as upgraded:
        assert (upgraded.column("SELECT * FROM children"), upgraded.last_id("parents")) == ([1], 2)
        upgraded.execute("DELETE FROM parents")
        assert upgraded.column("SELECT * FROM children") == []


def test_a_step_that_is_lacking_is_applied_whatever_its_number(folder, add_step):
    add_step("905_later.sql", SHOUT)
    Catalogue(folder).close()
    add_step(
        "903_earlier.py", "def migrate(catalogue):\n    catalogue.execute('UPDATE editions SET title = upper(title)')"
    )
    with Catalogue(folder) as upgraded:
        assert titles(upgraded) == ["DUNE!"]


@pytest.mark.parametrize(
    "fault",
    [
        "DELETE FROM parents;",
        "PRAGMA ignore_check_constraints = ON;\nUPDATE parents SET name = '';\nPRAGMA ignore_check_constraints = OFF;",
        "INSERT INTO parents VALUES (1, 'again');",
    ],
)
def test_a_step_that_fails_or_leaves_it_unsound_takes_all_back(catalogue, folder, add_step, fault):
    before = applied_steps(catalogue)
    add_step("901_sound.sql", SHOUT + PARENT_AND_CHILD)
    add_step("902_faulty.sql", fault)
    with pytest.raises(StorageError, match="could not be upgraded"):
        Catalogue(folder)
    assert (titles(catalogue), applied_steps(catalogue), snapshots(folder)) == (["Dune"], before, [])


def test_a_kill_during_a_step_leaves_it_as_it_was(catalogue, folder, tmp_path):
    (tmp_path / "901_shout.sql").write_text(SHOUT)
    program = """
import os, sys
from pathlib import Path
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.migrations.runner import steps
steps()[901] = Path(sys.argv[1])
Catalogue.reserve_ids = lambda *_: os._exit(9)
Catalogue(DataFolder(Path(sys.argv[2])))
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "901_shout.sql", folder.root]).returncode == 9
    with Catalogue(folder) as reopened:
        assert (titles(reopened), len(snapshots(folder))) == (["Dune"], 1)


def test_programs_that_start_together_apply_each_step_once(folder, add_step):
    add_step("901_shout.sql", SHOUT)
    together = threading.Barrier(6)

    def start(_):
        together.wait()
        with Catalogue(DataFolder(folder.root)) as opened:
            return titles(opened)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(start, range(6))) == [["Dune!"]] * 6
    assert len(snapshots(folder)) == 1


def test_an_up_to_date_catalogue_opens_while_another_writes(catalogue, folder):
    with catalogue.transaction(), Catalogue(folder, wait_s=0) as other:
        assert (titles(other), snapshots(folder)) == (["Dune"], [])


def test_a_restore_applies_only_the_steps_that_the_copy_lacks(folder, add_step):
    add_step("901_tables.sql", SHOUT + PARENT_AND_CHILD)
    copy = back_up_nightly(folder)
    add_step("902_rebuild.sql", SHOUT + REBUILD)
    restore_backup(folder, copy)
    with Catalogue(folder) as restored:
        assert (titles(restored), restored.column("SELECT * FROM children")) == (["Dune!!"], [1])


def test_a_catalogue_or_copy_with_an_unknown_step_is_refused(catalogue, folder, tmp_path):
    catalogue.execute("INSERT INTO migrations VALUES (999, '999_from_the_future')")
    catalogue.write_snapshot(tmp_path / "newer.sqlite")
    with pytest.raises(StorageError, match="newer coverfinder"):
        Catalogue(folder)
    with pytest.raises(InvalidInputError, match="newer coverfinder"):
        restore_backup(DataFolder(tmp_path / "other"), tmp_path / "newer.sqlite")
