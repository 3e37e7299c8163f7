"""What a build costs: `python -m benchmarks.reference.scale DUMPS LIBRARY`. The reference is left in LIBRARY."""

import resource
import sys
import time
from pathlib import Path

import numpy as np

from coverfinder.base.garbage_collection import collect_seldom
from coverfinder.base.settings import DataFolder
from coverfinder.reference.building import build_reference
from coverfinder.reference.location import reference_file
from coverfinder.reference.store import Reference

TYPED = ("t", "th", "the h", "hist", "history of the w", "john sm", "introduction to c", "love", "summary of the")


def main(dumps: Path, folder: DataFolder) -> None:
    collect_seldom()
    ended_s = {}
    summary = build_reference(folder, dumps, lambda stage, *_: ended_s.update({stage: time.process_time()}))
    cpu_s, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for stage, taken_s in zip(ended_s, np.diff([0, *ended_s.values()]), strict=True):
        print(f"{stage}: {taken_s:.1f} CPU s")
    print(f"{summary.works:,} works, {summary.translations:,} translated titles, {summary.isbns:,} ISBNs")
    print(f"{summary.works / cpu_s:,.0f} works a CPU second (target 30,000)")
    print(f"peak memory {peak / (2**20 if sys.platform == 'darwin' else 2**10):,.0f} MB (target 2,000)")
    print(f"{reference_file(folder).stat().st_size / summary.works:.0f} bytes a work (target 150)")
    reference, times_ms = Reference(reference_file(folder)), []
    for typed in TYPED:
        start = time.process_time()
        reference.complete(typed)
        times_ms.append(1000 * (time.process_time() - start))
    print(f"completion: median {np.median(times_ms):.1f} ms, slowest {max(times_ms):.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), DataFolder(Path(sys.argv[2])))
