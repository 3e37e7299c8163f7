"""`coverfinder poses`. The work is imported inside each command, so that `--help` does not wait for it."""

import time
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from coverfinder.base.errors import InvalidInputError
from coverfinder.base.programs import require_pycolmap
from coverfinder.commands.output import (
    Failures,
    PhotoFailures,
    json_option,
    photos_argument,
    print_json,
    print_table,
    progress_bars,
    say,
)
from coverfinder.commands.plotting import plot_option

if TYPE_CHECKING:
    from coverfinder.poses.evaluation import Trial
    from coverfinder.poses.mapping import MapOptions

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DESCRIPTOR = click.Choice(["densevlad", "tree", "learned"])
_descriptors_option = click.option(
    "--descriptor", "descriptors", type=_DESCRIPTOR, multiple=True, help="May be repeated.  [default: densevlad, tree]"
)
_network_option = click.option("--network", metavar="NAME|FOLDER", help="The DINOv2 of the learned descriptor.")
_colmap_option = click.option("--colmap", type=_FOLDER, help="A COLMAP model of the photos, if it lies elsewhere.")


@click.group()
def poses() -> None:
    """Map a place from photos, and find where a new photo was taken."""
    require_pycolmap()


def _map_options(descriptors: tuple[str, ...], network: str | None) -> "MapOptions":
    from coverfinder.poses.mapping import MapOptions

    if network and "learned" not in descriptors:
        raise click.UsageError("--network needs --descriptor learned")
    return MapOptions(descriptors or MapOptions.descriptors, network or MapOptions.network)


@poses.command("map")
@click.argument("folder", type=_FOLDER)
@click.option("--out", required=True, type=click.Path(dir_okay=False, writable=True, path_type=Path), help="The map.")
@_colmap_option
@_descriptors_option
@_network_option
def make_map(folder: Path, out: Path, colmap: Path | None, descriptors: tuple[str, ...], network: str | None) -> None:
    """Make a map of the photos in FOLDER.

    Their cameras come from a COLMAP model or from a NAME.camera file beside each photo. With neither, they are
    worked out from the photos.
    """
    from coverfinder.poses.camera_files import find_sources
    from coverfinder.poses.mapping import build_map, read_photos
    from coverfinder.poses.maps import MAP_FILE

    options = _map_options(descriptors, network)
    MAP_FILE.check_target(out)
    with Failures() as failures:
        sources = find_sources(folder, failures.report, colmap)
        with progress_bars() as progress:
            photos = read_photos(sources, options, failures.report, progress)
            place = build_map(photos, options, failures.report, progress)
        place.save(out)
        say(f"Saved {out}: {len(place.views):,} photos and {len(place.structure.points):,} points.")
        if not any(sources.values()):
            say("The photos came without cameras, so the map's origin, axes and unit of length are arbitrary.")


@poses.command()
@click.option("--map", "map_path", required=True, type=_FILE)
@click.option("--method", type=click.Choice(["approximate", "local", "global"]), default="global", show_default=True)
@click.option("--descriptor", type=_DESCRIPTOR, help="What retrieves the shortlist.  [default: the map's first]")
@click.option("--shortlist", type=click.IntRange(1), help="Map photos to use.  [default: 5; 3 for approximate]")
@click.option(
    "--weights",
    type=click.Choice(["equal", "barycentric", "similarity"]),
    default="barycentric",
    show_default=True,
    help="How approximate averages the shortlist.",
)
@click.option("--camera", "camera_path", type=_FILE, help="A .camera file for the photos; its pose is not used.")
@click.option("--estimate-focal", is_flag=True, help="The photos come from another, unknown camera.")
@_network_option
@json_option
@photos_argument
def locate(
    map_path: Path,
    method: str,
    descriptor: str | None,
    shortlist: int | None,
    weights: str,
    camera_path: Path | None,
    estimate_focal: bool,
    network: str | None,
    as_json: bool,
    photos: tuple[Path, ...],
) -> None:
    """Find where each photo was taken, or say that it is lost."""
    from coverfinder.photos.batches import for_each_photo
    from coverfinder.photos.photo import Photo
    from coverfinder.poses import locating
    from coverfinder.poses.camera_files import read_camera_file
    from coverfinder.poses.maps import load_map

    if camera_path and estimate_focal:
        raise click.UsageError("--camera does not go with --estimate-focal")
    options = locating.LocateOptions(method, shortlist, weights)
    known = read_camera_file(camera_path) if camera_path else None
    place = load_map(map_path, descriptor, network)

    def find(photo: Photo) -> dict[str, Any]:
        start = time.perf_counter()
        camera = known.upright_for(photo).camera if known else None
        found = locating.locate(place, photo, options, camera, estimate_focal)
        return {
            "photo": photo.name,
            "centre": found.pose.centre.tolist() if found else None,
            "rotation": found.pose.rotation.tolist() if found else None,
            "inliers": found.inliers if found else 0,
            "elapsed_ms": round(1000 * (time.perf_counter() - start), 1),
        }

    with PhotoFailures(photos, as_json, centre=None, rotation=None) as failures:
        with progress_bars() as progress:
            results = [result for _, result in for_each_photo(find, photos, failures.report, "Locating", progress)]
        if as_json:
            for result in results:
                failures.print_json(result["photo"], result)
        elif results:
            print_table(("Photo", "Centre", "Looking along", "Inliers"), map(_location_row, results))


