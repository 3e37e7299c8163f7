"""A person's answers to the doubts of scans. Each can be sent twice, and each can be undone."""

from dataclasses import dataclass

import numpy as np

from coverfinder.base.errors import InvalidInputError
from coverfinder.books.details import Details
from coverfinder.catalogue.books import find_or_add_book, get_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.identity import find_book
from coverfinder.photos.corners import Corners
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.geometry import edges_and_turns, side_lengths
from coverfinder.scans.learning import learn_cover, learn_spine
from coverfinder.scans.observing import outlined
from coverfinder.scans.photo_files import PhotoFiles
from coverfinder.scans.records import Spot
from coverfinder.scans.store.claims import name_spot, release_spot
from coverfinder.scans.store.decisions import last_action, log_action, take_action
from coverfinder.scans.store.scans import choose_references, get_photo
from coverfinder.scans.store.sightings import add_sighting, sightings_in_photo
from coverfinder.scans.store.spots import Doubts, add_spot, get_spot, list_doubts, set_state, spots_by_id
from coverfinder.scans.tracking.ordering import update_order

_MIN_SIDE_PX = 4
_MIN_COVER_SHAPE = 0.5  # the shorter side over the longer; anything slimmer is a spine


@dataclass(frozen=True)
class Decided:
    spot: Spot
    undo_id: int | None  # None if it was so already


@dataclass(frozen=True)
class Accepted:
    accepted: int
    left: int  # with nothing to suggest
    undo_id: int | None


def decide(catalogue: Catalogue, spot_id: int, book: int | Details | None, use_as_cover: bool | None = None) -> Decided:
    """Say which book a spot is: a known one, one to be created, or None for something that is not a book."""
    with catalogue.transaction():
        spot = get_spot(catalogue, spot_id)
        if spot.state == "gone":
            raise InvalidInputError("That book has since left its place, so there is nothing to decide.")
        undo_id = None
        if not _is_already(catalogue, spot, book):
            undo_id = log_action(catalogue, [spot])
            _apply(catalogue, spot, book, use_as_cover is None)
        if use_as_cover:
            learn_cover(catalogue, get_spot(catalogue, spot_id), chosen=True)
        return Decided(get_spot(catalogue, spot_id), undo_id)


def accept_all(catalogue: Catalogue, doubts: Doubts) -> Accepted:
    """Take each doubt's suggestion: its leading candidate, or else the title or ISBN that was read on it."""
    with catalogue.transaction():
        waiting = list_doubts(catalogue, doubts)
        suggested = [spot for spot in waiting if spot.suggestion]
        undo_id = log_action(catalogue, suggested) if suggested else None
        for spot in suggested:
            read = spot.reading
            if spot.suggestion == "candidate":
                _apply(catalogue, spot, read.candidates[0].book.id)
            else:
                _apply(catalogue, spot, Details(read.title or "", read.authors, read.isbn))
        return Accepted(len(suggested), len(waiting) - len(suggested), undo_id)


def undo(catalogue: Catalogue, undo_id: int | None = None) -> list[Spot]:
    """Take back one action, by default the last, and give the spots that it had changed."""
    with catalogue.transaction():
        steps = take_action(catalogue, undo_id or last_action(catalogue) or 0)
        for former in steps:
            spot = get_spot(catalogue, former.spot_id)
            if spot.state == "gone":
                continue
            if former.state == "doubt":
                release_spot(catalogue, spot.id)
            elif not _is_already(catalogue, spot, former.book):
                _apply(catalogue, spot, former.book)
        return spots_by_id(catalogue, [former.spot_id for former in steps])


def outline_by_hand(catalogue: Catalogue, photo_id: int, corners: Corners) -> Spot:
    """A doubt for a book that was missed in a scan's photo."""
    photo = get_photo(catalogue, photo_id)
    if photo.place is None or not photo.counted:
        raise InvalidInputError("This photo is not counted at a place yet. Choose its place, then outline the book.")
    size = (photo.width, photo.height)
    quad = _clockwise(np.clip(corners, 0, size))
    sides = side_lengths(quad)
    pixels = PictureFile(PhotoFiles(catalogue.folder, photo.digest).full).decode("RGB")
    face_out = min(sides) / max(sides) >= _MIN_COVER_SHAPE
    observed = outlined(catalogue.folder, pixels, "cover" if face_out else "spine", quad / size, size)
    with catalogue.transaction():
        get_photo(catalogue, photo_id)
        for sighting in sightings_in_photo(catalogue, photo_id):
            if sighting.spot_id and sighting.observed.corners == observed.corners:
                return get_spot(catalogue, sighting.spot_id)
        spot_id = add_spot(catalogue, photo.place.id)
        add_sighting(catalogue, photo_id, observed, spot_id)
        update_order(catalogue, photo.place.id, photo_id, only=spot_id)
        choose_references(catalogue, photo.place.id)
        return get_spot(catalogue, spot_id)


def _is_already(catalogue: Catalogue, spot: Spot, book: int | Details | None) -> bool:
    if book is None or spot.book is None:
        return book is None and spot.state == "dismissed"
    if any(book == other.book.id and other.book.work_id == spot.book.work_id for other in spot.reading.candidates):
        return True
    return spot.book.id == (book if isinstance(book, int) else find_book(catalogue, book))


def _apply(catalogue: Catalogue, spot: Spot, book: int | Details | None, fill_cover: bool = True) -> None:
    if isinstance(book, int):
        get_book(catalogue, book)
    release_spot(catalogue, spot.id)
    if book is None:
        set_state(catalogue, spot.id, "dismissed")
        return
    book_id, made_book = (book, False) if isinstance(book, int) else find_or_add_book(catalogue, book)
    # A candidate stands for its work. A book that was sought out, typed or corrected is that very edition.
    confirms = spot.state == "doubt" and any(candidate.book.id == book for candidate in spot.reading.candidates)
    name_spot(catalogue, spot.id, book_id, any_edition=confirms, made_book=made_book)
    named = get_spot(catalogue, spot.id)
    learn_spine(catalogue, named, confirmed=True)
    if fill_cover:
        learn_cover(catalogue, named, chosen=False)


def _clockwise(quad: np.ndarray) -> np.ndarray:
    lengths, turns = edges_and_turns(quad)
    if not ((turns > 0).all() or (turns < 0).all()) or lengths.min() < _MIN_SIDE_PX:
        raise InvalidInputError("An outline needs four corners inside the photo, in order around the book.")
    return quad if turns[0] > 0 else quad[[0, 3, 2, 1]]
