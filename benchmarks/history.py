"""What the history costs: an edit, and undoing and redoing a long import. `python -m benchmarks.history`"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from coverfinder.base.garbage_collection import collect_seldom
from coverfinder.base.settings import DataFolder
from coverfinder.catalogue import actions
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history.entries import touched_books
from coverfinder.catalogue.history.undoing import redo, undo
from coverfinder.lists.importing import import_list
from coverfinder.lists.reading import read_list


def report(what: str, work: Callable[[], object]) -> None:
    start = time.process_time()
    work()
    click.echo(f"{what:<32}{1000 * (time.process_time() - start):>10,.0f} ms of CPU")


@click.command()
@click.option("--books", default=20_000, show_default=True)
def main(books: int) -> None:
    collect_seldom()
    rows = "".join(f"Title {number:x} of many,Writer{number % 5000:x} Name\n" for number in range(books))
    with TemporaryDirectory() as scratch, Catalogue(DataFolder(Path(scratch) / "data")) as catalogue:
        report("Import", lambda: import_list(catalogue, read_list(f"title,author\n{rows}".encode(), "list.csv")))
        report("Edit one book", lambda: actions.edit_book(catalogue, 1, {"notes": "Signed"}))
        report("Undo that", lambda: undo(catalogue))
        report("Tag 1,000 books", lambda: actions.edit_books(catalogue, range(1, 1001), {}, ["tag"]))
        report("Undo that", lambda: undo(catalogue))
        report("List the import's books", lambda: touched_books(catalogue, 1, 0, 100))
        report("Undo the import", lambda: undo(catalogue, 1))
        report("Redo the import", lambda: redo(catalogue, 1))


if __name__ == "__main__":
    main()
