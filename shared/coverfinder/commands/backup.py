"""`coverfinder backup` and `coverfinder restore`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from coverfinder.backup.archive import backup_chunks, backup_name
from coverfinder.backup.restoring import restore_backup
from coverfinder.base.errors import InvalidInputError, NotFoundError
from coverfinder.base.files import replacing
from coverfinder.base.settings import Settings
from coverfinder.commands.output import progress_bars, say
from coverfinder.indexing.updating import update_index


@click.command()
@click.argument("path", default=".", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.pass_obj
def backup(settings: Settings, path: Path, force: bool) -> None:
    """Write the whole library, covers and photos included, to one zip file. The service may be running.

    PATH is the file, or the folder to put a dated one in. Default: the current folder.
    """
    if not settings.folder.catalogue.exists():
        raise NotFoundError(f"{settings.folder.root}: there is no library here to back up; is COVERFINDER_DATA right?")
    if path.is_dir():
        path /= backup_name()
    elif not path.parent.is_dir():  # such as a drive that is not mounted
        raise NotFoundError(f"{path.parent}: there is no such folder")
    elif path.exists() and not (force and path.is_file()):
        raise InvalidInputError(f"{path}: it exists; choose another name, or replace the file with --force")
    with progress_bars() as progress, replacing(path) as file:
        with suppress(PermissionError):  # a FAT drive has no modes
            os.fchmod(file.fileno(), 0o600)
        file.writelines(backup_chunks(settings.folder, progress))
    click.echo(path)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def restore(settings: Settings, file: Path, yes: bool) -> None:
    """Replace the library by a backup, or its catalogue by a nightly copy. The service may be running.

    The catalogue as it was is kept among the nightly copies, so a restore can be undone.
    """
    if settings.folder.catalogue.exists() and sys.stdin.isatty() and not yes:
        click.confirm(f"Replace the library in {settings.folder.root}?", abort=True, err=True)
    with progress_bars() as progress:
        restored = restore_backup(settings.folder, file, progress)
    say(f"Restored {restored.books:,} {'book' if restored.books == 1 else 'books'}.")
    if restored.previous:
        say(f"The catalogue as it was is kept as {restored.previous}.")
    if restored.sources:
        say("Its cover sources are switched off until you switch them on again.")
    with progress_bars() as progress:
        update_index(settings.folder, progress)
