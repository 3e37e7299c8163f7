"""The log of review actions, kept for undo."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from coverfinder.books.details import Details
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.scans.records import Spot, SpotState

KEPT_ACTIONS = 1000


@dataclass(frozen=True)
class Former:
    """What a spot was before an action."""

    spot_id: int
    state: SpotState
    book: int | Details | None  # the details if the book has been deleted since


def log_action(catalogue: Catalogue, before: Sequence[Spot]) -> int:
    """Call it before the spots are changed."""
    action_id = catalogue.value("INSERT INTO review_actions DEFAULT VALUES RETURNING id")
    for spot in before:
        book = spot.book
        title = book.title if book and not (book.provisional and book.isbn) else None
        described = (book.id, title, json_list(book.authors), book.isbn) if book else (None, None, "[]", None)
        catalogue.execute(
            "INSERT INTO review_steps VALUES (?, ?, ?, ?, ?, ?, ?)", (action_id, spot.id, spot.state, *described)
        )
    catalogue.execute("DELETE FROM review_actions WHERE id <= ?", (action_id - KEPT_ACTIONS,))
    return action_id


def last_action(catalogue: Catalogue) -> int | None:
    return catalogue.value("SELECT max(action_id) FROM review_steps")


def take_action(catalogue: Catalogue, action_id: int) -> list[Former]:
    """Remove an action from the log, and give its steps, last first; none if it was undone already."""
    rows = catalogue.execute("SELECT * FROM review_steps WHERE action_id = ? ORDER BY rowid DESC", (action_id,))
    steps = [
        Former(
            row["spot_id"],
            row["state"],
            row["edition_id"] or Details(row["title"] or "", json.loads(row["authors"]), row["isbn"])
            if row["state"] == "named"
            else None,
        )
        for row in rows
    ]
    catalogue.execute("DELETE FROM review_actions WHERE id = ?", (action_id,))
    return steps
