"""Deleting scans and places, with the files that only they used."""

from collections.abc import Iterator
from contextlib import contextmanager

from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.places import delete_place, name_of_place
from coverfinder.scans.photo_files import PhotoFiles, crop_file
from coverfinder.scans.store.claims import release_spot
from coverfinder.scans.store.scans import choose_references, delete_scan, files_in_use, get_scan, spots_only_in


def discard_scan(catalogue: Catalogue, scan_id: int) -> None:
    """As if it had not been made: the books that only it showed lose their place, or the copies that it created."""
    with _clearing_files(catalogue):
        place = get_scan(catalogue, scan_id).place
        for spot_id in spots_only_in(catalogue, scan_id):
            release_spot(catalogue, spot_id)
        delete_scan(catalogue, scan_id)
        if place:
            choose_references(catalogue, place.id)


def discard_place(catalogue: Catalogue, place_id: int) -> None:
    with _clearing_files(catalogue):
        name_of_place(catalogue, place_id)
        delete_place(catalogue, place_id)


@contextmanager
def _clearing_files(catalogue: Catalogue) -> Iterator[None]:
    """A transaction. The files go only after it, so that a crash loses none that is still needed."""
    with catalogue.transaction():
        photos, crops = files_in_use(catalogue)
        yield
        kept_photos, kept_crops = files_in_use(catalogue)
    for digest in photos - kept_photos:
        PhotoFiles(catalogue.folder, digest).delete()
    for digest in crops - kept_crops:
        crop_file(catalogue.folder, digest).unlink(missing_ok=True)
