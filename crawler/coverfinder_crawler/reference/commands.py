"""`coverfinder reference download`, added to the library's own `reference` commands."""

from urllib.parse import urlsplit

import click
from rich.filesize import decimal

from coverfinder.base.settings import Settings
from coverfinder.commands.mending import mend_library
from coverfinder.commands.output import progress_bars, say
from coverfinder.commands.reference import reference, report_built
from coverfinder.reference.choices import DownloadSize, choose, free_bytes, read_choices, usual_dump_bytes
from coverfinder.reference.location import downloaded_bytes
from coverfinder_crawler.reference.downloading import download_reference


@reference.command()
@click.option(
    "--editions/--no-editions",
    default=None,
    help="Also fetch the editions, for ISBNs and translated titles. By default as last time, and at first not.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.pass_obj
def download(settings: Settings, editions: bool | None, yes: bool) -> None:
    """Fetch Open Library's dumps and build the reference. Run it again to carry on after a break."""
    folder = settings.folder
    editions = read_choices(folder).editions if editions is None else editions
    size = DownloadSize.of(usual_dump_bytes(editions))
    say(
        f"This downloads about {decimal(size.download_bytes)} from {urlsplit(settings.open_library_url).hostname}, "
        f"and needs about {decimal(size.disk_bytes)} of disk while it is built; {decimal(free_bytes(folder))} are "
        "free. Nothing about your books is sent."
    )
    if held := downloaded_bytes(folder):
        say(f"{decimal(held)} are here already.")
    if not yes:
        click.confirm("Download it?", abort=True, err=True)
    choose(folder, editions=editions)
    with progress_bars() as progress:
        summary = download_reference(settings, editions, progress)
    report_built(summary)
    mend_library(settings)
