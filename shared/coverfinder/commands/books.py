"""`coverfinder books`."""

from typing import get_args

import click

from coverfinder.base.settings import Settings
from coverfinder.catalogue.search import Filter, Sort
from coverfinder.commands.output import json_option, print_json, print_table, say
from coverfinder.library.holdings import Holdings


@click.command()
@json_option
@click.option(
    "--only", type=click.Choice([name.replace("_", "-") for name in get_args(Filter)]), help="Only such books."
)
@click.option("--place", metavar="NAME", help="Only the books at this room, bookcase or shelf.")
@click.option("--sort", type=click.Choice(get_args(Sort)), help="Default: in the order in which they were added.")
@click.pass_obj
def books(settings: Settings, as_json: bool, only: str | None, place: str | None, sort: Sort | None) -> None:
    """List the catalogue, a book a line."""
    chosen = next((name for name in get_args(Filter) if name.replace("_", "-") == only), None)
    with Holdings(settings) as library:
        listed = library.books(only=chosen, place=place, sort=sort)
    if as_json:
        for book in listed:
            print_json(vars(book))
    elif listed:
        rows = ((book.id, book.full_title, ", ".join(book.authors), book.isbn) for book in listed)
        print_table(("Id", "Title", "Authors", "ISBN"), rows)
    else:
        say("No such books." if only or place else "The catalogue is empty. Fill it with `coverfinder add` or `scan`.")
