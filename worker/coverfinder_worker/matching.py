"""The match queue's task. It needs Redis and the data folder's files, which it only reads."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

from coverfinder.base.errors import CoverfinderError, DamagedIndexError
from coverfinder.base.settings import Settings
from coverfinder.base.threads import cores
from coverfinder.jobs import workflow
from coverfinder.jobs.records import UPDATE_INDEX, Job, JobPhotoResult, JobProgress
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.recognition.finder import Finder, MatchOptions
from coverfinder.recognition.results import PhotoResult
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder_worker.index_upkeep import REPAIR_INDEX
from coverfinder_worker.running import Attempt

_INDEX_PATIENCE_S = 10  # a long import can hold up the library queue; then a photo makes do with the index as it is


class Matcher:
    def __init__(self, settings: Settings, processes: int) -> None:
        self._settings, self._processes = settings, processes

    @cached_property
    def _finder(self) -> Finder:
        """Made after the fork: OpenCV and ONNX Runtime lose their threads across one."""
        # Reading takes seconds, and one photo is often all there is. Its threads, unlike OpenCV's, sleep when idle.
        return Finder(self._settings, threads=max(1, cores() // self._processes), reading_threads=cores())

    def warm_up(self) -> None:
        """Loads the index and the compiled code, so that the first photo is as quick as the rest."""
        with suppress(CoverfinderError):  # the first job will meet the same fault, and report or repair it
            self._finder.match([Photo(as_jpeg(draw_cover(CLASSICS[0], 320)))], MatchOptions(only="covers"))

    def match(
        self, run: Attempt, only: Literal["covers", "spines"] | None, together: bool, use: Any, repaired: bool = False
    ) -> None:
        done = run.job.progress.done
        if not done:
            run.jobs.wait_for(UPDATE_INDEX, _INDEX_PATIENCE_S)  # a book added a moment ago is to be found
        photos = [Photo(upload.path, upload.name) for upload in run.uploads[workflow.photos_in_hand(run.job)]]

        def show_partial(results: list[PhotoResult]) -> None:
            progress = JobProgress("Reading spines", done, len(run.uploads))
            run.report(progress, run.job.results[:done] + _for_job(results))

        try:
            results = self._finder.match(photos, MatchOptions(only=only, together=together), show_partial)
        except DamagedIndexError:
            if repaired:
                raise
            run.change(_send_for_repair)
        else:
            run.change(lambda job: workflow.record_photos(job, _for_job(results)))


def _send_for_repair(job: Job) -> None:
    job.pass_to(REPAIR_INDEX, {"then": {**job.arguments, "repaired": True}})


def _for_job(results: list[PhotoResult]) -> list[JobPhotoResult]:
    return [JobPhotoResult(**vars(result)) for result in results]
