"""The crawl container, played without Docker: an ordinary user, no capabilities, and its seccomp profile."""

import json
import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest
import yaml

from coverfinder.base.programs import find_chromium

PROJECT = Path(__file__).parents[2]

# Refuses the calls named in its first argument with EPERM, allows the rest, and runs the other arguments.
CONFINE = """
import ctypes, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
for name in sys.argv[1].split():
    assert seccomp.seccomp_rule_add(rules, 0x50001, seccomp.seccomp_syscall_resolve_name(name.encode()), 0) == 0, name
assert seccomp.seccomp_load(rules) == 0
os.execvp(sys.argv[2], sys.argv[2:])
"""
AS_USER = ["setpriv", "--reuid=10001", "--regid=10001", "--clear-groups", "--bounding-set=-all"] * (os.getuid() == 0)
SHOW_A_PAGE = """
home=$(mktemp -d); trap 'rm -rf "$home"' EXIT
HOME=$home "$0" --headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$home" --dump-dom 'data:text/html,<p>shown'
"""


def show_a_page(refused):
    command = [sys.executable, "-c", CONFINE, " ".join(refused), *AS_USER, "sh", "-c", SHOW_A_PAGE, find_chromium()[0]]
    return subprocess.run(command, cwd="/", capture_output=True, text=True, timeout=120)


def test_chromium_starts_with_its_sandbox_under_the_crawl_containers_profile():
    possible = find_library("seccomp") and shutil.which("unshare") and shutil.which("setpriv")
    if not possible or subprocess.run([*AS_USER, "unshare", "-r", "true"], capture_output=True).returncode:
        pytest.skip("needs libseccomp and Linux's user namespaces")
    services = yaml.safe_load((PROJECT / "docker-compose.yml").read_text())["services"]
    options = dict(option.split("=") for option in services["crawl"]["security_opt"])
    (rule,) = json.loads((PROJECT / options["seccomp"]).read_text())["syscalls"]

    shown = show_a_page(rule["names"])

    assert "<p>shown" in shown.stdout, shown.stderr
    assert "sandbox" in show_a_page([*rule["names"], "unshare", "chroot"]).stderr  # as under Docker's own
