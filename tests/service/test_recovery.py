"""Job records and their recovery, on a real Redis."""

import time

import pytest

from coverfinder.jobs import workflow
from coverfinder.jobs.presence import MAX_SILENCE_S, Presence, live_workers
from coverfinder.jobs.records import Job
from coverfinder.jobs.recovery import MAX_ATTEMPTS, Recovery, excuse
from coverfinder.jobs.store import JobStore
from tests.support.service import bare_redis, until


@pytest.fixture
def jobs(tmp_path):
    with bare_redis(tmp_path) as redis:
        yield JobStore(redis, lambda task, arguments: redis.lpush("library", *arguments))


def claim(jobs, worker):
    return jobs.change(jobs.redis.rpop("library"), lambda job: workflow.claim(job, worker), held_by=None)


def announce(jobs, presence, worker):
    until(lambda: presence.stay(0.01) or worker in live_workers(jobs.redis), timeout_s=30)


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
    with Presence(jobs.redis, "library:me") as presence:
        announce(jobs, presence, "library:me")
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


def test_only_crashes_count_as_tries(jobs):
    job, other = (jobs.add(Job("library.task")) for _ in range(2))
    for _ in range(MAX_ATTEMPTS):
        for _ in range(2):
            job_id = jobs.redis.lindex("library", -1)
            claim(jobs, "library:stopped:child" if job_id == job.id else "library:crashed:child")
        excuse(jobs, "library:stopped")
        sweep(jobs)
    assert jobs.get(job.id).waiting and jobs.get(other.id).error.code == "worker_lost"


def test_a_match_worker_that_falls_silent_with_its_connection_open_loses_its_job(jobs, monkeypatch):
    job = jobs.add(Job("library.task"))
    claim(jobs, "match:remote")
    with Presence(jobs.redis, "match:remote") as presence:
        announce(jobs, presence, "match:remote")
        sweep(jobs)
        assert not jobs.get(job.id).waiting

        with monkeypatch.context() as patch:  # as if this were its last word, some time ago
            patch.setattr(jobs.redis, "time", lambda: (int(time.time()) - MAX_SILENCE_S - 1, 0))
            until(lambda: presence.stay(0.01) or not live_workers(jobs.redis), timeout_s=30)
        assert len(jobs.redis.pubsub_channels()) == 1
        sweep(jobs)
        assert jobs.get(job.id).waiting
        announce(jobs, presence, "match:remote")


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
