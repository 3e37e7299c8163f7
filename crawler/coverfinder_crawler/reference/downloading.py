"""Fetching Open Library's dumps, resumably, and building the reference from them."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.filesize import decimal

from coverfinder.base.errors import TooLargeError
from coverfinder.base.progress import Progress, unreported
from coverfinder.base.settings import Settings
from coverfinder.reference.building import build_reference
from coverfinder.reference.choices import DownloadSize, free_bytes, usual_dump_bytes
from coverfinder.reference.dumps import READER_KINDS, DumpError
from coverfinder.reference.location import changing_reference, downloaded_bytes, downloads_folder
from coverfinder.reference.store import ReferenceSummary
from coverfinder_crawler.errors import FetchError, ForbiddenError, GoneError, quotable
from coverfinder_crawler.network.large_files import open_stream

Result = TypeVar("Result")

DOWNLOADING = "Downloading"
RETRY_PAUSES_S = (2, 10, 60)

_DATE = re.compile(r"_(\d{4}-\d\d-\d\d)\.txt\.gz")


@dataclass(frozen=True)
class _RemoteDump:
    """Its date and size are in the name of the file, so that one month's bytes are never added to another's."""

    kind: str
    url: str  # redirects to the newest
    date: str
    size: int
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / f"ol_dump_{self.kind}_{self.date}_{self.size}.txt.gz"

    @property
    def unfinished(self) -> Path:
        return self.path.with_name(f"{self.path.name}.part")

    @property
    def held(self) -> int:
        return next((path.stat().st_size for path in (self.path, self.unfinished) if path.exists()), 0)


def download_reference(settings: Settings, editions: bool, progress: Progress = unreported) -> ReferenceSummary:
    """Carries on from what an earlier call left, however that ended: `progress` may raise to stop it."""
    folder, downloads = settings.folder, downloads_folder(settings.folder)
    with changing_reference(folder):
        downloads.mkdir(exist_ok=True)
        dumps = list(_newest_dumps(settings, editions, progress))
        for stale in set(downloads.iterdir()) - {path for dump in dumps for path in (dump.path, dump.unfinished)}:
            stale.unlink()
        size = DownloadSize.of({dump.kind: dump.size for dump in dumps})
        if (needed := size.disk_bytes - downloaded_bytes(folder)) > (free := free_bytes(folder)):
            raise TooLargeError(
                f"the reference needs {decimal(needed)} of disk to be built, and {decimal(free)} are free"
            )
        before = 0
        for dump in dumps:
            _patiently(dump.url, partial(_fetch, dump, before, size.download_bytes, progress), progress, dump)
            before += dump.size
        try:
            summary = build_reference(folder, downloads, progress)
        except DumpError as error:
            error.path.unlink()  # so that the next try fetches it again
            raise
        shutil.rmtree(downloads)
    return summary


def _newest_dumps(settings: Settings, editions: bool, progress: Progress) -> Iterator[_RemoteDump]:
    for kind in usual_dump_bytes(editions):
        url = f"{settings.open_library_url.rstrip('/')}/data/ol_dump_{kind}_latest.txt.gz"
        with suppress(GoneError) if kind in READER_KINDS else nullcontext():
            yield _patiently(url, partial(_newest, kind, url, downloads_folder(settings.folder)), progress)


def _newest(kind: str, url: str, folder: Path) -> _RemoteDump:
    with open_stream(url) as stream:
        return _RemoteDump(kind, url, _date_in(stream.url), stream.size, folder)


def _fetch(dump: _RemoteDump, before: int, total: int, progress: Progress) -> None:
    if dump.path.exists():
        return
    with dump.unfinished.open("ab") as file:
        if (held := file.tell()) < dump.size:
            with open_stream(dump.url, held) as stream:
                if (_date_in(stream.url), stream.size) != (dump.date, dump.size) or stream.start > held:
                    raise GoneError("a newer dump has just taken its place")
                held = file.truncate(stream.start)
                for chunk in stream.chunks:
                    held += file.write(chunk[: dump.size - held])
                    progress(DOWNLOADING, before + held, total)
                    if held == dump.size:
                        break
    if held < dump.size:
        raise FetchError("the server stopped before the end of the file")
    dump.unfinished.rename(dump.path)


def _patiently(url: str, step: Callable[[], Result], progress: Progress, dump: _RemoteDump | None = None) -> Result:
    """A download of hours outlasts a few dropped connections. Each try that brings more of `dump` earns new ones."""
    pauses_s, most_held = iter(RETRY_PAUSES_S), 0
    while True:
        try:
            return step()
        except FetchError as error:
            if dump and dump.held > most_held:
                pauses_s, most_held = iter(RETRY_PAUSES_S), dump.held
            pause_s = None if isinstance(error, GoneError | ForbiddenError) else next(pauses_s, None)
            if pause_s is None:
                raise type(error)(f"{url}: {quotable(str(error))}. What has come so far is kept") from error
        for waited_s in range(pause_s):
            progress("Waiting to try again", waited_s, pause_s)
            time.sleep(1)


def _date_in(url: str) -> str:
    found = _DATE.search(url)
    return found[1] if found else "latest"
