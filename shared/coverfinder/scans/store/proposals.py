"""The proposals of open doubts, for what betters them after the photo was matched."""

from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.reference.location import reference_file
from coverfinder.scans.store.sightings import BEST_SIGHTING, Observation, StoredSighting, sightings_by_id
from coverfinder.sources.records import OPEN_LIBRARY
from coverfinder.sources.store.sources import is_enabled


def doubt_to_search(catalogue: Catalogue) -> StoredSighting | None:
    """What was read on the oldest doubt that Open Library is yet to be asked about.

    None while it is switched off, or a reference does its work. Scraps have no title, so they are never sent.
    """
    if not is_enabled(catalogue, OPEN_LIBRARY) or reference_file(catalogue.folder).exists():
        return None
    sighting_id = catalogue.value(
        f"""SELECT (SELECT sightings.id FROM spots JOIN sightings ON sightings.id = {BEST_SIGHTING}
                    WHERE state = 'doubt' AND NOT searched AND origin = 'read' AND coalesce(title, isbn) IS NOT NULL
                      AND coalesce(sure_id, suggested_id) IS NULL
                    ORDER BY spots.id LIMIT 1)"""
    )
    return sightings_by_id(catalogue, [sighting_id]).get(sighting_id) if sighting_id else None


def mark_searched(catalogue: Catalogue, sighting_id: int) -> None:
    catalogue.execute("UPDATE sightings SET searched = 1 WHERE id = ?", (sighting_id,))


def replace_proposal(catalogue: Catalogue, sighting_id: int, observed: Observation) -> None:
    """Unless someone has answered the doubt meanwhile."""
    catalogue.execute(
        """UPDATE sightings SET title = :title, authors = :authors, sureness = :sureness, year = :year,
                                origin = :origin, words = :words
           WHERE id = :id AND (SELECT state FROM spots WHERE id = spot_id) = 'doubt'""",
        {**vars(observed), "authors": json_list(observed.authors), "words": observed.words, "id": sighting_id},
    )


def replace_candidates(catalogue: Catalogue, sighting_id: int, observed: Observation) -> None:
    catalogue.execute(
        "UPDATE sightings SET candidates = ?, suggested_id = (SELECT id FROM editions WHERE id = ?) WHERE id = ?",
        (json_list(observed.candidates), observed.suggested_id, sighting_id),
    )
