"""`coverfinder books`."""

from typing import get_args

import click

from coverfinder.base.settings import Settings
from coverfinder.catalogue.books import read_books
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.search import Filter, Query, Sort, search
from coverfinder.commands.output import json_option, print_json, print_table, say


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
    with Catalogue(settings.folder) as catalogue, catalogue.snapshot():
        ids = search(catalogue, Query(filter=chosen, place=place, sort=sort)).ids
        by_id = {book.id: book for book in read_books(catalogue, ids)}
    listed = [by_id[book_id] for book_id in (ids if sort else by_id)]
    if as_json:
        for book in listed:
            print_json(vars(book))
    elif listed:
        rows = ((book.id, book.full_title, ", ".join(book.authors), book.isbn) for book in listed)
        print_table(("Id", "Title", "Authors", "ISBN"), rows)
    else:
        say("No such books." if only or place else "The catalogue is empty. Fill it with `coverfinder add` or `scan`.")
