"""Starts programs, starts them again when they end, and stops them in order."""

import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from coverfinder.base.child_processes import ChildKiller, deaf_to_terminal
from coverfinder.commands.output import say

_TICK_S = 0.1
_GRACE_S = 2  # a job that takes longer than this to end is run again at the next start
_MAX_PAUSE_S = 30
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@dataclass
class Program:
    name: str
    command: Sequence[str]
    folder: Path | None = None
    inherits: tuple[int, ...] = ()  # file descriptors
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    pause_s: float = 0  # before the next start; doubles while it keeps ending at once


class Supervisor:
    """All parts stay in this process group, and none outlives this process."""

    def __init__(self) -> None:
        self._stages: list[Sequence[Program]] = []
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # `nohup` is respected
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
        self._child_killer = ChildKiller()
        return self

    def __exit__(self, *_: object) -> None:
        while self._stages:
            _stop(self._stages.pop())
            self._watch_children()
        self._child_killer.dismiss()

    def start(self, *parts: Program) -> None:
        """Parts that are started together are stopped together, before those that were started earlier."""
        self._stages.append(parts)
        for part in parts:
            self._start(part)

    def watch(self) -> None:
        """Returns when asked to stop."""
        while not self.stopping:
            for part in self._parts():
                if part.process and part.process.poll() is not None:
                    self._note_end(part, part.process.returncode)
                if not part.process and time.monotonic() >= part.started_at:
                    self._start(part)
            time.sleep(_TICK_S)

    def _parts(self) -> list[Program]:
        return [part for stage in self._stages for part in stage]

    def _start(self, part: Program) -> None:
        part.process, part.started_at = _spawn(part), time.monotonic()
        self._watch_children()

    def _note_end(self, part: Program, status: int) -> None:
        if time.monotonic() - part.started_at > _MAX_PAUSE_S:
            part.pause_s = 0
        part.process, part.started_at = None, time.monotonic() + part.pause_s
        part.pause_s = min(max(2 * part.pause_s, 0.5), _MAX_PAUSE_S)
        self._watch_children()
        cause = f"signal {-status}" if status < 0 else f"status {status}"
        with suppress(OSError):  # the log may be on the disk that is full
            say(f"{part.name} ended with {cause}; starting it again")

    def _watch_children(self) -> None:
        self._child_killer.watch(part.process.pid for part in self._parts() if part.process)


def _spawn(part: Program) -> subprocess.Popen[bytes]:
    with deaf_to_terminal():  # or Redis would stop before the workers
        # What matters goes to standard error; Celery's standard output is chatter.
        return subprocess.Popen(
            part.command, cwd=part.folder, pass_fds=part.inherits, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )


def _stop(parts: Sequence[Program]) -> None:
    running = [part.process for part in parts if part.process and part.process.poll() is None]
    family: list[psutil.Process] = []
    for process in running:
        with suppress(psutil.NoSuchProcess):
            family += psutil.Process(process.pid).children(recursive=True)
        process.terminate()
    deadline = time.monotonic() + _GRACE_S
    for process in running:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()
        process.wait()
    for descendant in family:
        with suppress(psutil.NoSuchProcess):
            descendant.kill()
