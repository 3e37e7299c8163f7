"""`coverfinder quality`"""

from pathlib import Path

import click

from coverfinder.commands.output import PhotoFailures, json_option, photos_argument, print_table


@click.command()
@json_option
@photos_argument
def quality(as_json: bool, photos: tuple[Path, ...]) -> None:
    """Say whether each photo is shaken, out of focus or noisy, and how badly, from 0 to 1."""
    from coverfinder.photos.photo import Photo  # slow to import, and --help needs none of these
    from coverfinder.photos.quality import assess
    from coverfinder.photos.spectrum import SIDE_PX

    rows = []
    with PhotoFailures(photos, as_json, distortion=None, severity=None) as failures:
        for path in photos:
            with failures.of(path):
                judged = assess(Photo(path).grey(SIDE_PX))
                rows.append({"photo": str(path), "distortion": judged.distortion, "severity": judged.severity})
                if as_json:
                    failures.print_json(path, rows[-1])
        if rows and not as_json:
            print_table(("Photo", "Distortion", "Severity"), (list(row.values()) for row in rows))
