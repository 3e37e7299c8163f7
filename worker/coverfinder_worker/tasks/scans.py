"""What the library does with a job's results: record them in a scan, or point to one book.

OpenCV and numba are imported on use, since the crawl worker and beat load this module too.
"""

from functools import cache
from typing import Any

from coverfinder.base.settings import Settings
from coverfinder.catalogue.books import get_book
from coverfinder.jobs.records import SEARCH_FOR_DOUBTS, USE_RESULTS
from coverfinder.library.photographed import Library
from coverfinder.scans.sittings import placing, scan_for_photos, scanning
from coverfinder.scans.store.proposals import doubt_to_search
from coverfinder.scans.store.scans import scan_of_job
from coverfinder_worker.running import Attempt, task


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
    with _library(run.settings) as library:
        catalogue = library.catalogue
        if find:
            outcome["photos"] = _point(run, library, find)
        if scan or place or place_id:
            with scanning(catalogue) as action:
                scan_id = scan or scan_of_job(catalogue, run.job.id)
                scan_id = scan_id or scan_for_photos(catalogue, place or "", place_id, exact_name)
                action.scan_id = scan_id
                outcome.update(scan_id=scan_id, photo_ids=_record(run, library, scan_id))
            _search_for_doubts(run, library)
    return outcome


@task("library.settle_scan")
def settle_scan(run: Attempt, scan: int) -> None:
    from coverfinder.scans import recording

    with _library(run.settings) as library:
        with placing(library.catalogue, scan):
            recording.settle_scan(library.catalogue, library.shelf_index, scan)
        _search_for_doubts(run, library)


def _search_for_doubts(run: Attempt, library: Library) -> None:
    if doubt_to_search(library.catalogue):
        run.jobs.start(SEARCH_FOR_DOUBTS)


def _point(run: Attempt, library: Library, book_id: int) -> list[Any]:
    from coverfinder.photos.photo import Photo
    from coverfinder.scans.locating import point_to

    book = get_book(library.catalogue, book_id)
    return [
        point_to(library.catalogue, library.shelf_index, book, Photo(upload.picture(), upload.name), result)
        for upload, result in run.matched()
    ]


def _record(run: Attempt, library: Library, scan_id: int) -> list[int]:
    from coverfinder.photos.photo import Photo

    matched, photo_ids = run.matched(), []
    for done, (upload, result) in enumerate(matched):
        run.progress("Recording", done, len(matched))
        photo = Photo(upload.picture(), upload.name)
        photo_ids.append(library.record(scan_id, photo, result, run.job.id))
    return photo_ids


@cache
def _library(settings: Settings) -> Library:
    """One a process, since it holds the index of shelves. Each task opens its catalogue afresh."""
    return Library(settings, keeps_index=False)
