"""What the library does with a job's results: record them in a scan, or point to one book.

OpenCV and numba are imported on use, since the crawl worker and beat load this module too.
"""

from functools import cache
from typing import TYPE_CHECKING, Any

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.books import get_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.jobs.records import USE_RESULTS
from coverfinder.scans.sittings import placing, scan_for_photos, scanning
from coverfinder.scans.store.scans import scan_of_job
from coverfinder_worker.running import Attempt, task

if TYPE_CHECKING:
    from coverfinder.scans.tracking.shelf_index import ShelfIndex


@task(USE_RESULTS)
def use_results(
    run: Attempt,
    place: str | None,
    scan: int | None,
    find: int | None,
    place_id: int | None = None,
    exact_name: bool = False,
) -> dict[str, Any]:
    outcome: dict[str, Any] = {}
    with Catalogue(run.folder) as catalogue:
        if find:
            outcome["photos"] = _point(run, catalogue, find)
        if scan or place or place_id:
            with scanning(catalogue) as action:
                scan_id = scan or scan_of_job(catalogue, run.job.id)
                scan_id = scan_id or scan_for_photos(catalogue, place or "", place_id, exact_name)
                action.scan_id = scan_id
                outcome.update(scan_id=scan_id, photo_ids=_record(run, catalogue, scan_id))
    return outcome


@task("library.settle_scan")
def settle_scan(run: Attempt, scan: int) -> None:
    from coverfinder.scans import recording

    with Catalogue(run.folder) as catalogue, placing(catalogue, scan):
        recording.settle_scan(catalogue, _shelf_index(run.folder), scan)


def _point(run: Attempt, catalogue: Catalogue, book_id: int) -> list[Any]:
    from coverfinder.photos.photo import Photo
    from coverfinder.scans.locating import point_to

    book, index = get_book(catalogue, book_id), _shelf_index(run.folder)
    return [
        point_to(catalogue, index, book, Photo(upload.picture(), upload.name), result)
        for upload, result in run.matched()
    ]


def _record(run: Attempt, catalogue: Catalogue, scan_id: int) -> list[int]:
    from coverfinder.photos.photo import Photo
    from coverfinder.scans import recording

    matched, photo_ids = run.matched(), []
    for done, (upload, result) in enumerate(matched):
        run.progress("Recording", done, len(matched))
        photo = Photo(upload.picture(), upload.name)
        photo_ids.append(recording.store_photo(catalogue, scan_id, photo, result, run.job.id))
        recording.settle_scan(catalogue, _shelf_index(run.folder), scan_id)
    return photo_ids


@cache
def _shelf_index(folder: DataFolder) -> "ShelfIndex":
    from coverfinder.scans.tracking.shelf_index import ShelfIndex

    return ShelfIndex(folder)
