"""Downloading and building the reference."""

import time
from contextlib import suppress

from redis import RedisError

from coverfinder.reference.choices import choose, read_choices
from coverfinder.reference.store import ReferenceSummary
from coverfinder_crawler.reference.downloading import DOWNLOADING, download_reference
from coverfinder_worker.running import Attempt, task

_LOOK_EVERY_S = 0.5
_TURN_S = 120


class _StoppedError(Exception):
    pass


class _TurnOverError(Exception):
    pass


@task("crawl.download_reference")
def download(run: Attempt) -> ReferenceSummary | None:
    """None if the owner stopped it. While it downloads, it lets any other job on its queue go first now and then."""
    choices = read_choices(run.folder)
    if not choices.downloading:
        return None
    started_at = looked_at = time.monotonic()

    def watch(stage: str, done: int, total: int) -> None:
        nonlocal looked_at
        if time.monotonic() - looked_at < _LOOK_EVERY_S:
            return
        looked_at = time.monotonic()
        if read_choices(run.folder) != choices:
            raise _StoppedError
        with suppress(RedisError):  # the work itself needs no Redis
            run.progress(stage, done, total)
            if stage == DOWNLOADING and looked_at - started_at > _TURN_S and run.jobs.waiting_count(run.job.queue):
                raise _TurnOverError

    try:
        summary = download_reference(run.settings, choices.editions, watch)
    except _TurnOverError:
        run.change(lambda job: job.pass_to(download.name, {}))
        return None
    except _StoppedError:
        return None
    choose(run.folder, downloading=False)
    return summary
