"""Count a photo's books at their place: each known one once, the rest as new, and those that have gone."""

from collections.abc import Mapping

import numpy as np

from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.corners import Corners
from coverfinder.photos.geometry import as_corners
from coverfinder.photos.photo import Photo
from coverfinder.scans.learning import learn_first_spines
from coverfinder.scans.photo_files import SMALL_SIDE_PX, PhotoFiles
from coverfinder.scans.store.claims import name_spot
from coverfinder.scans.store.scans import StoredPhoto, choose_references, mark_counted
from coverfinder.scans.store.sightings import (
    Observation,
    StoredSighting,
    add_sighting,
    attach_sighting,
    outdate_sightings,
    sightings_at_place,
    sightings_in_photo,
)
from coverfinder.scans.store.spots import add_spot, set_state, spots_at_place, spots_by_id
from coverfinder.scans.store.stocktake import note_missing, note_present
from coverfinder.scans.store.unseen import note_unseen
from coverfinder.scans.tracking.absence import vacated_spots
from coverfinder.scans.tracking.ordering import update_order
from coverfinder.scans.tracking.pairing import Link, Outlined, pair_books, share_in_view, without_false_traces
from coverfinder.scans.tracking.shelf_index import ShelfIndex
from coverfinder.scans.tracking.slivers import Frame
from coverfinder.scans.tracking.tracing import Standing, identity_read, standing_at, ways_into


def count_photo(catalogue: Catalogue, index: ShelfIndex, photo: StoredPhoto, place_id: int) -> None:
    """The pictures are compared outside the transaction, and again if someone has changed the place meanwhile."""
    pixels = Photo(PhotoFiles(catalogue.folder, photo.digest).small).colour(SMALL_SIDE_PX)
    ways = ways_into(catalogue, index, place_id, pixels, index.view(photo.digest))
    scale = pixels.shape[1] / photo.width
    while True:
        with catalogue.snapshot():
            compared_with = _state_of(catalogue, place_id, photo)
            standing = standing_at(catalogue, place_id, ways, photo.scan_id)
            sightings = sightings_in_photo(catalogue, photo.id)
        seen = [Outlined(np.multiply(s.observed.corners, scale), identity_read(s)) for s in sightings]
        known = without_false_traces([entry.known for entry in standing], seen)
        pairing = pair_books(known, seen)
        vacated = {number: as_corners(gap / scale) for number, gap in vacated_spots(known, seen, pairing).items()}
        with catalogue.transaction():
            if _state_of(catalogue, place_id, photo) != compared_with:
                continue
            if not mark_counted(catalogue, photo.id, place_id):
                return
            for number, link in pairing.links.items():
                _add_view(catalogue, photo, standing[number], link, sightings, pixels)
            found_again = _note_stock(catalogue, photo, standing, sightings, pairing.links, vacated)
            arrived = [_add_spot(catalogue, place_id, one) for one in _newcomers(photo, sightings, pairing.new)]
            displaced = {standing[number].spot.id for number, link in pairing.links.items() if link.displaced}
            update_order(catalogue, place_id, photo.id, displaced=displaced)
            note_unseen(catalogue, photo.scan_id)
            choose_references(catalogue, place_id)
        learn_first_spines(catalogue, [*found_again, *arrived])
        return


def _state_of(catalogue: Catalogue, place_id: int, photo: StoredPhoto) -> tuple[object, ...]:
    return (
        spots_at_place(catalogue, place_id),
        sightings_at_place(catalogue, place_id),
        sightings_in_photo(catalogue, photo.id),
    )


def _newcomers(photo: StoredPhoto, sightings: list[StoredSighting], new: list[int]) -> list[StoredSighting]:
    """Without slivers of which nothing could be made."""
    frame = Frame((photo.width, photo.height), [sighting.observed.corners for sighting in sightings])

    def is_book(seen: Observation) -> bool:
        return bool(seen.suggested_id or seen.title or seen.isbn) or not frame.is_sliver(seen.corners)

    return [sightings[number] for number in new if is_book(sightings[number].observed)]


def _note_stock(
    catalogue: Catalogue,
    photo: StoredPhoto,
    standing: list[Standing],
    sightings: list[StoredSighting],
    links: Mapping[int, Link],
    vacated: Mapping[int, Corners],
) -> list[int]:
    """Of the spots that were known. Gives those that the photo shows again."""
    for number, corners in vacated.items():
        spot = standing[number].spot
        if spot.state == "named":
            note_missing(catalogue, spot.id, photo.id, corners)
        else:
            set_state(catalogue, spot.id, "gone")
    found_again = [standing[number].spot.id for number in links]
    for spot in spots_by_id(catalogue, found_again):
        if spot.state == "named" and spot.copy_id:
            note_present(catalogue, spot.id, spot.copy_id, photo.id)
    for number, link in links.items():
        entry = standing[number]
        read = None if link.seen is None else sightings[link.seen]
        if read and entry.spot.state != "named" and read.sure_work_id not in entry.known.misread_as:
            _name_if_sure(catalogue, entry.spot.id, read)
    return found_again


def _add_view(
    catalogue: Catalogue,
    photo: StoredPhoto,
    entry: Standing,
    link: Link,
    sightings: list[StoredSighting],
    pixels: np.ndarray,
) -> None:
    read = None if link.seen is None else sightings[link.seen]
    if link.displaced and not (read and read.observed.kind == "barcode"):
        outdate_sightings(catalogue, entry.spot.id)
    if read:
        attach_sighting(catalogue, read.id, entry.spot.id)
    elif entry.source:
        earlier = entry.source.observed
        whole = earlier.whole and share_in_view(link.corners, pixels) > 0.98
        corners = as_corners(link.corners * photo.width / pixels.shape[1])
        add_sighting(catalogue, photo.id, Observation(earlier.kind, corners, earlier.crop, whole), entry.spot.id)


def _add_spot(catalogue: Catalogue, place_id: int, sighting: StoredSighting) -> int:
    spot_id = add_spot(catalogue, place_id)
    attach_sighting(catalogue, sighting.id, spot_id)
    _name_if_sure(catalogue, spot_id, sighting)
    return spot_id


def _name_if_sure(catalogue: Catalogue, spot_id: int, sighting: StoredSighting) -> None:
    if sighting.observed.sure_id:
        name_spot(catalogue, spot_id, sighting.observed.sure_id, any_edition=sighting.observed.kind != "barcode")
