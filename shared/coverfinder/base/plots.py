"""Figures saved to a file, with no window."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coverfinder.base.files import replacing

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@contextmanager
def figure_at(path: Path, size_inches: tuple[float, float]) -> Iterator[Any]:
    """A Matplotlib figure, saved in the format of the path's suffix when the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False}):  # a $ in a user's label is not a formula
        figure = Figure(size_inches, layout="constrained")
        yield figure
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)
