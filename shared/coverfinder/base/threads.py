"""Work on many items, a thread to a core. The libraries that do it release the GIL."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from coverfinder.base.progress import Progress, unreported

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_A_CORE = 4


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from joblib import cpu_count  # slow to import, and most commands never ask

    return cpu_count()


def in_threads(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    stage: str = "",
    progress: Progress = unreported,
    *,
    threads: int | None = None,
    prepare_thread: Callable[[], object] | None = None,
) -> Iterator[Result]:
    """Results in the order of `items`. Only a few are made ahead, so memory stays flat and Ctrl-C is prompt."""
    threads = threads or (cores() if len(items) > 1 else 1)
    with ThreadPoolExecutor(threads, initializer=prepare_thread) as pool:
        ahead: deque[Future[Result]] = deque()
        for done in range(len(items)):
            ahead.extend(pool.submit(work, item) for item in items[done + len(ahead) : done + _AHEAD_A_CORE * threads])
            result = ahead.popleft().result()
            progress(stage, done + 1, len(items))
            yield result
