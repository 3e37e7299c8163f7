"""Which pictures and photos a copy of the catalogue names."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from coverfinder.base.settings import DataFolder
from coverfinder.scans.photo_files import PhotoFiles, crop_file

_DIGEST = re.compile(r"[0-9a-f]{32,}")
_NEEDS_NO_FILE = ("cover_hashes", "search_", "source_items", "sqlite_")  # they outlast the pictures that they name


def named_digests(connection: sqlite3.Connection) -> set[str]:
    """Every digest in any text of any table, so that history entries, and tables yet to be added, keep their files."""
    columns = connection.execute(
        """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND t.rootpage > 0 AND c.type NOT IN ('INTEGER', 'REAL')"""
    ).fetchall()
    named: set[str] = set()
    for table, column in columns:
        if not table.startswith(_NEEDS_NO_FILE):
            value = _quoted(column)
            long_texts = (
                f"SELECT {value} FROM {_quoted(table)} WHERE typeof({value}) = 'text' AND length({value}) >= 32"
            )
            for (text,) in connection.execute(long_texts):
                named.update(_DIGEST.findall(text))
    return named


def files_in_view(connection: sqlite3.Connection, folder: DataFolder) -> Iterator[tuple[Path, str]]:
    """The files that the library shows now, each with what a person would call it."""
    for digest, kind, title in connection.execute(
        "SELECT digest, kind, title FROM pictures JOIN editions ON editions.id = edition_id"
    ):
        yield folder.picture(digest), f"a {kind} of “{title}”"
    photos = "scan_photos JOIN scans ON scans.id = scan_id LEFT JOIN places ON places.id = scans.place_id"
    where = "coalesce(places.name, 'a shelf')"
    for digest, place in connection.execute(f"SELECT digest, {where} FROM {photos}"):
        files = PhotoFiles(folder, digest)
        yield from ((path, f"a photo of {place}") for path in (files.full, files.small))
    for crop, place in connection.execute(
        f"SELECT crop, {where} FROM {photos} JOIN sightings ON sightings.photo_id = scan_photos.id"
    ):
        yield crop_file(folder, crop), f"one book in a photo of {place}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
