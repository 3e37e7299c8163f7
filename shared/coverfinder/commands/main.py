"""The `coverfinder` program."""

import errno
import io
import sys
from importlib.metadata import entry_points
from typing import Any

import click

from coverfinder.base.errors import CoverfinderError
from coverfinder.base.garbage_collection import collect_seldom
from coverfinder.base.settings import Settings

_GROUP = "coverfinder.commands"


class _EntryPointGroup(click.Group):
    """Loads only the command that is asked for, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=_GROUP).names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((entry.load() for entry in entry_points(group=_GROUP, name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a title's letters
        try:
            return super().invoke(ctx)
        except CoverfinderError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly on this one
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


@click.group(cls=_EntryPointGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="coverfinder")
@click.pass_context
def main(context: click.Context) -> None:
    """Photograph a shelf and get every book named and outlined."""
    context.obj = Settings.from_environment()
