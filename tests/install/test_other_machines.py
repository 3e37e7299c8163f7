"""Every dependency has a wheel on the machines that people use. This asks the package index, and installs nothing."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]

# Platform, macOS version and Python. The first kind get exactly the locked versions; the second as many as they can.
LOCKED = {
    "Raspberry Pi OS 12": ("aarch64-manylinux_2_36", "", "3.11"),
    "Linux arm64": ("aarch64-manylinux_2_36", "", "3.14"),
    "Apple silicon": ("aarch64-apple-darwin", "15.0", "3.14"),
}
OLDER = {
    "Apple silicon, macOS 14": ("aarch64-apple-darwin", "14.0", "3.14"),
    "Apple silicon, macOS 13": ("aarch64-apple-darwin", "13.0", "3.12"),
    "Intel Mac": ("x86_64-apple-darwin", "14.0", "3.12"),
}
MACHINES = LOCKED | OLDER


@pytest.fixture(scope="module")
def resolutions(tmp_path_factory):
    """All at once, since each mostly waits."""

    def resolve(machine):
        platform, macos, python = MACHINES[machine]
        preferred = shutil.copy(PROJECT / "requirements.lock", tmp_path_factory.mktemp("versions"))
        command = ["uv", "pip", "compile", "pyproject.toml", "--only-binary=:all:", "--no-annotate", "-o", preferred]
        command += ["--python-platform", platform, "--python-version", python]
        command += ["-c", "requirements.lock"] if machine in LOCKED else []
        environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
        return subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)

    with ThreadPoolExecutor(len(MACHINES)) as threads:
        return dict(zip(MACHINES, threads.map(resolve, MACHINES), strict=True))


@pytest.mark.parametrize("machine", MACHINES)
def test_everything_resolves_to_wheels(resolutions, machine):
    assert resolutions[machine].returncode == 0, resolutions[machine].stderr
    names = [line.partition("==")[0] for line in resolutions[machine].stdout.splitlines()]
    assert [name for name in names if name.startswith("opencv")] == ["opencv-python-headless"]
    assert ("pycolmap" in names) == ("darwin" in MACHINES[machine][0])


def test_without_pycolmap_only_poses_is_missed_and_it_says_why(tmp_path):
    script = """if True:
        import importlib, pkgutil, sys
        sys.modules["pycolmap"] = None
        for top in ("coverfinder", "coverfinder_crawler", "coverfinder_web", "coverfinder_worker"):
            for found in pkgutil.walk_packages(importlib.import_module(top).__path__, top + "."):
                if not found.name.startswith(("coverfinder.poses.", "coverfinder.scenes.")):
                    importlib.import_module(found.name)
        sys.modules["coverfinder.commands.main"].main()
    """
    command = [sys.executable, "-c", script, "poses", "map", tmp_path, "--out", tmp_path / "map"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: `poses` needs pycolmap"), done.stderr
