import io

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.jobs.records import MATCH, Job
from coverfinder.jobs.store import JobStore
from coverfinder.jobs.uploads import uploads_of
from coverfinder_worker.matching import Matcher
from coverfinder_worker.running import Attempt
from tests.support.service import bare_redis


def test_covers_can_be_polled_before_the_spines_are_read(library, photo, title, tmp_path):
    settings, polled = Settings(DataFolder(library(tmp_path / "data"))), []

    class Polled(JobStore):
        def change(self, job_id, edit, **holder):
            changed = super().change(job_id, edit, **holder)
            polled.append(self.get(job_id))
            return changed

    with bare_redis(settings.folder.root) as redis:
        jobs = Polled(redis, lambda *_: None)
        job = Job(MATCH, {"only": None, "together": False, "use": None}, ["a.jpg"], state="running", worker="me")
        uploads_of(settings.folder, job)[0].store(io.BytesIO(photo))
        Matcher(settings, processes=1).match(Attempt(settings, jobs, jobs.add(job)), **job.arguments)

    assert [(job.state, job.results[0].matches[0].book.title) for job in polled] == [
        ("running", title),
        ("done", title),
    ]
