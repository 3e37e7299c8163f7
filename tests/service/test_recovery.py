"""Job records and their recovery, on a real Redis."""

import pytest

from coverfinder.jobs import workflow
from coverfinder.jobs.presence import channel_of
from coverfinder.jobs.records import Job
from coverfinder.jobs.recovery import MAX_ATTEMPTS, Recovery
from coverfinder.jobs.store import JobStore
from tests.support.service import bare_redis


@pytest.fixture
def jobs(tmp_path):
    with bare_redis(tmp_path) as redis:
        yield JobStore(redis, lambda task, arguments: redis.lpush("library", *arguments))


def claim(jobs, worker):
    return jobs.change(jobs.redis.rpop("library"), lambda job: workflow.claim(job, worker), held_by=None)


def sweep(jobs, times=3, in_hand=None):
    recovery = Recovery(jobs, "library:me")
    for _ in range(times):
        recovery.sweep(in_hand)


def test_only_the_job_whose_message_was_lost_is_sent_again(jobs):
    lost, kept = (jobs.add(Job("library.task")).id for _ in range(2))
    jobs.redis.rpop("library")
    sweep(jobs, times=2)
    assert jobs.redis.llen("library") == 1
    sweep(jobs, times=9)
    assert jobs.redis.lrange("library", 0, -1) == [lost, kept]


def test_a_live_workers_job_is_left_alone_unless_it_has_dropped_it(jobs):
    with jobs.redis.pubsub() as presence:
        presence.subscribe(channel_of(jobs.redis, "library:me"))
        presence.get_message(timeout=60)
        job = jobs.add(Job("library.task"))
        claim(jobs, "library:me")
        sweep(jobs, in_hand=job.id)
        assert jobs.get(job.id).worker == "library:me"
        sweep(jobs, in_hand=None)
        assert jobs.get(job.id).waiting


def test_a_job_that_outlives_every_worker_fails_in_the_end(jobs):
    job = jobs.add(Job("library.task"))
    for _ in range(MAX_ATTEMPTS):
        assert claim(jobs, "library:dead")
        sweep(jobs)
    assert jobs.get(job.id).error.code == "worker_lost"
    assert not jobs.running() and not jobs.waiting_count("library")


def test_a_worker_that_was_given_up_for_dead_cannot_overwrite_its_successor(jobs):
    job = jobs.add(Job("library.task"))
    claim(jobs, "library:slow")
    sweep(jobs)
    claim(jobs, "library:next")
    assert jobs.change(job.id, lambda job: job.finish("stale"), held_by="library:slow") is None
    assert jobs.change(job.id, lambda job: job.finish("fresh"), held_by="library:next").outcome == "fresh"


def test_a_task_that_is_still_waiting_is_not_queued_twice(jobs):
    first = jobs.start("library.task")
    assert jobs.start("library.task").id == first.id != jobs.start("library.task", {"other": 1}).id
    claim(jobs, "library:me")
    assert jobs.start("library.task").id != first.id