def _location_row(result: dict[str, Any]) -> tuple[object, ...]:
    if result["centre"] is None:
        return result["photo"], "lost", None, None
    centre = " ".join(f"{value:.3f}" for value in result["centre"])
    return result["photo"], centre, " ".join(f"{row[2]:.3f}" for row in result["rotation"]), result["inliers"]


@poses.command()
@click.argument("folder", type=_FOLDER)
@click.option("--queries", type=_FOLDER, help="Posed photos to locate.  [default: every second photo of FOLDER]")
@click.option(
    "--shortlist", "shortlists", type=click.IntRange(1), multiple=True, help="May be repeated.  [default: 1, 2, 3, 5]"
)
@_colmap_option
@_descriptors_option
@_network_option
@plot_option("the cameras")
@json_option
def evaluate(
    folder: Path,
    queries: Path | None,
    shortlists: tuple[int, ...],
    colmap: Path | None,
    descriptors: tuple[str, ...],
    network: str | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Map the posed photos in FOLDER, locate others, and compare every descriptor, method and shortlist size."""
    from coverfinder.poses import evaluation
    from coverfinder.poses.camera_files import find_sources
    from coverfinder.poses.mapping import MapPhoto, build_map, read_photos

    options = _map_options(descriptors, network)
    with Failures() as failures:
        with progress_bars() as progress:

            def posed(path: Path, model: Path | None = None) -> list[MapPhoto]:
                sources = find_sources(path, failures.report, model)
                if not any(sources.values()):
                    raise InvalidInputError(f"{path}: evaluating needs true poses, in .camera files or a COLMAP model")
                return read_photos(sources, options, failures.report, progress)

            photos = posed(folder, colmap)
            known, asked = (photos, posed(queries)) if queries else (photos[::2], photos[1::2])
            if not asked:
                raise InvalidInputError(f"{queries or folder}: no photo is left to locate")
            place = build_map(known, options, failures.report, progress)
            trials = evaluation.evaluate(place, asked, sorted(set(shortlists or (1, 2, 3, 5))), progress)
        say(f"Located {len(asked)} photos in a map of {len(place.views)}.")
        _report(trials, as_json)
        if plot:
            evaluation.draw_cameras(place, asked, trials, plot)


def _report(trials: list["Trial"], as_json: bool) -> None:
    import numpy as np

    from coverfinder.poses.evaluation import THRESHOLDS

    limits = [f"{metres} m/{degrees}°" for metres, degrees in THRESHOLDS]
    for name, group in groupby(trials, lambda trial: trial.descriptor):
        rows = []
        for trial in group:
            method, size = trial.options.method, trial.options.shortlist
            weights = trial.options.weights if method == "approximate" else None
            metres, degrees = (None if np.isinf(value) else value for value in np.median(trial.errors, axis=0))
            if as_json:
                print_json(
                    {"descriptor": name, "bytes": trial.descriptor_bytes, "ms": round(trial.descriptor_ms, 1)}
                    | {"method": method, "weights": weights, "shortlist": size, "within": trial.shares}
                    | {"median_metres": metres, "median_degrees": degrees, "lost": trial.poses.count(None)}
                )
            median = "lost" if metres is None else f"{metres:.3f} m {degrees:.2f}°"
            rows.append((f"{method} {weights or ''}", size, *(f"{share:.0%}" for share in trial.shares), median))
        if not as_json:
            title = f"{name}: {trial.descriptor_bytes:,} bytes and {trial.descriptor_ms:.1f} ms a photo"
            print_table(("Method", "Top", *limits, "Median error"), rows, title)
