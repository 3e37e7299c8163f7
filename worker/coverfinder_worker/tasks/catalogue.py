"""Adding uploaded covers and lists, and the nightly copy of the catalogue."""

from dataclasses import asdict, replace
from typing import Any

from celery.schedules import crontab
from filelock import FileLock

from coverfinder.backup.nightly import back_up_nightly
from coverfinder.base.settings import Settings
from coverfinder.catalogue.cover_files import CoverFile, add_cover_files
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history.actors import SERVICE, acting_as
from coverfinder.lists import importing
from coverfinder.lists.entries import ListOptions
from coverfinder.lists.reading import read_list_file
from coverfinder.lists.summary import ImportSummary
from coverfinder.scans.mending.passes import Mended, mend
from coverfinder_worker.index_upkeep import MEND_RECORDS, refresh_index
from coverfinder_worker.running import Attempt, task

MAX_LINES_REPORTED = 100


@task("library.add_covers")
def add_covers(run: Attempt) -> dict[str, Any]:
    failed: list[str] = []
    files = [CoverFile(upload.path, upload.name) for upload in run.uploads]
    with Catalogue(run.folder) as catalogue:
        summary = add_cover_files(catalogue, files, lambda error: failed.append(str(error)), run.progress)
    return asdict(summary) | {"failed": failed}


@task("upkeep.import_list")  # not on the library's queue, where it would hold up every scan
def import_list(run: Attempt, shelves: list[str] | None, options: dict[str, Any], overrule: bool) -> ImportSummary:
    run.progress("Reading the list", 0, 0)
    listed = read_list_file(run.uploads[0].path, run.uploads[0].name, ListOptions(**options))
    with Catalogue(run.folder) as catalogue:
        summary = importing.import_list(catalogue, listed, shelves, overrule=overrule, progress=run.progress)
    return replace(
        summary, problems=summary.problems[:MAX_LINES_REPORTED], reasons=summary.reasons[:MAX_LINES_REPORTED]
    )


@task(MEND_RECORDS)
def mend_records(run: Attempt) -> Mended:
    """A job of its own, so that no import or edit waits for it."""
    with acting_as(SERVICE), FileLock(run.folder.service / "mending.lock"), Catalogue(run.folder) as catalogue:
        mended = mend(catalogue, run.progress)
    if mended.records:  # one that has been renamed may turn out to be a listed book
        refresh_index(run, run.progress)
        run.jobs.start(MEND_RECORDS)
    return mended


@task("upkeep.back_up")
def back_up(run: Attempt) -> str:
    return back_up_nightly(run.folder).name


def schedule(settings: Settings) -> dict[str, dict[str, Any]]:
    """Beat makes up at its next start for a night on which the machine was off."""
    return {"nightly backup": {"task": back_up.name, "schedule": crontab(hour=2, minute=30)}}
