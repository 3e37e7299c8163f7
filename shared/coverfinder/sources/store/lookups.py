"""Questions for Open Library about single books, and its remembered answers."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from coverfinder.base.errors import NotFoundError
from coverfinder.catalogue.database import Catalogue, json_list


@dataclass(frozen=True)
class ProposedBook:
    title: str
    authors: list[str]
    isbn: str | None  # only where the question was an ISBN: a search finds works, not editions
    year: int | None
    readers: int = 0  # who have shelved the work there


@dataclass(frozen=True)
class Lookup:
    id: int
    question: str  # exactly what is sent: an ISBN, or words
    state: Literal["queued", "done", "failed"]
    records: list[ProposedBook]
    error: str | None


def ask(catalogue: Catalogue, question: str) -> Lookup:
    """The remembered answer, or a queued question. An empty answer is kept a day, since an outage also gives one."""
    with catalogue.transaction():
        catalogue.execute(
            """DELETE FROM lookups WHERE (state = 'failed' AND question = ?) OR (state != 'queued'
                   AND julianday('now') - julianday(asked_at) > CASE records WHEN '[]' THEN 1 ELSE 30 END)""",
            (question,),
        )
        catalogue.execute("INSERT OR IGNORE INTO lookups (question) VALUES (?)", (question,))
        return _as_lookup(catalogue.execute("SELECT * FROM lookups WHERE question = ?", (question,)).fetchone())


def get_lookup(catalogue: Catalogue, lookup_id: int) -> Lookup:
    row = catalogue.execute("SELECT * FROM lookups WHERE id = ?", (lookup_id,)).fetchone()
    if row is None:
        raise NotFoundError(f"there is no lookup {lookup_id}; ask again")
    return _as_lookup(row)


def remembered(catalogue: Catalogue, question: str) -> list[ProposedBook]:
    """Nothing is asked."""
    row = catalogue.execute("SELECT * FROM lookups WHERE question = ?", (question,)).fetchone()
    return _as_lookup(row).records if row else []


def next_lookup(catalogue: Catalogue) -> Lookup | None:
    """The newest, which is the one that somebody is looking at."""
    row = catalogue.execute("SELECT * FROM lookups WHERE state = 'queued' ORDER BY id DESC LIMIT 1").fetchone()
    return row and _as_lookup(row)


def answer_lookup(catalogue: Catalogue, lookup_id: int, records: Sequence[ProposedBook]) -> None:
    catalogue.execute(
        "UPDATE lookups SET state = 'done', records = ? WHERE id = ?", (json_list(map(asdict, records)), lookup_id)
    )


def fail_waiting_lookups(catalogue: Catalogue, error: str) -> None:
    catalogue.execute("UPDATE lookups SET state = 'failed', error = ? WHERE state = 'queued'", (error,))


def _as_lookup(row: sqlite3.Row) -> Lookup:
    records = [ProposedBook(**record) for record in json.loads(row["records"])]
    return Lookup(row["id"], row["question"], row["state"], records, row["error"])
