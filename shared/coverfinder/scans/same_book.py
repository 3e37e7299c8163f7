"""Two spots that are one book: it was counted in each of two photos, or outlined in two pieces."""

from coverfinder.base.errors import InvalidInputError
from coverfinder.books.titles import fold
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history.recording import recorded
from coverfinder.scans.records import Spot
from coverfinder.scans.store.claims import has_made_its_copy, mark_answered, release_spot
from coverfinder.scans.store.scans import choose_references
from coverfinder.scans.store.sightings import add_sighting, sightings_of_spot
from coverfinder.scans.store.spots import get_spot, set_state, spots_at_place

_STANDING = ("named", "doubt")
_MAX_NAMESAKES = 3


def neighbours_of(catalogue: Catalogue, spot_id: int) -> list[Spot]:
    """The books before and after it at its place, then any there of its title, which photos may have set apart."""
    with catalogue.snapshot():
        spot = get_spot(catalogue, spot_id)
        shelf = [other for other in spots_at_place(catalogue, spot.place.id) if other.state in _STANDING]
    if spot not in shelf:
        return []
    at = shelf.index(spot)
    beside = shelf[max(at - 1, 0) : at] + shelf[at + 1 : at + 2]
    title = fold(_title(spot) or "")
    namesakes = [other for other in shelf if other not in (spot, *beside) and fold(_title(other) or "") == title]
    return beside + (namesakes[:_MAX_NAMESAKES] if title else [])


def join_spots(catalogue: Catalogue, spot_id: int, neighbour_id: int) -> tuple[Spot, int | None]:
    """Count them as one, under the neighbour's name if it has one. Gives the spot that is left, and the entry's id.

    That is None if they were one already. The copy that the other spot had added is taken back.
    """
    with recorded(catalogue, "review") as action:
        spot, neighbour = get_spot(catalogue, spot_id), get_spot(catalogue, neighbour_id)
        if spot.id == neighbour.id or spot.place != neighbour.place:
            raise InvalidInputError("Choose another book of the same place.")
        standing = [one for one in (neighbour, spot) if one.state in _STANDING]
        if len(standing) == 1 and _has_absorbed(
            catalogue, standing[0], spot if standing[0] is neighbour else neighbour
        ):
            return standing[0], None
        if len(standing) < 2:
            raise InvalidInputError("One of the two has since left its place, or was said not to be a book.")
        kept, twin = (spot, neighbour) if _has_better_claim(catalogue, spot, neighbour) else (neighbour, spot)
        _absorb(catalogue, kept, twin)
        mark_answered(catalogue, twin.id, action.id)
        choose_references(catalogue, kept.place.id)
        joined = get_spot(catalogue, kept.id)
        title = _title(joined)
        action.what = f"Counted {f'“{title}”' if title else 'two outlines'} at {kept.place.name} as one book"
    return joined, action.id


def _has_better_claim(catalogue: Catalogue, spot: Spot, neighbour: Spot) -> bool:
    """A name is kept, and of two copies of one work, the one that the library had before."""
    if spot.book is None or neighbour.book is None:
        return spot.book is not None
    is_older = has_made_its_copy(catalogue, neighbour.id) and not has_made_its_copy(catalogue, spot.id)
    return spot.book.work_id == neighbour.book.work_id and is_older


def _absorb(catalogue: Catalogue, kept: Spot, twin: Spot) -> None:
    """A piece that stands beside its book in one photo is kept as no book, so that a rescan does not ask again."""
    shown_in = {sighting.photo.id for sighting in sightings_of_spot(catalogue, kept.id)}
    own = sightings_of_spot(catalogue, twin.id)
    release_spot(catalogue, twin.id)
    for sighting in own:
        if sighting.photo.id not in shown_in and not sighting.outdated:
            add_sighting(catalogue, sighting.photo.id, sighting.observed, kept.id)
    set_state(catalogue, twin.id, "dismissed" if any(one.photo.id in shown_in for one in own) else "gone")


def _has_absorbed(catalogue: Catalogue, kept: Spot, twin: Spot) -> bool:
    photos = [{sighting.photo.id for sighting in sightings_of_spot(catalogue, spot.id)} for spot in (kept, twin)]
    return twin.copy_id is None and not photos[0].isdisjoint(photos[1])


def _title(spot: Spot) -> str | None:
    return spot.book.title if spot.book else spot.reading.title
