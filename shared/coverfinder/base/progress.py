"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # stage, done, total


def unreported(stage: str, done: int, total: int) -> None:
    """The default for callers that do not watch."""
