"""How commands talk: results on standard output, messages and progress on standard error."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import click
from rich.cells import cell_len
from rich.console import Console
from rich.progress import MofNCompleteColumn, TaskID
from rich.progress import Progress as ProgressBars

from coverfinder.base.errors import CoverfinderError, Problem, failing_alone
from coverfinder.base.progress import Progress
from coverfinder.base.text import printable

NOTHING_FOUND = {"width": 0, "height": 0, "elapsed_ms": 0, "matches": [], "unknown": []}  # as in a job

_MAX_COLUMN_WIDTH = 56

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
photos_argument = click.argument("photos", nargs=-1, required=True, type=click.Path(path_type=Path))


def print_json(value: Any) -> None:
    """One line for a dataclass or plain values."""
    click.echo(json.dumps(value, default=asdict))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A line a row. One long cell pushes its own row along, and leaves the others tidy."""
    table = [[_plain(cell) for cell in row] for row in (headings, *rows)]
    widths = [min(max(map(cell_len, column)), _MAX_COLUMN_WIDTH) for column in zip(*table, strict=True)]
    heading, *lines = (
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )
    click.echo("\n".join([*([_plain(title)] if title else []), click.style(heading, bold=True), *lines]))


def say(message: str) -> None:
    click.echo("\n".join(map(_plain, message.split("\n"))), err=True)


def _plain(value: object) -> str:
    """Users' text is never a terminal escape."""
    return "" if value is None else printable(str(value))


class Failures:
    """Reports each bad input and carries on; leaving the `with` block then ends the command with status 1."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, problem: object) -> None:
        self.count += 1
        say(f"Error: {problem}")

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except CoverfinderError as error:
            self.report(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self.count and error_type is None:
            raise click.exceptions.Exit(1)


class PhotoFailures(Failures):
    """Under --json every photo gets a line, in the order given. One that failed gets `blank` and its `error`."""

    def __init__(self, paths: Sequence[Path], as_json: bool, **blank: Any) -> None:
        super().__init__()
        self._as_json, self._blank = as_json, blank
        self._unprinted = deque(map(str, paths))
        self._problems: deque[Problem] = deque()

    def report(self, problem: object) -> None:
        super().report(problem)
        if self._as_json and isinstance(problem, CoverfinderError):
            self._problems.append(Problem.of(problem))

    @contextmanager
    def of(self, path: Path) -> Iterator[None]:
        with self.caught(), failing_alone(path):
            yield

    def print_json(self, photo: object, line: Any) -> None:
        """The line of a photo that succeeded, after those of the ones before it that did not."""
        self._print_failed(before=str(photo))
        self._unprinted.popleft()
        print_json(line)

    def _print_failed(self, before: str | None) -> None:
        while self._problems and self._unprinted and self._unprinted[0] != before:
            print_json({"photo": self._unprinted.popleft(), **self._blank, "error": self._problems.popleft()})

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:
            self._print_failed(before=None)
        super().__exit__(error_type)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage that reports, where standard error is a terminal."""
    console = Console(stderr=True)
    columns = (*ProgressBars.get_default_columns(), MofNCompleteColumn())
    bars = ProgressBars(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    stages: dict[str, TaskID] = {}

    def report(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage)
        bars.update(stages[stage], completed=done, total=total)

    with bars:
        yield report
