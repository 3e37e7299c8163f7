"""Spines on which chosen text was read, recorded through the public API."""

from coverfinder.catalogue.places import ensure_place
from coverfinder.recognition.results import PhotoResult, Unknown
from coverfinder.scans.review import accept_all
from coverfinder.scans.store.scans import finish_scan, open_scan
from coverfinder.scans.store.spots import Doubts, spots_at_place
from tests.support.shelves import BOOKS, shot

SIZE = (560, 420)


def read(text, title=None, *authors, sureness=0.0, **more):
    """With no sureness it is as the first release stored it."""
    return {"text": text, "title": title, "authors": authors, "sureness": sureness, **more}


def record(library, *readings, place="Hall", seed=0):
    """Another seed is another view of the same shelf."""
    drawn = shot(BOOKS[: len(readings)], seed=seed, size=SIZE)
    found = [
        one(corners.tolist()) if callable(one) else Unknown(corners.tolist(), **one)
        for one, (_, corners) in zip(readings, drawn.books, strict=True)
    ]
    matches, unknown = ([one for one in found if isinstance(one, Unknown) == wanted] for wanted in (False, True))
    scan_id = open_scan(library.catalogue, ensure_place(library.catalogue, place))
    library.record(scan_id, drawn.photo(), PhotoResult("shelf.jpg", *SIZE, 0, matches, unknown))
    finish_scan(library.catalogue, scan_id)


def accept(library, *readings, place="Hall", as_first_release=False):
    """Gives the books, whether or not their proposals were sure. The first release had no mending."""
    record(library, *readings, place=place)
    spot_ids = [spot.id for spot in spots(library, place)]
    if as_first_release:
        for spot, one in zip(spots(library, place), readings, strict=True):
            library.catalogue.execute(
                "UPDATE sightings SET title = ?, authors = json_array(?), sureness = 0, judged = 0 WHERE spot_id = ?",
                (one["title"], "".join(one["authors"]), spot.id),
            )
        library.catalogue.execute("""UPDATE sightings SET authors = '[]' WHERE authors = '[""]'""")
    accept_all(library.catalogue, Doubts(spot_ids=spot_ids))
    return [spot.book for spot in spots(library, place)]


def spots(library, place="Hall"):
    return spots_at_place(library.catalogue, ensure_place(library.catalogue, place))


def shelf(library, place="Hall"):
    return [spot.book and (spot.book.title, *spot.book.authors) for spot in spots(library, place)]


def add_list(library, *rows, heading="title,author"):
    path = library.settings.folder.root.parent / "list.csv"
    path.write_text("\n".join([heading, *rows]))
    library.add(path)
