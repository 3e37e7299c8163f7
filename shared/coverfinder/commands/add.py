"""`coverfinder add`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from coverfinder.base.errors import CoverfinderError, InvalidInputError
from coverfinder.base.settings import Settings
from coverfinder.catalogue.cover_files import CoverFile, add_cover_files
from coverfinder.catalogue.database import Catalogue
from coverfinder.commands.output import Failures, progress_bars, say
from coverfinder.indexing.updating import update_index
from coverfinder.lists.entries import BookList
from coverfinder.lists.importing import import_list
from coverfinder.lists.owned_groups import shelves_of
from coverfinder.lists.reading import SUFFIXES, read_list_file
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.folders import images_under

_LIST_SUFFIXES = SUFFIXES | {".numbers", ".ods", ".xls", ".xlsx"}  # the reader says what to do with a workbook
_MAX_PROBLEMS_SHOWN = 20
_MAX_SHELVES_ASKED = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--shelf",
    "owned_shelves",
    multiple=True,
    metavar="NAME",
    help="A shelf of the list that holds books you own; repeat it for each. Remembered. Default: all but to-read.",
)
@click.pass_obj
def add(settings: Settings, paths: tuple[Path, ...], owned_shelves: tuple[str, ...]) -> None:
    """Add cover images, folders of them, or book lists.

    A list is CSV with the columns title, author and isbn; an export of Goodreads, LibraryThing, StoryGraph, Calibre or
    Libib; or a title or an ISBN on each line. An image named by the ISBN or exact title of a known book becomes its
    cover, and any other is a book of its own.
    """
    with Failures() as failures:
        with Catalogue(settings.folder) as catalogue:
            images: list[Path] = []
            for path in paths:  # covers wait for the lists, which may hold the books that they are named after
                with failures.caught():
                    if _is_list(path):
                        _add_list(catalogue, path, owned_shelves, failures)
                    else:
                        images += _images_at(path, failures)
            if images:
                with progress_bars() as progress:
                    summary = add_cover_files(
                        catalogue, [CoverFile(p, str(p)) for p in images], failures.report, progress
                    )
                say(summary.text)
        with progress_bars() as progress:
            update_index(settings.folder, progress)


def _is_list(path: Path) -> bool:
    if path.is_dir():
        return False
    if path.suffix:
        return path.suffix.lower() in _LIST_SUFFIXES
    if path.is_file():  # a pipe can be read only once, and is taken for a list
        with suppress(CoverfinderError):
            PictureFile(path)
            return False
    return True


def _images_at(path: Path, failures: Failures) -> list[Path]:
    if path.suffix.lower() == ".epub" or (path.is_dir() and (path / "metadata.db").exists()):
        raise InvalidInputError(f"{path}: to take covers and titles from e-books, use `coverfinder sources add`")
    if not path.is_dir():
        return [path]
    images = list(images_under(path, lambda error: failures.report(f"{error.filename}: {error.strerror}")))
    if not images:
        raise InvalidInputError(f"{path}: the folder holds no pictures")
    return images


def _add_list(catalogue: Catalogue, path: Path, owned_shelves: tuple[str, ...], failures: Failures) -> None:
    listed = read_list_file(path, str(path))
    try:
        summary = import_list(catalogue, listed, owned_shelves or _ask_for_shelves(catalogue, listed))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    problems = summary.problems
    for problem in problems[:_MAX_PROBLEMS_SHOWN]:
        if problem.left_out:
            failures.report(f"{path}, line {problem.line}: {problem.message}")
        else:
            say(f"Warning: {path}, line {problem.line}: {problem.message}")
    if more := problems[_MAX_PROBLEMS_SHOWN:]:
        lines = ", ".join(str(problem.line) for problem in more[:100])
        say(f"{path}: {len(more):,} more problems, on lines {lines}{' and others' if len(more) > 100 else ''}")
    say(f"{path}: {summary.text}")
    if summary.not_owned:
        unowned = ", ".join(repr(shelf.name) for shelf in shelves_of(catalogue, listed) if not shelf.owned)
        say(f"Not taken as owned: {unowned}. To change that, name each shelf that you own with --shelf.")


def _ask_for_shelves(catalogue: Catalogue, listed: BookList) -> list[str] | None:
    shelves = shelves_of(catalogue, listed)
    unanswered = [shelf for shelf in shelves if not shelf.answered]
    if not (0 < len(unanswered) <= _MAX_SHELVES_ASKED and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    return [
        shelf.name
        for shelf in shelves
        if (
            shelf.owned
            if shelf.answered
            else click.confirm(f"Do you own the books on {shelf.name!r} ({shelf.rows:,})?", shelf.owned, err=True)
        )
    ]
