"""How a job moves on. A match job takes a photo a turn, so that it holds up no other and a bad photo fails alone."""

from coverfinder.base.errors import Problem
from coverfinder.jobs.records import MATCH, USE_RESULTS, Job, JobPhotoResult, JobProgress

_MATCHING = "Finding books"


def claim(job: Job, worker: str) -> None:
    job.state, job.worker, job.attempts = "running", worker, job.attempts + 1
    if job.task == MATCH:
        job.progress = JobProgress(_MATCHING, job.progress.done, len(job.files))
    elif job.progress == JobProgress():
        job.progress = JobProgress("Starting")


def photos_in_hand(job: Job) -> slice:
    return slice(job.progress.done, len(job.files) if job.arguments["together"] else job.progress.done + 1)


def record_photos(job: Job, results: list[JobPhotoResult]) -> None:
    """Ends a turn of a match job, and perhaps the job."""
    job.results[job.progress.done :] = results
    job.progress = JobProgress(_MATCHING, len(job.results), len(job.files))
    problems = [result.error for result in job.results if result.error]
    if len(job.results) < len(job.files):
        job.pass_to(MATCH, job.arguments)
    elif len(problems) == len(job.results):
        job.fail(problems[0])
    elif use := job.arguments["use"]:
        job.pass_to(USE_RESULTS, use)
    else:
        job.finish(None)


def give_up(job: Job, problem: Problem) -> None:
    """On the photos in hand, if it is a match job, or else on the job."""
    if job.task == MATCH:
        names = job.files[photos_in_hand(job)]
        record_photos(job, [JobPhotoResult.failed(name, problem) for name in names])
    else:
        job.fail(problem)


def subject(job: Job) -> str:
    """What it is working on, for a message."""
    return ", ".join(job.files[photos_in_hand(job)]) if job.task == MATCH else "The job"
