"""`coverfinder where`."""

from datetime import datetime

import click

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.books.details import one_line
from coverfinder.books.records import Book
from coverfinder.catalogue.books import read_books
from coverfinder.catalogue.copies import Copy, copies_of
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.search import Query, search
from coverfinder.commands.output import json_option, print_json, print_table, say
from coverfinder.scans.photo_files import PhotoFiles
from coverfinder.scans.store.sightings import StoredSighting, last_sightings


@click.command()
@json_option
@click.argument("text", nargs=-1, required=True)
@click.pass_obj
def where(settings: Settings, as_json: bool, text: tuple[str, ...]) -> None:
    """Say where each copy of a book is. TEXT is words of its title or author, or its ISBN."""
    wanted = one_line(" ".join(text), "TEXT")
    if not wanted:
        raise click.UsageError("TEXT is empty.")
    with Catalogue(settings.folder) as catalogue, catalogue.snapshot():
        hits = search(catalogue, Query(wanted))
        books = {book.id: book for book in read_books(catalogue, hits.ids)}
        copies = [copy for held in copies_of(catalogue, hits.ids).values() for copy in held]
        seen = last_sightings(catalogue, [copy.id for copy in copies])
    if not copies:
        say(
            f"You own no copy of {wanted!r}, though the catalogue knows it."
            if books
            else f"Nothing matches {wanted!r}."
        )
        return
    if hits.respelt:
        say(f"Nothing is spelt {wanted!r}. These come close.")
    lines = [(books[copy.book_id], copy, seen.get(copy.id)) for copy in copies]
    if as_json:
        for line in lines:
            print_json(_as_object(settings.folder, *line))
    else:
        print_table(("Title", "Authors", "Where", "Last seen"), (_as_row(*line) for line in lines))


def _as_object(folder: DataFolder, book: Book, copy: Copy, seen: StoredSighting | None) -> dict[str, object]:
    return {
        "book": vars(book),
        "place": copy.place,
        "seen_at": seen and seen.photo.taken_at,
        "photo": seen and str(PhotoFiles(folder, seen.photo_digest).full),
        "corners": seen and seen.observed.corners,
        "lent_to": copy.lent_to,
        "lent_since": copy.lent_since,
    }


def _as_row(book: Book, copy: Copy, seen: StoredSighting | None) -> tuple[str, ...]:
    when = f"{datetime.fromisoformat(seen.photo.taken_at).astimezone():%Y-%m-%d %H:%M}" if seen else "never"
    return book.title, ", ".join(book.authors), copy.whereabouts, when
