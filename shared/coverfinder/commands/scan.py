"""`coverfinder scan`."""

from dataclasses import asdict
from pathlib import Path

import click

from coverfinder.base.settings import Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.place_names import place_name
from coverfinder.catalogue.places import ensure_place
from coverfinder.commands.output import (
    NOTHING_FOUND,
    PhotoFailures,
    json_option,
    photos_argument,
    print_table,
    progress_bars,
    say,
)
from coverfinder.recognition.results import PhotoResult
from coverfinder.scans.records import Change
from coverfinder.scans.reports import ScanReport, report_scan
from coverfinder.scans.review import accept_all
from coverfinder.scans.sittings import scanning
from coverfinder.scans.store.scans import finish_scan, open_scan
from coverfinder.scans.store.spots import Doubts


@click.command()
@click.option("--place", required=True, metavar="NAME", help='Where the photos were taken: "Study / Shelf 2".')
@click.option("--accept", is_flag=True, help="Take the suggestion for each doubtful book, as accept-all does.")
@json_option
@photos_argument
@click.pass_obj
def scan(settings: Settings, place: str, accept: bool, as_json: bool, photos: tuple[Path, ...]) -> None:
    """Record what stands at a place, and list what is new, missing or moved.

    Overlapping photos count each book once. Doubtful, missing and moved books wait for an answer in the app.
    """
    from coverfinder.indexing.updating import update_index
    from coverfinder.photos.photo import Photo
    from coverfinder.recognition.finder import Finder  # slow to import, and --help needs none of these
    from coverfinder.scans.recording import settle_scan, store_photo
    from coverfinder.scans.tracking.shelf_index import ShelfIndex

    name, scan_id = place_name(place), 0
    recorded: list[tuple[int, PhotoResult]] = []
    with (
        PhotoFailures(photos, as_json, **NOTHING_FOUND, changes=[]) as failures,
        Catalogue(settings.folder) as catalogue,
    ):
        with progress_bars() as progress, scanning(catalogue) as action:
            update_index(settings.folder, progress)
            finder, shelves = Finder(settings), ShelfIndex(settings.folder)
            for done, path in enumerate(photos):
                progress("Scanning", done, len(photos))
                with failures.of(path):
                    photo = Photo(path)
                    (result,) = finder.match([photo])
                    scan_id = action.scan_id = scan_id or open_scan(catalogue, ensure_place(catalogue, name))
                    photo_id = store_photo(catalogue, scan_id, photo, result)
                    settle_scan(catalogue, shelves, scan_id)
                    recorded.append((photo_id, result))
            if not recorded:
                return
            if accept:
                accept_all(catalogue, Doubts(scan_id=scan_id))
            finish_scan(catalogue, scan_id)
            update_index(settings.folder, progress)
        report = report_scan(catalogue, scan_id)
        if as_json:
            _print_lines(name, report, recorded, failures)
        elif report.changes:
            print_table(["Change", "Title", "Authors", ""], map(_row, report.changes))
        say(_summary(name, report))


def _print_lines(
    name: str, report: ScanReport, recorded: list[tuple[int, PhotoResult]], failures: PhotoFailures
) -> None:
    """Each change goes with the photo that shows it; one that an earlier scan showed, with the last."""
    own = {photo_id for photo_id, _ in recorded}
    for photo_id, result in recorded:
        changes = [
            change
            for change in report.changes
            if photo_id == (change.after.photo.id if change.after.photo.id in own else recorded[-1][0])
        ]
        line = {**asdict(result), "place": name, "scan_id": report.id, "photo_id": photo_id, "changes": changes}
        failures.print_json(result.photo, line)


def _row(change: Change) -> list[str]:
    other = change.other_place.name if change.other_place else None
    notes = {
        "new": other and f"another copy is at {other}",
        "moved": f"from {other or 'no place'} to {change.place.name}",
        "returned": f"was lent to {change.lent_to}",
    }
    return [change.kind, change.book.title, ", ".join(change.book.authors), notes.get(change.kind) or ""]


def _summary(name: str, report: ScanReport) -> str:
    kinds = [change.kind for change in report.changes]
    counts = {
        **{kind: kinds.count(kind) for kind in ("new", "missing", "moved", "returned")},
        "in doubt": report.doubts,
        "not seen this time": report.unchecked,
    }
    parts = [f"{report.books} {'book' if report.books == 1 else 'books'} seen"]
    parts += [f"{count} {what}" for what, count in counts.items() if count]
    waiting = report.doubts or set(kinds) - {"new"}
    return f"{name}: {', '.join(parts)}." + (" Answer in the app: `coverfinder serve`." if waiting else "")
