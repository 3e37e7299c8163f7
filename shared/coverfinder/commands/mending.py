"""Mending after a command that has changed the catalogue or the reference."""

from coverfinder.base.settings import Settings
from coverfinder.catalogue.history.wording import counted
from coverfinder.commands.output import progress_bars, say
from coverfinder.library.photographed import Library
from coverfinder.scans.mending.passes import Mended


def mend_library(settings: Settings) -> None:
    with progress_bars() as progress, Library(settings, progress=progress) as library:
        mended = library.mend()
    report_mended(mended)


def report_mended(mended: Mended) -> None:
    if words := mended.in_words():
        say(f"{words}. `coverfinder history` lists the changes, and `undo` takes them back.")
    if mended.proposals:
        say(f"{counted(mended.proposals, 'book')} in review got a new suggestion.")
