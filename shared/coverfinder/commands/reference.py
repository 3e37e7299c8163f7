"""`coverfinder reference`"""

from pathlib import Path

import click
from rich.filesize import decimal

from coverfinder.base.settings import Settings
from coverfinder.commands.mending import mend_library
from coverfinder.commands.output import json_option, print_json, print_table, progress_bars, say
from coverfinder.reference.building import build_reference
from coverfinder.reference.choices import DownloadSize, usual_dump_bytes
from coverfinder.reference.location import remove_reference
from coverfinder.reference.status import reference_status
from coverfinder.reference.store import ReferenceSummary


@click.group()
def reference() -> None:
    """A local list of the world's books, which turns what is read on a spine into a real title and authors."""


@reference.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.pass_obj
def build(settings: Settings, folder: Path) -> None:
    """Make the reference from Open Library's ol_dump_*.txt.gz files in FOLDER.

    It needs the works and authors dumps. The reading-log and ratings dumps put well-known books first, and the
    editions dump adds ISBNs and translated titles. The present reference stays until the new one is whole.
    """
    with progress_bars() as progress:
        summary = build_reference(settings.folder, folder, progress)
    report_built(summary)
    mend_library(settings)


@reference.command()
@json_option
@click.pass_obj
def status(settings: Settings, as_json: bool) -> None:
    """Say what the reference holds."""
    found = reference_status(settings.folder)
    if as_json:
        print_json(found)
        return
    if summary := found.built:
        counts = (f"{count:,}" for count in (summary.works, summary.translations, summary.isbns))
        row = (*counts, decimal(found.size_bytes), summary.dumped_on, summary.built_at[:10])
        print_table(("Works", "Translated titles", "ISBNs", "Size", "Dumps of", "Built"), [row])
    else:
        say(found.damage or "There is no reference. `coverfinder reference download` fetches one.")
    if found.downloaded_bytes:
        say(
            f"{decimal(found.downloaded_bytes)} are downloaded; `coverfinder reference download` carries on from there."
        )


@reference.command()
@click.pass_obj
def remove(settings: Settings) -> None:
    """Delete the reference and any unfinished download. Books that were named from it stay."""
    freed = remove_reference(settings.folder)
    say(f"Removed the reference, which frees {decimal(freed)}." if freed else "There is no reference.")


def offer_real_titles() -> None:
    size = decimal(DownloadSize.of(usual_dump_bytes(editions=False)).download_bytes)
    say(
        "There are two ways to real titles and authors, and nothing is sent until you choose one:\n"
        f"  `coverfinder reference download` fetches Open Library's list of books, about {size}, and sends nothing "
        "about yours.\n"
        "  `coverfinder sources open-library on` downloads nothing, and sends it each title and author as read."
    )


def report_built(summary: ReferenceSummary) -> None:
    say(
        f"The reference has {summary.works:,} works, {summary.translations:,} translated titles "
        f"and {summary.isbns:,} ISBNs."
    )
    if summary.skipped:
        say(f"Skipped {summary.skipped:,} odd or incomplete lines.")
    if not summary.ranked:
        say("With no reading-log or ratings dump, it cannot put a well-known book before its namesakes.")
