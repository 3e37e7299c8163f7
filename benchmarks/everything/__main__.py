"""`python -m benchmarks.everything DATA WORK [commands] [routes] [pages]`. WORK keeps the libraries between runs.

It ends with status 1 if the product has a command, route or page that was not timed.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.everything import commands, pages, routes
from benchmarks.everything.libraries import LARGE, SMALL, fresh_library
from benchmarks.everything.stopwatch import Stopwatch

PARTS = {"commands": commands, "routes": routes, "pages": pages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", help="by default, all")
    arguments = parser.parse_args()
    untimed = []
    for name in arguments.parts or PARTS:
        watches = {size: Stopwatch() for size in (SMALL, LARGE)}
        for size, watch in watches.items():
            with fresh_library(arguments.data.resolve(), arguments.work.resolve(), size) as library:
                untimed += PARTS[name].time_all(library, watch)
        print(f"\n{name:62}{'small':>10}{'large':>10}")
        for label, small_ms in watches[SMALL].times_ms.items():
            print(f"{label:62}{small_ms:10,.0f}{watches[LARGE].times_ms[label]:10,.0f} ms", flush=True)
    if untimed:
        sys.exit(f"not timed: {', '.join(sorted(set(untimed)))}")


main()
