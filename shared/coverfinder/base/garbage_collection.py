"""When Python collects reference cycles."""

import atexit
import gc

_USUAL = gc.get_threshold()


def collect_seldom() -> None:
    """For a command. Imports and long lists make many objects that all stay alive, and each collection rescans them."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # so would the exit


def prepare_to_fork() -> None:
    """For a service, once it is loaded: its children collect as usual, but leave the pages that they share alone."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
