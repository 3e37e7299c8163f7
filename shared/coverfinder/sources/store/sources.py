"""The list of cover sources, and the time of the nightly crawl."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime

from coverfinder.base.errors import NotFoundError
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.sources.nightly import Nightly
from coverfinder.sources.records import OPEN_LIBRARY, Run, Source, SourceKind, SourceOptions


def list_sources(catalogue: Catalogue) -> list[Source]:
    """Open Library comes last, so that it is asked only for what the others do not have."""
    return [_as_source(row) for row in catalogue.execute("SELECT * FROM sources ORDER BY kind IS 'openlibrary', id")]


def get_source(catalogue: Catalogue, source_id: int) -> Source:
    row = catalogue.execute("SELECT * FROM sources WHERE id = ?", (source_id,)).fetchone()
    if row is None:
        raise NotFoundError(f"there is no source {source_id}")
    return _as_source(row)


def source_at(catalogue: Catalogue, location: str) -> Source | None:
    row = catalogue.execute("SELECT * FROM sources WHERE location = ?", (location,)).fetchone()
    return row and _as_source(row)


def insert_source(catalogue: Catalogue, location: str, kind: SourceKind | None, options: SourceOptions) -> int:
    return catalogue.value(
        "INSERT INTO sources (location, kind, options) VALUES (?, ?, ?) RETURNING id",
        (location, kind, options.model_dump_json(exclude_none=True)),
    )


def delete_source(catalogue: Catalogue, source_id: int) -> None:
    """Its books and covers stay."""
    catalogue.execute("DELETE FROM sources WHERE id = ?", (source_id,))
    _drop_questions_while_off(catalogue)


def set_kind(catalogue: Catalogue, source_id: int, kind: SourceKind) -> None:
    catalogue.execute("UPDATE sources SET kind = ? WHERE id = ?", (kind, source_id))


def set_options(catalogue: Catalogue, source_id: int, options: SourceOptions) -> None:
    """Pages read under the old options are read again."""
    with catalogue.transaction():
        text = options.model_dump_json(exclude_none=True)
        catalogue.execute("UPDATE sources SET options = ? WHERE id = ?", (text, source_id))
        catalogue.execute("DELETE FROM source_pages WHERE source_id = ?", (source_id,))


def set_enabled(catalogue: Catalogue, source_id: int, enabled: bool) -> None:
    catalogue.execute("UPDATE sources SET enabled = ?1, queued = queued AND ?1 WHERE id = ?2", (enabled, source_id))
    _drop_questions_while_off(catalogue)


def is_enabled(catalogue: Catalogue, location: str) -> bool:
    return bool(catalogue.value("SELECT enabled FROM sources WHERE location = ?", (location,)))


def switch_open_library(catalogue: Catalogue, enabled: bool) -> None:
    """What it has already answered is remembered while it is off."""
    with catalogue.transaction():
        source = source_at(catalogue, OPEN_LIBRARY)
        if source:
            set_enabled(catalogue, source.id, enabled)
        elif enabled:
            insert_source(catalogue, OPEN_LIBRARY, "openlibrary", SourceOptions())


def switch_all_off(catalogue: Catalogue) -> None:
    """For a restored catalogue, whose sources may be somebody else's choice."""
    catalogue.execute("UPDATE sources SET enabled = 0, queued = 0")
    _drop_questions_while_off(catalogue)


def queue_sources(catalogue: Catalogue, source_ids: Sequence[int]) -> None:
    """Marks them for the next crawl of the service. Those that are switched off are left out."""
    catalogue.execute(
        "UPDATE sources SET queued = 1 WHERE enabled AND id IN (SELECT value FROM json_each(?))",
        (json_list(source_ids),),
    )


def unqueue_source(catalogue: Catalogue, source_id: int) -> None:
    catalogue.execute("UPDATE sources SET queued = 0 WHERE id = ?", (source_id,))


def save_run(catalogue: Catalogue, source_id: int, run: Run) -> bool:
    """False if the source has been removed."""
    return catalogue.execute("UPDATE sources SET run = ? WHERE id = ?", (run.model_dump_json(), source_id)).rowcount > 0


def read_nightly(catalogue: Catalogue) -> tuple[Nightly, datetime | None]:
    """The setting, and when it was last changed."""
    row = catalogue.execute("SELECT time, timezone, changed_at FROM nightly").fetchone()
    if row is None:
        return Nightly(), None
    return Nightly(time=row["time"], timezone=row["timezone"]), datetime.fromisoformat(row["changed_at"])


def write_nightly(catalogue: Catalogue, nightly: Nightly, now: datetime) -> None:
    catalogue.execute("REPLACE INTO nightly VALUES (1, ?, ?, ?)", (nightly.time, nightly.timezone, now.isoformat()))


def _drop_questions_while_off(catalogue: Catalogue) -> None:
    """They would otherwise be sent whenever Open Library is next switched on."""
    if not is_enabled(catalogue, OPEN_LIBRARY):
        catalogue.execute("DELETE FROM lookups WHERE state = 'queued'")


def _as_source(row: sqlite3.Row) -> Source:
    options = SourceOptions.model_validate_json(row["options"])
    run = Run.model_validate_json(row["run"]) if row["run"] else None
    return Source(row["id"], row["kind"], row["location"], options, bool(row["enabled"]), bool(row["queued"]), run)
