"""What `./run` does on other machines, which stand-ins for their programs play."""

import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]

# Answers the version check as its name says, and makes an environment whose programs only say that they ran.
PYTHON = """
case "$*" in
*version_info*) [ "$MINOR" -le "$(echo "$2" | sed 's/.*(3, \\([0-9]*\\))).*/\\1/')" ] ;;
*"-m venv"*) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$HOME/uv" "$HOME/coverfinder" "$4/bin" ;;
esac
"""
UV = 'echo "$*" >>"$HOME/uv.log"; case "$*" in *" show "*) exit 1 ;; *requirements.lock) [ -z "$UNLOCKED" ] ;; esac'


def write_program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def run_on(tmp_path):
    """Runs a copy of the script, with nothing on its PATH that could install anything."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("run", "pyproject.toml", "requirements.lock"):
        shutil.copy(PROJECT / name, tmp_path)
    for name in ("cat", "cksum", "cp", "cut", "dirname", "mkdir", "rm", "sed"):
        (programs / name).symlink_to(shutil.which(name))
    write_program(tmp_path / "uv", UV)
    write_program(tmp_path / "coverfinder", 'sed -n 2p "$HOME/.venv/bin/python"')

    def run(system="Linux", machine="x86_64", macos="", bits=64, pythons=(("python3", 12),), **environment):
        write_program(programs / "uname", f'if [ "$1" = -s ]; then echo {system}; else echo {machine}; fi')
        write_program(programs / "sw_vers", f"echo {macos}")
        write_program(programs / "getconf", f"echo {bits}")
        for name, minor in pythons:
            write_program(programs / name, f"MINOR={minor}{PYTHON}")
        environment |= {"PATH": str(programs), "HOME": str(tmp_path)}
        return subprocess.run([tmp_path / "run", "books"], env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("machine", "need"),
    [
        ({"machine": "armv7l"}, "64-bit"),
        ({"machine": "aarch64", "bits": 32}, "64-bit"),
        ({"system": "Darwin", "machine": "arm64", "macos": "12.7"}, "macOS 13 or later"),
        ({"system": "Darwin", "macos": "13.6"}, "macOS 14 or later"),
        ({"pythons": [("python3", 15)]}, "Python 3.11 to 3.14"),
        ({"system": "Darwin", "macos": "15.1", "pythons": [("python3", 14)]}, "Python 3.11 to 3.12"),
    ],
)
def test_a_machine_without_wheels_is_told_at_once(run_on, tmp_path, machine, need):
    done = run_on(**machine)
    assert done.returncode == 1 and need in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_a_python_that_is_too_new_is_passed_over_and_its_environment_replaced(run_on, tmp_path):
    write_program(tmp_path / ".venv/bin/python", f"MINOR=15{PYTHON}")
    assert run_on(pythons=[("python3", 15), ("python3.13", 13)]).stdout == "MINOR=13\n"


@pytest.mark.parametrize(("unlocked", "versions"), [("", "requirements.lock"), ("1", ".venv/versions.txt")])
def test_other_versions_are_taken_only_where_the_locked_ones_have_no_wheels(run_on, tmp_path, unlocked, versions):
    assert run_on("Darwin", "arm64", "14.5", UNLOCKED=unlocked).returncode == 0
    assert (tmp_path / "uv.log").read_text().endswith(f"-c {versions}\n")
