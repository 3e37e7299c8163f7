"""`coverfinder rebuild`"""

import click

from coverfinder.base.settings import Settings
from coverfinder.commands.output import print_table, progress_bars
from coverfinder.indexing.updating import rebuild_index


@click.command()
@click.option("--branching", type=click.IntRange(2, 10_000), help="Children of a node of the tree. At first 32.")
@click.option("--depth", type=click.IntRange(1), help="The most levels that the tree may have. At first 5.")
@click.pass_obj
def rebuild(settings: Settings, **given: int | None) -> None:
    """Retrain the vocabulary tree and make the index again.

    This happens by itself as the catalogue grows. Options given here are kept for those later rebuilds.
    """
    options = {name: value for name, value in given.items() if value is not None}
    with progress_bars() as progress:
        generation = rebuild_index(settings.folder, progress, **options)
    rows = [(name, f"{subindex.features:,}") for name, subindex in generation.subindexes.items()]
    print_table(("Index", "Features"), rows or [("titles only", 0)])
