"""Count a photo's books at their place: each known one once, the rest as new, and those that have gone."""

import numpy as np

from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.geometry import as_corners
from coverfinder.photos.photo import Photo
from coverfinder.scans.learning import learn_spine
from coverfinder.scans.photo_files import SMALL_SIDE_PX, PhotoFiles
from coverfinder.scans.store.claims import name_spot
from coverfinder.scans.store.scans import StoredPhoto, choose_references, mark_counted
from coverfinder.scans.store.sightings import (
    Observation,
    StoredSighting,
    add_sighting,
    attach_sighting,
    outdate_sightings,
    sightings_in_photo,
)
from coverfinder.scans.store.spots import add_spot, set_state, spots_by_id
from coverfinder.scans.store.stocktake import note_missing, note_present
from coverfinder.scans.tracking.absence import vacated_spots
from coverfinder.scans.tracking.ordering import update_order
from coverfinder.scans.tracking.pairing import Link, Outlined, pair_books, share_in_view
from coverfinder.scans.tracking.shelf_index import ShelfIndex
from coverfinder.scans.tracking.tracing import Standing, identity_read, standing_at, ways_into


def count_photo(catalogue: Catalogue, index: ShelfIndex, photo: StoredPhoto, place_id: int) -> None:
    """All in one transaction, which reads the place afresh: it may be under review on another phone."""
    pixels = Photo(PhotoFiles(catalogue.folder, photo.digest).small).colour(SMALL_SIDE_PX)
    ways = ways_into(catalogue, index, place_id, pixels, index.view(photo.digest))
    scale = pixels.shape[1] / photo.width
    with catalogue.transaction():
        if not mark_counted(catalogue, photo.id):
            return
        standing = standing_at(catalogue, place_id, ways, photo.scan_id)
        sightings = sightings_in_photo(catalogue, photo.id)
        known = [entry.known for entry in standing]
        seen = [Outlined(np.multiply(s.observed.corners, scale), identity_read(s)) for s in sightings]
        pairing = pair_books(known, seen)

        for number, link in pairing.links.items():
            _add_view(catalogue, photo, standing[number], link, sightings, pixels)
        for number, corners in vacated_spots(known, seen, pairing).items():
            spot = standing[number].spot
            if spot.state == "named":
                note_missing(catalogue, spot.id, photo.id, as_corners(corners / scale))
            else:
                set_state(catalogue, spot.id, "gone")
        found_again = [standing[number].spot.id for number in pairing.links]
        for spot in spots_by_id(catalogue, found_again):
            if spot.state == "named" and spot.copy_id:
                note_present(catalogue, spot.id, spot.copy_id, photo.id)
        for number, link in pairing.links.items():
            entry = standing[number]
            read = None if link.seen is None else sightings[link.seen]
            if read and entry.spot.state != "named" and read.sure_work_id not in entry.known.misread_as:
                _name_if_sure(catalogue, entry.spot.id, read)
        arrived = [_add_spot(catalogue, place_id, sightings[number]) for number in pairing.new]

        for spot in spots_by_id(catalogue, [*found_again, *arrived]):
            learn_spine(catalogue, spot, confirmed=False)
        update_order(catalogue, place_id, photo.id)
        choose_references(catalogue, place_id)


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
