"""`coverfinder export`."""

import sys

import click

from coverfinder.base.settings import Settings
from coverfinder.library.holdings import Holdings


@click.command()
@click.option("--html", is_flag=True, help="Write one searchable page that needs no server, in place of CSV.")
@click.pass_obj
def export(settings: Settings, html: bool) -> None:
    """Write the library to standard output, as CSV that `add` and Goodreads read."""
    sys.stdout.buffer.writelines(Holdings(settings).export_chunks(html=html))
    sys.stdout.buffer.flush()
