"""`coverfinder match`. The work is imported on use, so that `--help` does not wait for OpenCV and numba."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from coverfinder.base.errors import DamagedIndexError
from coverfinder.base.settings import Settings
from coverfinder.commands.output import (
    NOTHING_FOUND,
    PhotoFailures,
    json_option,
    photos_argument,
    print_table,
    progress_bars,
    say,
)
from coverfinder.recognition.results import PhotoResult

if TYPE_CHECKING:
    from coverfinder.photos.photo import Photo
    from coverfinder.recognition.finder import Finder, MatchOptions


@click.command()
@json_option
@click.option(
    "--only", type=click.Choice(["covers", "spines"]), help="Look for face-out covers alone, or spines alone."
)
@click.option("--top", type=click.IntRange(0), default=0, metavar="K", help="Also rank the K most similar covers.")
@click.option("--together", is_flag=True, help="The photos show the same books: combine what they say.")
@click.option("--draw", type=click.Path(file_okay=False, path_type=Path), help="Save outlined copies in this folder.")
@photos_argument
@click.pass_obj
def match(
    settings: Settings,
    as_json: bool,
    only: Literal["covers", "spines"] | None,
    top: int,
    together: bool,
    draw: Path | None,
    photos: tuple[Path, ...],
) -> None:
    """Find the books in each photo. Nothing is stored."""
    from coverfinder.recognition.finder import MatchOptions

    finder = _ready_finder(settings)
    if finder.index().table.is_empty:
        say("The catalogue is empty, so nothing can be named yet. Add covers or a book list with `coverfinder add`.")
    with PhotoFailures(photos, as_json, **NOTHING_FOUND) as failures:
        for photo, result in _match_files(finder, photos, MatchOptions(only, top, together), failures):
            if as_json:
                failures.print_json(photo.name, result)
            else:
                _print_result(result)
            if draw:
                say(f"Saved {_save_drawing(photo, result, draw)}")


def _ready_finder(settings: Settings) -> "Finder":
    """A finder whose index opens: a damaged or missing one is first made again."""
    from coverfinder.recognition.finder import Finder

    finder = Finder(settings)
    try:
        finder.index()
    except DamagedIndexError:
        from coverfinder.indexing.updating import update_index  # loads SQLite, which matching does not need

        with progress_bars() as progress:
            update_index(settings.folder, progress)
    return finder


def _match_files(
    finder: "Finder", paths: Sequence[Path], options: "MatchOptions", failures: PhotoFailures
) -> Iterator[tuple["Photo", PhotoResult]]:
    """Each readable photo with its result, in order, as soon as it is known."""
    from coverfinder.photos.photo import Photo

    views = []
    for path in paths:
        with failures.of(path):
            photo = Photo(path)
            if options.together:
                photo.check()
                views.append(photo)
            else:
                yield photo, finder.match([photo], options)[0]
    yield from zip(views, finder.match(views, options) if views else (), strict=True)


def _print_result(result: PhotoResult) -> None:
    rows = [(one.book.title, ", ".join(one.book.authors), one.by, f"{one.confidence:.0%}") for one in result.matches]
    for one in result.unknown:
        guess = f"perhaps {one.candidates[0].book.title}" if one.candidates else "unreadable"
        rows.append((f"? {one.title or one.isbn or one.text or guess}", ", ".join(one.authors), one.kind, ""))
    click.echo(
        f"{result.photo}: {len(result.matches)} named, {len(result.unknown)} unknown, {result.elapsed_ms:.0f} ms"
    )
    if rows:
        print_table(("Title", "Authors", "By", "Confidence"), rows)
    if result.ranking:
        print_table(("Most similar", "Score"), ((one.book.title, one.score) for one in result.ranking))
    if result.advice:
        say(result.advice)


def _save_drawing(photo: "Photo", result: PhotoResult, folder: Path) -> Path:
    """Under the photo's name, but never over an existing file, which might be the photo itself."""
    from coverfinder.recognition.drawing import draw_result

    folder.mkdir(parents=True, exist_ok=True)
    stem = Path(photo.name).stem
    path = next(path for n in count(1) if not (path := folder / f"{stem}{f'-{n}' if n > 1 else ''}.jpg").exists())
    draw_result(photo, result).save(path, quality=90)
    return path
