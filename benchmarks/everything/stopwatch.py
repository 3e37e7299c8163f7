"""Wall-clock times, by label."""

import sys
import time
from collections.abc import Callable
from statistics import median
from typing import TypeVar

Result = TypeVar("Result")


class Stopwatch:
    def __init__(self) -> None:
        self.times_ms: dict[str, float] = {}

    def time(self, label: str, work: Callable[[], Result], repeats: int = 1) -> Result:
        """Keeps the median, and gives the last result."""
        times_ms = []
        for _ in range(repeats):
            start = time.perf_counter()
            result = work()
            times_ms.append((time.perf_counter() - start) * 1000)
        self.note(label, median(times_ms))
        return result

    def note(self, label: str, time_ms: float) -> None:
        self.times_ms[label] = time_ms
        print(f"{time_ms:10,.0f} ms  {label}", file=sys.stderr, flush=True)
