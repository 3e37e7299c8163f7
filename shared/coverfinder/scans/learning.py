"""A named spot's crop joins its book's pictures, so that the index finds the book by sight next time."""

from coverfinder.base.errors import InvalidInputError
from coverfinder.books.records import PictureKind
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import add_picture, choose_cover, pictures_of, store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.scans.photo_files import crop_file
from coverfinder.scans.records import Spot
from coverfinder.scans.store.claims import link_picture
from coverfinder.scans.store.sightings import Observation, get_sighting

_MAX_SPINES_A_BOOK = 3


def learn_spine(catalogue: Catalogue, spot: Spot, *, confirmed: bool) -> None:
    """Unless a person has `confirmed` it, only a book's first spine is kept, and only if all of it was seen."""
    if spot.book is None or spot.state != "named":
        return
    held = sum(picture.kind == "spine" for picture in pictures_of(catalogue, spot.book.id))
    if held < (_MAX_SPINES_A_BOOK if confirmed else 1):
        observed = get_sighting(catalogue, spot.reading.sighting_id).observed
        if observed.kind == "spine" and (confirmed or observed.whole):
            _keep(catalogue, spot.id, spot.book.id, observed, "spine")


def learn_cover(catalogue: Catalogue, spot: Spot, *, chosen: bool) -> None:
    """A face-out book's crop becomes its cover if the user has `chosen` so, or if it has none."""
    if spot.book is None:
        return
    observed = get_sighting(catalogue, spot.reading.sighting_id).observed
    if chosen and observed.kind != "cover":
        raise InvalidInputError("Only a book that stands face out can give its cover.")
    if chosen:
        choose_cover(catalogue, spot.book.id, _keep(catalogue, spot.id, spot.book.id, observed, "cover"))
    elif observed.kind == "cover" and spot.book.cover is None:
        _keep(catalogue, spot.id, spot.book.id, observed, "cover")


def _keep(catalogue: Catalogue, spot_id: int, book_id: int, observed: Observation, kind: PictureKind) -> int:
    digest = store_picture(catalogue.folder, PictureFile(crop_file(catalogue.folder, observed.crop)))
    picture_id = add_picture(catalogue, book_id, digest, kind, "scan")
    link_picture(catalogue, spot_id, picture_id)
    return picture_id
