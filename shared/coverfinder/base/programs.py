"""The other programs that coverfinder runs: where they are, and how to get them."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from coverfinder.base.errors import CoverfinderError

MIN_REDIS_VERSION = (6, 2)  # kombu sends ZRANGE ... BYSCORE

_GET_REDIS = "`sudo apt install redis-server`, `brew install redis`, or redis-server from conda-forge"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


class MissingProgramError(CoverfinderError):
    code = "missing_program"


def usable_redis_server() -> str:
    """Its path. It may also lie beside Python, as in a conda environment."""
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    program = shutil.which("redis-server", path=path) or shutil.which("valkey-server", path=path)
    if program is None:
        raise MissingProgramError(f"redis-server was not found. `./run` installs it; or use {_GET_REDIS}")
    answer = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"v=(\d+)\.(\d+)", answer)
    if not version or tuple(map(int, version.groups())) < MIN_REDIS_VERSION:
        needed = ".".join(map(str, MIN_REDIS_VERSION))
        raise MissingProgramError(f"{program} is not Redis {needed} or later. Get a newer one with {_GET_REDIS}")
    return program


def require_pycolmap() -> None:
    if not find_spec("pycolmap"):
        raise MissingProgramError(
            "`poses` needs pycolmap, which has no wheel for Linux on arm64 and is not installed there. "
            "Build it from COLMAP's source, or use an x86-64 machine or a Mac"
        )


def find_chromium() -> tuple[str, str]:
    """The paths of the browser and of its driver."""
    browser, driver = next(filter(None, map(shutil.which, _BROWSERS)), None), shutil.which("chromedriver")
    if not browser or not driver:
        raise MissingProgramError(
            "Chromium and chromedriver must be on PATH (Debian: apt install chromium chromium-driver)"
        )
    return browser, driver
