"""Numerical work on many pictures, a core each."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from coverfinder.base.errors import CoverfinderError, failing_alone
from coverfinder.base.progress import Progress, unreported
from coverfinder.base.threads import Item, Result, in_threads
from coverfinder.photos.photo import Photo


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], stage: str = "", progress: Progress = unreported
) -> Iterator[Result]:
    """As `in_threads`, for work whose libraries would each start a thread for every core."""
    # BLAS has one limit for the process; OpenMP, which PyTorch uses, has one for each thread.
    with threadpool_limits(1, "blas"):
        yield from in_threads(work, items, stage, progress, prepare_thread=_one_openmp_thread)


def _one_openmp_thread() -> None:
    if torch := sys.modules.get("torch"):
        torch.get_num_threads()  # PyTorch sets a thread's limit on first use, which would undo ours
    threadpool_limits(1, "openmp")


def for_each_photo(
    work: Callable[[Photo], Result],
    paths: Sequence[Path],
    on_error: Callable[[CoverfinderError], None],
    stage: str = "",
    progress: Progress = unreported,
) -> Iterator[tuple[Path, Result]]:
    """Each path with its result, in order. A bad file goes to `on_error` and stops nothing."""

    def attempt(path: Path) -> Result | CoverfinderError:
        try:
            with failing_alone(path):
                return work(Photo(path))
        except CoverfinderError as error:
            return error

    for path, outcome in zip(paths, in_parallel(attempt, paths, stage, progress), strict=True):
        if isinstance(outcome, CoverfinderError):
            on_error(outcome)
        else:
            yield path, outcome
