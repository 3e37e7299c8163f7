import gzip

import pytest

from coverfinder.reference.location import reference_file
from coverfinder.reference.store import LatestReference
from tests.support.commands import json_lines, run
from tests.support.dumps import Dumped, author_line, dump_line, dump_path, work_line, write_dump, write_dumps

OLD = [Dumped("Harbour Lights", ("Ida Pell",))]
NEW = [Dumped(f"Winter Garden {n}", ("Ida Pell",), editions=(("Jardin", None, "1990"),)) for n in range(200)]


def build(folder, dumps):
    return run(folder.root, "reference", "build", dumps)


def titles(folder, text):
    return [work.title for work in LatestReference(folder).get().find([text])]


def unpacked(change):
    return lambda packed: gzip.compress(change(gzip.decompress(packed)))


@pytest.mark.parametrize(
    ("kind", "spoil", "cause"),
    [
        ("works", lambda packed: packed[: len(packed) // 2], "cut off"),
        ("editions", lambda packed: packed[:-4], "cut off"),
        ("works", unpacked(lambda text: text[:-30]), "cut off"),
        ("works", lambda packed: packed[:500] + bytes(20) + packed[520:], "damaged"),
        ("authors", lambda packed: b"<html>Busy</html>", "not packed with gzip"),
        ("reading-log", lambda packed: b"", "empty"),
        ("works", unpacked(lambda text: b""), "holds no works"),
        ("works", unpacked(lambda text: author_line(1, "Ida Pell").encode() * 9), "not those of"),
        ("works", unpacked(lambda text: bytes(9 << 20)), "over the limit"),
        ("authors", unpacked(lambda text: author_line(7, "Another").encode()), "lacks most of the authors"),
    ],
)
def test_a_spoilt_dump_is_named_and_the_old_reference_stays(folder, tmp_path, kind, spoil, cause):
    build(folder, write_dumps(tmp_path / "old", OLD))
    files = set(folder.reference.iterdir())
    path = dump_path(write_dumps(tmp_path / "new", NEW), kind)
    path.write_bytes(spoil(path.read_bytes()))
    result = build(folder, path.parent)
    assert result.exit_code == 1
    assert path.name in result.stderr and cause in result.stderr
    assert titles(folder, "harbour lights") == ["Harbour Lights"]
    assert set(folder.reference.iterdir()) == files


def test_a_folder_without_the_dumps_says_which_are_needed(folder, tmp_path):
    write_dump(tmp_path, "works", [work_line(1, "Alone", [])])
    assert "holds no ol_dump_authors_*.txt.gz" in build(folder, tmp_path).stderr
    assert "not a folder" in build(folder, tmp_path / "nowhere").stderr


def test_untidy_records_are_mended_or_counted(folder, tmp_path):
    write_dump(tmp_path, "authors", [author_line(1, "Ida\tPell"), dump_line("author", "/authors/OL2A")])
    credits = [{"author": "/authors/OL1A"}, {"key": "/authors/OL1A"}, "/authors/OL1A"]
    good = [dump_line("work", f"/works/OL{n}W", title='"Tide\n tables" /', authors=[c]) for n, c in enumerate(credits)]
    good += [work_line(7, "Tide", [2], subtitle=7), dump_line("work", "/works/OL8W", title="Tide", authors=[None, {}])]
    odd = ["no columns\n", dump_line("work", "/works/OL9W"), work_line(10, "x", []).replace("{", "[", 1)]
    write_dump(tmp_path, "works", ["\ufeff", *(line.replace("\n", "\r\n") for line in good), "\n", *odd])
    result = build(folder, tmp_path)
    assert "5 works" in result.stderr and "Skipped 4 " in result.stderr and "no reading-log" in result.stderr
    found = [(work.title, work.authors) for work in LatestReference(folder).get().find(["tide tables"])]
    assert found == [('"Tide tables"', ("Ida Pell",))] * 3 + [("Tide", ())] * 2


def test_the_newest_dump_is_taken_even_if_a_browser_has_unpacked_it(folder, tmp_path):
    write_dumps(tmp_path, OLD)
    (tmp_path / "ol_dump_works_2026-02-28 (1).txt").write_text(work_line(1, "Harbour Nights", [1]).rstrip())
    build(folder, tmp_path)
    assert titles(folder, "harbour") == ["Harbour Nights"]


def test_a_running_process_follows_a_new_a_damaged_and_a_removed_reference(folder, tmp_path):
    latest = LatestReference(folder)
    assert latest.get() is None
    build(folder, write_dumps(tmp_path / "old", OLD))
    old = latest.get()
    assert latest.get() is old
    build(folder, write_dumps(tmp_path / "new", NEW))
    assert latest.get().summary.works == json_lines(folder.root, "reference", "status")[0]["built"]["works"] == 200
    assert old.find(["harbour"])[0].title == "Harbour Lights"

    half = folder.reference / "half"
    half.write_bytes(reference_file(folder).read_bytes()[:2000])
    half.replace(reference_file(folder))
    assert latest.get() is None
    assert "damaged" in run(folder.root, "reference", "status").stderr
    assert "Removed" in run(folder.root, "reference", "remove").stderr
    assert "There is no reference" in run(folder.root, "reference", "status").stderr
