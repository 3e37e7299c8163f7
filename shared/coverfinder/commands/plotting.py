"""The option that names a figure's file."""

from collections.abc import Callable
from pathlib import Path

import click

from coverfinder.base.plots import PLOT_SUFFIXES


def plot_option(what: str) -> Callable:
    def check(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in PLOT_SUFFIXES:
            raise click.BadParameter(f"the name must end in {', '.join(PLOT_SUFFIXES)}")
        return path

    path_type = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option("--plot", type=path_type, callback=check, help=f"Draw {what} in this PNG, SVG or PDF file.")
