"""`coverfinder duplicates`."""

import click

from coverfinder.base.settings import Settings
from coverfinder.catalogue.history.wording import counted
from coverfinder.commands.output import json_option, print_json, print_table, say
from coverfinder.library.photographed import Library

_REASONS = {"same_name": "same title and author", "no_author": "one has no author", "misread": "a misreading"}


@click.command()
@json_option
@click.option("--merge", "merged", type=int, multiple=True, metavar="ID", help="Merge the group that has this book.")
@click.option("--apart", type=int, multiple=True, metavar="ID", help="The books of this one's group are different.")
@click.pass_obj
def duplicates(settings: Settings, as_json: bool, merged: tuple[int, ...], apart: tuple[int, ...]) -> None:
    """List the records that look like one book. A merge keeps the first of its group, and can be undone."""
    with Library(settings) as library:
        groups = library.duplicates().groups
        ids = {book.id: tuple(other.id for other in group.books) for group in groups for book in group.books}
        if strange := [book_id for book_id in (*merged, *apart) if book_id not in ids]:
            raise click.UsageError(f"Book {strange[0]} is in no group of duplicates.")
        if {ids[book_id] for book_id in merged} & {ids[book_id] for book_id in apart}:
            raise click.UsageError("A group cannot be both merged and kept apart.")
        for group_ids in dict.fromkeys(ids[book_id] for book_id in merged):
            say(f"Merged {counted(len(group_ids), 'record')} as “{library.merge(group_ids, into=group_ids[0]).title}”.")
        for group_ids in dict.fromkeys(ids[book_id] for book_id in apart):
            library.keep_apart(group_ids)
            say(f"Kept {counted(len(group_ids), 'book')} apart.")
    if merged or apart:
        return
    if as_json:
        for group in groups:
            print_json(group)
    elif groups:
        rows = (
            ("" if turn else _REASONS[group.reason], book.id, book.full_title, ", ".join(book.authors), book.isbn)
            for group in groups
            for turn, book in enumerate(group.books)
        )
        print_table(("Why", "Id", "Title", "Authors", "ISBN"), rows)
    else:
        say("No two records look like one book.")
