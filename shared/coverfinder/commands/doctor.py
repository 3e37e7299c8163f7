"""`coverfinder doctor`. Each check imports what it tests, so that a broken library is a finding and not a crash."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

import click

from coverfinder.base.errors import CoverfinderError
from coverfinder.base.programs import find_chromium, require_pycolmap, usable_redis_server
from coverfinder.base.settings import Settings
from coverfinder.commands.output import json_option, print_json, print_table

_LOW_SPACE_BYTES = 500 * 10**6
_NATIVE_LIBRARIES = ("cv2", "numba", "onnxruntime", "PIL", "pillow_heif", "rapidfuzz", "sklearn", "zxingcpp")
_REINSTALL = "install coverfinder again in a new environment (with `./run`: delete .venv)"


@dataclass(frozen=True)
class Finding:
    check: str
    status: str  # ok; problem; or absent, for something optional
    detail: str


@click.command()
@json_option
@click.pass_obj
def doctor(settings: Settings, as_json: bool) -> None:
    """Check the installation and the data folder, and say how to get what is missing."""
    findings = [
        _examine("Libraries", _libraries),
        _examine("Recognition", lambda: _recognition(settings)),
        _examine("Data folder", lambda: _data_folder(settings)),
        _examine("Catalogue", lambda: _catalogue(settings)),
        _examine("Pictures", lambda: _pictures(settings)),
        _examine("Index", lambda: _index(settings)),
        _examine("Redis", lambda: _redis(settings)),
        _examine("Service", lambda: _service(settings), needed_for="the phone app"),
        _examine("Chromium", lambda: find_chromium()[0], needed_for="crawling result pages"),
        _examine("pycolmap", _pycolmap, needed_for="`poses`"),
        _examine("PyTorch", _learned_extra, needed_for="the learned methods of `scenes` and `poses`"),
    ]
    if as_json:
        for finding in findings:
            print_json(finding)
    else:
        print_table(("Check", "Status", "Detail"), ((found.check, found.status, found.detail) for found in findings))
    if any(finding.status == "problem" for finding in findings):
        raise click.exceptions.Exit(1)


def _examine(name: str, check: Callable[[], str], needed_for: str | None = None) -> Finding:
    try:
        return Finding(name, "ok", check())
    except (CoverfinderError, OSError, ImportError) as error:
        detail = f"{error}: {_REINSTALL}" if isinstance(error, ImportError) else str(error)
    if needed_for:
        return Finding(name, "absent", f"{detail}. It is needed only for {needed_for}.")
    return Finding(name, "problem", detail)


def _libraries() -> str:
    for name in _NATIVE_LIBRARIES:
        import_module(name)
    return "all load"


def _recognition(settings: Settings) -> str:
    from coverfinder.sample.self_check import recognise_sample

    return recognise_sample(settings.ocr_models)


def _data_folder(settings: Settings) -> str:
    root = settings.folder.create().root
    if not os.access(root, os.W_OK):
        raise CoverfinderError(f"{root} cannot be written to: change its owner, or set COVERFINDER_DATA")
    if root.stat().st_mode & 0o077:
        raise CoverfinderError(f"{root} is open to other users: `chmod 700` it")
    free = shutil.disk_usage(root).free
    if free < _LOW_SPACE_BYTES:
        raise CoverfinderError(f"{root}: only {free / 10**6:.0f} MB are free; make room on that disk")
    return f"{root}, {free / 10**9:.1f} GB free"


def _catalogue(settings: Settings) -> str:
    from coverfinder.catalogue.books import read_books
    from coverfinder.catalogue.database import Catalogue

    if settings.folder.is_new():
        return "empty"
    with Catalogue(settings.folder) as catalogue:
        catalogue.check_sound()
        return f"{sum(1 for _ in read_books(catalogue))} books"


def _pictures(settings: Settings) -> str:
    from coverfinder.backup.damage import REMEDY, bad_files
    from coverfinder.catalogue.database import Catalogue

    if settings.folder.is_new():
        return "none yet"
    with Catalogue(settings.folder) as catalogue, catalogue.snapshot():
        bad = bad_files(catalogue.connection, settings.folder)
    if bad:
        more = f", and {len(bad) - 1:,} more" if bad[1:] else ""
        raise CoverfinderError(f"{bad[0]}{more}. {REMEDY}")
    return "all sound"


def _index(settings: Settings) -> str:
    from coverfinder.recognition.finder import Finder

    Finder(settings).index()
    return "readable"


def _redis(settings: Settings) -> str:
    from redis import RedisError

    from coverfinder.jobs.broker import connect

    if not settings.redis_url:
        return usable_redis_server()
    try:
        options: dict = connect(settings, timeout_s=2).info()
    except RedisError as error:
        raise CoverfinderError(f"the one in COVERFINDER_REDIS_URL does not answer: {error}") from None
    if not options["aof_enabled"] or options["maxmemory_policy"] != "noeviction":
        raise CoverfinderError("it could lose jobs: set `appendonly yes` and `maxmemory-policy noeviction`")
    return f"version {options['redis_version']}, from COVERFINDER_REDIS_URL"


def _service(settings: Settings) -> str:
    from redis import RedisError

    from coverfinder.jobs.broker import connect
    from coverfinder.jobs.presence import worker_counts

    try:
        counts = worker_counts(connect(settings, timeout_s=2))
    except RedisError:
        counts = {}
    if not any(counts.values()):
        raise CoverfinderError("not running; `coverfinder serve` starts it")
    return "workers: " + ", ".join(f"{count} {queue}" for queue, count in counts.items())


def _pycolmap() -> str:
    require_pycolmap()
    return "installed"


def _learned_extra() -> str:
    if not (find_spec("torch") and find_spec("transformers")):
        raise CoverfinderError('not installed; in the checkout, run `pip install ".[learned]"`')
    return "installed"
