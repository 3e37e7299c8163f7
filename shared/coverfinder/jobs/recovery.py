"""Finds the jobs that a crash has stranded, and queues them again.

Celery would return a dead worker's messages only after an hour, and would try a photo that kills its worker for ever.
"""

from collections import Counter

from coverfinder.base.errors import Problem
from coverfinder.jobs import workflow
from coverfinder.jobs.broker import QUEUES
from coverfinder.jobs.presence import live_workers
from coverfinder.jobs.records import Job
from coverfinder.jobs.store import JobStore

MAX_ATTEMPTS = 3

_SWEEPS_TO_BE_SURE = 3  # a job on its way to a worker, or a worker that is reconnecting, looks stranded for a moment


class Recovery:
    """Any number of workers may sweep at once."""

    def __init__(self, jobs: JobStore, worker: str) -> None:
        self._jobs, self._worker = jobs, worker
        self._suspected: Counter[tuple[str, str | None]] = Counter()

    def sweep(self, in_hand: str | None) -> None:
        """`in_hand` is the job that this worker is running: any other in its name was dropped while Redis was away."""
        alive = live_workers(self._jobs.redis)
        stranded: list[tuple[str, str | None]] = [
            (job_id, worker)
            for job_id, worker in self._jobs.running().items()
            if worker not in alive or (worker == self._worker and job_id != in_hand)
        ]
        stranded += [(job_id, None) for queue in QUEUES for job_id in self._jobs.without_message(queue)]
        self._suspected = Counter({suspect: self._suspected[suspect] + 1 for suspect in stranded})
        for (job_id, worker), sweeps in self._suspected.items():
            if sweeps % _SWEEPS_TO_BE_SURE == 0:
                self._jobs.change(job_id, _release, held_by=worker)


def excuse(jobs: JobStore, worker: str) -> None:
    """That worker has been asked to stop, so whatever its processes leave unfinished is not to blame."""

    def forget_attempts(job: Job) -> None:
        job.attempts = 0

    for job_id, process in jobs.running().items():
        if process.startswith(worker):
            jobs.change(job_id, forget_attempts, held_by=process)


def _release(job: Job) -> None:
    job.worker = None
    if job.attempts >= MAX_ATTEMPTS:
        workflow.give_up(
            job, Problem("worker_lost", f"{workflow.subject(job)} stopped its worker on each of {MAX_ATTEMPTS} tries.")
        )
