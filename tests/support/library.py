"""Small libraries for the catalogue's tests."""

import io
import random
from dataclasses import replace

from PIL import Image

from coverfinder.catalogue.books import as_details
from coverfinder.catalogue.copies import copies_of
from coverfinder.catalogue.listing import detailed_books
from coverfinder.lists.importing import import_list
from coverfinder.lists.reading import read_list

DUNE, DUNE_10 = "9780441172719", "0441172717"


def isbn13(number, prefix="978"):
    """Worked out by trying each check digit, so not by the code under test."""
    body = f"{prefix}{number:09d}"
    return next(
        f"{body}{check}"
        for check in range(10)
        if sum(int(digit) * (1, 3)[at % 2] for at, digit in enumerate(f"{body}{check}")) % 10 == 0
    )


def noise_jpeg(seed, size=(60, 90), **options):
    out = io.BytesIO()
    Image.frombytes("L", size, random.Random(seed).randbytes(size[0] * size[1])).save(out, "JPEG", **options)
    return out.getvalue()


def numbered_list(count, start=0):
    rows = (f"Chronicle {n},Writer {n % 97},{isbn13(1_000_003 + 7 * n)}\n" for n in range(start, start + count))
    return "title,author,isbn\n" + "".join(rows)


def import_text(catalogue, text, shelves=None, **options):
    return import_list(catalogue, read_list(text.encode(), "list.csv"), shelves, **options)


def contents(catalogue):
    """Each book's details and copies, the oldest first and without ids."""
    rows = catalogue.execute("SELECT * FROM editions ORDER BY id").fetchall()
    copies = copies_of(catalogue, [row["id"] for row in rows])
    return [
        (as_details(row), [replace(copy, id=0, book_id=0, place_id=0) for copy in copies[row["id"]]]) for row in rows
    ]


def titles(catalogue):
    return catalogue.column("SELECT title FROM editions ORDER BY id")


def see(catalogue, copy_id, place_id):
    """As a scan that has recognised the copy."""
    catalogue.execute("INSERT INTO spots (place_id, state, copy_id) VALUES (?, 'named', ?)", (place_id, copy_id))


def assert_sound(catalogue):
    assert catalogue.value("PRAGMA integrity_check") == "ok"
    assert catalogue.value("PRAGMA foreign_key_check") is None
    assert catalogue.column("SELECT id FROM editions JOIN flags_due USING (id) WHERE flags <> due") == []
    assert catalogue.column("SELECT rowid FROM search_text") == catalogue.column("SELECT id FROM editions ORDER BY id")
    assert catalogue.column("SELECT id FROM works WHERE id NOT IN (SELECT work_id FROM editions)") == []
    assert all(catalogue.folder.picture(digest).exists() for digest in catalogue.column("SELECT digest FROM pictures"))


def every_book(catalogue):
    return detailed_books(catalogue, catalogue.column("SELECT id FROM editions ORDER BY id"))
