"""Writing a plan, and checking that the library still makes sense afterwards."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial

from coverfinder.catalogue.books import refresh_books
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.catalogue.history.planning import INCIDENTAL, Plan
from coverfinder.catalogue.history.steps import Since, changes_after, last_step
from coverfinder.catalogue.history.tables import Key, Row, Table, quoted, tracked_tables
from coverfinder.catalogue.pictures import settle_cover


class ObstacleError(Exception):
    """Why a plan cannot be written: a later entry, or else words."""

    def __init__(self, entry_id: int | None = None, why: str = "what it changed is no longer as it was left") -> None:
        super().__init__(why)
        self.entry_id = entry_id


def apply_plan(catalogue: Catalogue, plan: Plan, since: Since) -> None:
    """Call it in a transaction whose steps are being logged."""
    tables, start = tracked_tables(catalogue), last_step(catalogue)
    revision = catalogue.value("SELECT max(sequence) FROM changes")
    unseen = tables["sightings"].rows(catalogue, plan.to_delete("sightings"), ["spot_id"]).values()
    order = {name: number for number, name in enumerate(tables)}
    writes: list[Callable[[], None]] = [
        partial(write, catalogue, tables[name], key, values)
        for write, rows in ((_insert, plan.inserts), (_update, plan.updates))
        for (name, key), values in sorted(rows.items(), key=lambda item: order[item[0][0]])
    ]
    # A write may have to wait for another, or for a deletion, to free a unique value.
    waiting = _attempt(_attempt(writes))
    for name, table in reversed(tables.items()):
        catalogue.execute(f"DELETE FROM {name} WHERE {table.among_keys}", (json_list(plan.to_delete(name)),))
    while waiting:
        if len(rest := _attempt(waiting)) == len(waiting):
            raise ObstacleError(why="another book or place now has the same ISBN, picture or name")
        waiting = rest
    _keep_spots_standing(catalogue, plan, since, start)
    written = [*plan.inserts, *plan.updates]
    refresh_books(catalogue, [int(key) for name, key in written if name == "editions"])
    for book_id in catalogue.column(_WITH_WRONG_COVER, (revision,)):
        settle_cover(catalogue, book_id)
    if catalogue.value(_UNSOUND_SPOT, (json_list(key for name, key in written if name == "spots"),)):
        raise ObstacleError
    if catalogue.value(_SPOT_IN_NO_PHOTO, (json_list(sighting["spot_id"] for sighting in unseen),)):
        raise ObstacleError(why="no other photo shows some of its books any more. Discard the scan instead")


def check_for_doubles(catalogue: Catalogue, plan: Plan, since: Since) -> None:
    """Before the plan is written: what it brings back must not have been entered afresh meanwhile."""
    standing = [
        key
        for (name, key), values in (plan.inserts | plan.updates).items()
        if name == "spots" and values.get("state", "gone") != "gone"
    ]
    spots = tracked_tables(catalogue)["spots"]
    places = {spot["place_id"] for spot in spots.rows(catalogue, standing).values() if spot["state"] == "gone"}
    places.update(plan.inserts["spots", key]["place_id"] for key in standing if ("spots", key) in plan.inserts)
    if places:
        added = since.added("spots")
        for key, spot in spots.rows(catalogue, added).items():
            if spot["place_id"] in places and spot["state"] != "gone":
                raise ObstacleError(added[key])
    isbns = defaultdict(set)
    for book in (book for (table, _), book in plan.inserts.items() if table == "editions"):
        isbns[_name(book)].add(book["isbn"])
    added = since.added("editions") if isbns else {}
    for key, book in tracked_tables(catalogue)["editions"].rows(catalogue, added).items():
        if _name(book) in isbns and (book["isbn"] is None or None in isbns[_name(book)]):
            raise ObstacleError(added[key])


_WITH_WRONG_COVER = """
    SELECT id FROM editions WHERE id IN (SELECT edition_id FROM changes WHERE sequence > ?)
    AND iif(cover IS NULL, EXISTS (SELECT 1 FROM pictures WHERE edition_id = editions.id AND kind = 'cover'),
            NOT EXISTS (SELECT 1 FROM pictures WHERE edition_id = editions.id AND digest = cover))
"""
_UNSOUND_SPOT = """
    SELECT 1 FROM spots WHERE id IN (SELECT value FROM json_each(?)) AND state = 'named' AND (
        copy_id IS NULL OR EXISTS (
            SELECT 1 FROM spots twin WHERE twin.copy_id = spots.copy_id AND +twin.place_id = spots.place_id
            AND twin.state = 'named' AND twin.id <> spots.id
        )
    )
"""
_SPOT_IN_NO_PHOTO = """
    SELECT 1 FROM spots WHERE id IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM sightings WHERE spot_id = spots.id)
"""


def _name(book: Row) -> tuple[object, ...]:
    return book["title_order"], book["author_order"], book.get("volume")


def _attempt(writes: Collection[Callable[[], None]]) -> list[Callable[[], None]]:
    """Gives those that a constraint refused."""
    refused = []
    for write in writes:
        try:
            write()
        except sqlite3.IntegrityError:
            refused.append(write)
    return refused


def _insert(catalogue: Catalogue, table: Table, key: Key, values: Row) -> None:
    _make_room_for_work(catalogue, table, values)
    row = dict(zip(table.key_columns, table.key_values(key), strict=True)) | values
    marks = ", ".join("?" * len(row))
    catalogue.execute(f"INSERT INTO {table.name} ({quoted(row)}) VALUES ({marks})", list(row.values()))


def _update(catalogue: Catalogue, table: Table, key: Key, values: Row) -> None:
    _make_room_for_work(catalogue, table, values)
    assignments = ", ".join(f'"{column}" = ?' for column in values)
    catalogue.execute(
        f"UPDATE {table.name} SET {assignments} WHERE {table.among_keys}", [*values.values(), json_list([key])]
    )


def _make_room_for_work(catalogue: Catalogue, table: Table, values: Row) -> None:
    """A work goes with its last edition. It comes back under its id, and `refresh_books` gives it its key."""
    if table.name == "editions" and "work_id" in values:
        catalogue.execute("INSERT OR IGNORE INTO works (id) VALUES (?)", (values["work_id"],))


def _keep_spots_standing(catalogue: Catalogue, plan: Plan, since: Since, start: int) -> None:
    """The schema's triggers take a copy's way back for a new move, and mark its spots as gone.

    The plan knows better, except of a spot that has been given the copy since.
    """
    spots, changes = tracked_tables(catalogue)["spots"], changes_after(catalogue, start, "spots")
    for key, spot in spots.rows(catalogue, changes, ["state"]).items():
        planned = plan.inserts.get(("spots", key)) or plan.updates.get(("spots", key)) or {}
        state = planned.get("state") or (changes[key].before or {}).get("state", spot["state"])
        if state != spot["state"]:
            _update(catalogue, spots, key, {"state": state})
            if not planned and (newer := since.changed(spots, [key], INCIDENTAL["spots"])):
                raise ObstacleError(newer[key])
