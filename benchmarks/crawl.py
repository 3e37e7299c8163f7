"""Times a first crawl of an OPDS feed on loopback, with the rate limit off, and a repeat over the unchanged feed.

    python -m benchmarks.crawl DATA_FOLDER [--first 500] [--repeat 10000]

DATA_FOLDER is for scratch: the covers, and the library for the repeat, are made in it once.
"""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

from PIL import Image

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.indexing.updating import update_index
from coverfinder.sample.books import SampleBook, made_up_books
from coverfinder.sample.covers import draw_cover
from coverfinder.sources import registry
from coverfinder.sources.records import SourceOptions
from coverfinder.sources.store import sources
from coverfinder.sources.urls import origin_of
from coverfinder_crawler.crawling import Crawler
from coverfinder_crawler.network.fetcher import Fetcher, FetchLimits
from tests.support.sites import Site, atom_book, atom_feed, jpeg_reply

PAGE_SIZE = 30  # as Calibre's


def full_size_cover(book: SampleBook) -> Image.Image:
    return draw_cover(book, height_px=1000)


def quick_cover(book: SampleBook) -> Image.Image:
    """A repeat reads no cover, so a few random patches will do, and shorten the setting up."""
    return Image.frombytes("RGB", (5, 7), Random(book.seed).randbytes(105)).resize((70, 100))


def drawn_covers(scratch: Path, count: int, draw: Callable[[SampleBook], Image.Image]) -> Path:
    folder = scratch / draw.__name__
    folder.mkdir(parents=True, exist_ok=True)
    for number, book in enumerate(made_up_books(count)):
        if not (path := folder / f"{number}.jpg").exists():
            draw(book).save(path, quality=90)
    return folder


def serve(covers: Path, count: int, port: int, parent: Connection) -> None:
    """In a process of its own. A message turns the ETags on or off, and gets the count of images since the last."""
    books = made_up_books(count)
    entries = [atom_book(book.title, book.author, f"/covers/{number}.jpg") for number, book in enumerate(books)]
    feeds = {
        f"/opds?from={start}": atom_feed(
            *entries[start : start + PAGE_SIZE],
            next_page=f"/opds?from={start + PAGE_SIZE}" if start + PAGE_SIZE < count else None,
        )
        for start in range(0, count, PAGE_SIZE)
    }
    images = {f"/covers/{number}.jpg": jpeg_reply((covers / f"{number}.jpg").read_bytes()) for number in range(count)}
    with Site(feeds | images, port=port) as site:
        parent.send(site.url)
        while True:
            etag = parent.recv()
            for feed in feeds.values():
                feed.etag = etag
            parent.send(len(site.paths("/covers")))
            site.requests.clear()


@contextmanager
def served(covers: Path, count: int, port: int = 0) -> Iterator[tuple[str, Connection]]:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(covers, count, port, theirs))
    server.start()
    try:
        yield ours.recv(), ours
    finally:
        server.kill()


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s", flush=True)


def first_crawl(folder: DataFolder, url: str) -> None:
    shutil.rmtree(folder.root, ignore_errors=True)
    with Catalogue(folder) as catalogue:
        source = registry.add_source(catalogue, registry.read_address(f"{url}/opds?from=0"), SourceOptions(rate=0))
        run = Crawler(Settings(folder), catalogue).crawl(source)
    print(f"  {run.state}: {run.counts}")


def time_first(scratch: Path, count: int) -> None:
    folder = DataFolder(scratch / "first")
    with served(drawn_covers(scratch, count, full_size_cover), count) as (url, _):
        with timed(f"Fetching alone, {count:,} covers"), Fetcher([url], FetchLimits(rate=0)) as fetcher:
            for number in range(count):
                fetcher.get(f"{url}/covers/{number}.jpg", 1 << 25)
        with timed("First crawl: fetching, checking and storing"):
            first_crawl(folder, url)
    with timed("Indexing"):
        update_index(folder)


def time_repeat(scratch: Path, count: int) -> None:
    folder = DataFolder(scratch / f"repeat-{count}")
    with Catalogue(folder) as catalogue:
        crawled = [source for source in sources.list_sources(catalogue) if source.run and source.run.state == "done"]
    port = origin_of(crawled[0].location).port if crawled else 0
    with served(drawn_covers(scratch, count, quick_cover), count, port) as (url, server):
        if not crawled:
            first_crawl(folder, url)
        update_index(folder)
        for etag, feed in ((True, "a feed with ETags"), (False, "a feed without")):
            server.send(etag)
            server.recv()
            with timed(f"Repeat, as `coverfinder crawl`, over {feed}"):
                env = {**os.environ, "COVERFINDER_DATA": str(folder.root)}
                subprocess.run([sys.executable, "-m", "coverfinder", "crawl"], env=env, check=True)
            server.send(etag)
            print(f"  images asked for: {server.recv()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--first", type=int, default=500, help="covers in the first crawl; 0 skips it")
    parser.add_argument("--repeat", type=int, default=10_000, help="covers in the repeat; 0 skips it")
    arguments = parser.parse_args()
    scratch = arguments.data_folder.absolute() / "crawl-benchmark"
    if arguments.first:
        time_first(scratch, arguments.first)
    if arguments.repeat:
        time_repeat(scratch, arguments.repeat)


if __name__ == "__main__":
    main()
