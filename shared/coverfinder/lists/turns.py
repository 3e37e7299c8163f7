"""Long writing in short transactions, so that whoever edits meanwhile waits well under a second."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from coverfinder.base.progress import Progress
from coverfinder.catalogue.database import Catalogue

Item = TypeVar("Item")

_TURN_S = 0.4
_GAP_S = 0.11  # SQLite has no queue: a waiting writer tries again every 100 ms at the longest
_FIRST_STEP, _LONGEST_STEP = 100, 2000
_STEP_S = 0.1


def write_in_turns(
    catalogue: Catalogue, items: Sequence[Item], write: Callable[[Sequence[Item]], None], stage: str, progress: Progress
) -> None:
    """Calls `write` on one slice after another, each inside a transaction."""
    usual_pages = catalogue.value("PRAGMA wal_autocheckpoint")
    catalogue.execute("PRAGMA wal_autocheckpoint = 0")  # that work fills the gaps instead
    done, step = 0, _FIRST_STEP
    try:
        while done < len(items):
            progress(stage, done, len(items))
            with catalogue.transaction():
                turn_ends = time.monotonic() + _TURN_S
                while done < len(items) and (started := time.monotonic()) < turn_ends:
                    write(items[done : done + step])
                    done += step
                    step = min(_LONGEST_STEP, 1 + int(step * min(2, _STEP_S / (time.monotonic() - started + 1e-6))))
            if done < len(items) and not catalogue.connection.in_transaction:
                gap_ends = time.monotonic() + _GAP_S
                catalogue.execute("PRAGMA wal_checkpoint(PASSIVE)")
                time.sleep(max(0, gap_ends - time.monotonic()))
    finally:
        catalogue.execute(f"PRAGMA wal_autocheckpoint = {usual_pages:d}")
