"""The order in which books stand: rows from top to bottom, each from left to right."""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher

from numpy.typing import ArrayLike

from coverfinder.catalogue.database import Catalogue
from coverfinder.recognition.outlines.rows import rows_of
from coverfinder.scans.store.sightings import sightings_in_photo
from coverfinder.scans.store.spots import read_order, write_order

Rows = list[list[int]]


def update_order(
    catalogue: Catalogue, place_id: int, photo_id: int, only: int | None = None, displaced: Collection[int] = ()
) -> None:
    """Order a place's spots as the photo shows them. With `only`, that new spot is put in and the rest stay put."""
    known = read_order(catalogue, place_id)
    sightings = sightings_in_photo(catalogue, photo_id)
    seen = rows_in_photo({sighting.spot_id: sighting.observed.corners for sighting in sightings if sighting.spot_id})
    if only is not None:  # the photo may be an old one, so trust it for the nearest neighbour alone
        ordered = {spot for row in known for spot in row}
        row = next([spot for spot in row if spot in ordered or spot == only] for row in seen if only in row)
        seen = [row[max(0, row.index(only) - 1) :][:2]]
    write_order(catalogue, merge_rows(known, seen, displaced))


def rows_in_photo(outlines: Mapping[int, ArrayLike]) -> Rows:
    """The keys of `outlines`, by row. A flat stack is read from the top down."""
    keys = list(outlines)
    return [[keys[number] for number in row] for row in rows_of(list(outlines.values()))]


def merge_rows(known: Rows, seen: Rows, displaced: Collection[int] = ()) -> Rows:
    """A place's order after one more photo. Books that it does not show stay next to their old neighbours.

    `displaced` books were found, but not where they stood.
    """
    shown = {spot for row in seen for spot in row}
    homes = _homes(known, seen, displaced)
    merged = {number: [spot for spot in row if spot not in shown] for number, row in enumerate(known)}
    order = list(merged)
    for number, (row, own) in enumerate(zip(seen, homes, strict=True)):
        key = len(known) + number
        merged[key] = _merge_row([spot for home in own for spot in known[home]], row, shown)
        for home in own:
            merged[home] = []
        below = next((later[0] for later in homes[number:] if later), None)
        if own or (below is not None and number == 0):
            order.insert(order.index(own[0] if own else below or 0), key)
        else:
            order.insert(order.index(key - 1) + 1 if number else len(order), key)
    return [merged[key] for key in order if merged[key]]


def _homes(known: Rows, seen: Rows, displaced: Collection[int]) -> Rows:
    """The known rows that each seen row continues, left to right: a photo can join two that were apart.

    A book or two that were taken from another shelf do not bring that shelf along.
    """
    row_of = {spot: number for number, row in enumerate(known) for spot in row}

    def continues(row: list[int], home: list[int]) -> bool:
        shared = {*row} & {*home}
        is_held = not shared <= {*displaced} or 2 * len(shared) > len(home)
        return is_held and max(seen, key=lambda other: len({*other} & {*home})) is row

    met = [dict.fromkeys(row_of[spot] for spot in row if spot in row_of) for row in seen]
    return [[home for home in own if continues(row, known[home])] for row, own in zip(seen, met, strict=True)]


def _merge_row(known: list[int], seen: list[int], shown: set[int]) -> list[int]:
    merged: list[int] = []
    for _, start, end, seen_start, seen_end in SequenceMatcher(None, known, seen, autojunk=False).get_opcodes():
        unseen = [spot for spot in known[start:end] if spot not in shown]
        arrived = seen[seen_start:seen_end]
        merged += unseen + arrived if start == 0 else arrived + unseen
    return merged
