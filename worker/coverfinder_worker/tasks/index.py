"""The index's tasks."""

from typing import Any

from coverfinder.base.progress import unreported
from coverfinder.indexing import updating
from coverfinder.jobs.records import MATCH, UPDATE_INDEX
from coverfinder_worker.index_upkeep import MAINTAIN_INDEX, REPAIR_INDEX, refresh_index
from coverfinder_worker.running import Attempt, task


@task(UPDATE_INDEX)
def update_index(run: Attempt) -> None:
    refresh_index(run, run.progress)


@task(MAINTAIN_INDEX)
def maintain_index(run: Attempt) -> None:
    updating.maintain_index(run.folder, run.progress)


@task(REPAIR_INDEX)
def repair_index(run: Attempt, then: dict[str, Any]) -> None:
    """A match job that met a damaged index comes here, and then goes back."""
    refresh_index(run, unreported)  # the job's progress counts its photos, and says where to go on
    run.change(lambda job: job.pass_to(MATCH, then))
