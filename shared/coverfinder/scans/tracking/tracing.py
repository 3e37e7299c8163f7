"""Carry what is known of a place into a new photo of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from coverfinder.books.titles import fold, split_title
from coverfinder.catalogue.database import Catalogue
from coverfinder.photos.geometry import project
from coverfinder.photos.photo import Photo
from coverfinder.scans.photo_files import SMALL_SIDE_PX, PhotoFiles
from coverfinder.scans.records import Spot
from coverfinder.scans.store.scans import reference_photos
from coverfinder.scans.store.sightings import StoredSighting, sightings_at_place
from coverfinder.scans.store.spots import spots_at_place
from coverfinder.scans.tracking.appearance import Trace
from coverfinder.scans.tracking.overlap import View, in_front
from coverfinder.scans.tracking.pairing import Identity, Known
from coverfinder.scans.tracking.shelf_index import ShelfIndex, Shortlist

_SHORTLIST = Shortlist(8)
_TELLING_TITLE = 0.6  # sureness. Two photos agree on a title more often than on all the lettering


@dataclass(frozen=True, eq=False)
class PhotoMapping:
    """From an earlier photo into the new one, both reduced to `SMALL_SIDE_PX`."""

    old: np.ndarray
    new: np.ndarray
    new_from_old: np.ndarray
    gain: np.ndarray
    anchor: np.ndarray  # a point of the old photo that the new one shows

    def trace(self, sighting: StoredSighting) -> Trace | None:
        corners = np.multiply(sighting.observed.corners, self.old.shape[1] / sighting.photo.width)
        if not in_front(self.new_from_old, corners, self.anchor).all():
            return None
        return Trace(self.old, corners, self.new, self.new_from_old, self.gain)


@dataclass(frozen=True, eq=False)
class Standing:
    """A spot, ready for pairing."""

    spot: Spot
    known: Known
    source: StoredSighting | None  # that its trace starts from


def ways_into(
    catalogue: Catalogue, index: ShelfIndex, place_id: int, pixels: np.ndarray, view: View
) -> dict[str, PhotoMapping]:
    """From each of the place's photos that overlaps the new one, by digest."""
    digests = list(dict.fromkeys(photo.digest for photo in reference_photos(catalogue, place_id)))
    ways = {}
    for digest, old_view, overlap in index.overlaps(view, digests, _SHORTLIST):
        path = PhotoFiles(catalogue.folder, digest).small
        if not path.exists():
            continue
        old = Photo(path).colour(SMALL_SIDE_PX)
        old_from_view, new_from_view = old_view.to_pixels(*old.shape[1::-1]), view.to_pixels(*pixels.shape[1::-1])
        old_points = project(old_from_view, old_view.features.points[overlap.pairs[:, 0]])
        new_from_old = new_from_view @ overlap.b_from_a @ np.linalg.inv(old_from_view)
        ways[digest] = PhotoMapping(old, pixels, new_from_old, overlap.gain, old_points.mean(axis=0))
    return ways


def standing_at(
    catalogue: Catalogue, place_id: int, ways: Mapping[str, PhotoMapping], scan_id: int | None
) -> list[Standing]:
    by_spot = defaultdict(list)
    for sighting in sightings_at_place(catalogue, place_id):
        by_spot[sighting.spot_id].append(sighting)
    return [_standing(spot, by_spot[spot.id], ways, scan_id) for spot in spots_at_place(catalogue, place_id)]


def identity(
    work_id: int | None, likely: int | None, texts: Iterable[str | None], titles: Iterable[str | None] = ()
) -> Identity:
    volumes = frozenset(volume for title in titles if title and (volume := split_title(title).volume))
    return Identity(work_id, likely, tuple({fold(text) for text in texts if text}), volumes)


def identity_read(sighting: StoredSighting) -> Identity:
    return identity(sighting.sure_work_id, sighting.suggested_work_id, _texts(sighting), [_title(sighting)])


def _texts(sighting: StoredSighting) -> list[str | None]:
    return [sighting.observed.text, sighting.observed.isbn, _title(sighting)]


def _title(sighting: StoredSighting) -> str | None:
    return sighting.observed.title if sighting.observed.sureness >= _TELLING_TITLE else None


def _standing(
    spot: Spot, sightings: list[StoredSighting], ways: Mapping[str, PhotoMapping], scan_id: int | None
) -> Standing:
    work_id = spot.book.work_id if spot.book else None
    likely = spot.reading.candidates[0].book.work_id if spot.suggestion == "candidate" else None
    texts = [text for sighting in sightings for text in _texts(sighting)]
    misread_as = {sighting.sure_work_id for sighting in sightings if spot.state != "doubt"} - {work_id}
    usable = [s for s in sightings if s.photo_digest in ways and not s.outdated and s.observed.kind != "barcode"]
    source = max(usable, key=lambda sighting: (sighting.observed.whole, sighting.photo.id), default=None)
    known = Known(
        identity=identity(
            work_id, likely, texts, [spot.book.full_title if spot.book else None, *map(_title, sightings)]
        ),
        last_photo_id=sightings[-1].photo.id,
        in_this_scan=sightings[-1].scan_id == scan_id,
        misread_as=frozenset(filter(None, misread_as)),
        trace=ways[source.photo_digest].trace(source) if source else None,
    )
    return Standing(spot, known, source)
