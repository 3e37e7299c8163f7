"""Poses for photos that have none: COLMAP's incremental structure from motion, on our own features and matches."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycolmap

from coverfinder.base.progress import Progress, unreported
from coverfinder.poses.camera_files import cameras_of
from coverfinder.poses.cameras import Pose
from coverfinder.poses.matching import CameraView
from coverfinder.poses.triangulation import Matches


def reconstruct(
    views: Sequence[CameraView], matches: Matches, progress: Progress = unreported
) -> dict[int, tuple[CameraView, Pose]]:
    """The largest connected group, by view number, with refined cameras. Its origin, axes and scale are arbitrary.

    Photos of one size are taken to come from one camera.
    """
    pycolmap.logging.minloglevel = pycolmap.logging.FATAL
    options = pycolmap.IncrementalPipelineOptions(extract_colors=False, min_model_size=3, random_seed=0)
    options.triangulation.ignore_two_view_tracks = len(views) > 5  # a handful of photos has few others
    verification = pycolmap.TwoViewGeometryOptions()
    verification.ransac.random_seed = 0
    placed = count(3)
    with TemporaryDirectory() as scratch:
        database, pairs = Path(scratch, "features.db"), Path(scratch, "pairs.txt")
        _write_database(database, views, matches)
        pairs.write_text("".join(f"{a} {b}\n" for a, b in matches))
        pycolmap.verify_matches(database, pairs, verification)
        models = pycolmap.incremental_mapping(
            database,
            scratch,
            scratch,
            options,
            next_image_callback=lambda: progress("Placing", min(next(placed), len(views)), len(views)),
        )
    largest = max(map(cameras_of, models.values()), key=len, default={})
    found = {int(name): known for name, known in largest.items()}
    return {
        number: (CameraView(views[number].features, found[number].camera), found[number].pose)
        for number in sorted(found)
    }


def _write_database(path: Path, views: Sequence[CameraView], matches: Matches) -> None:
    camera_ids: dict[tuple[int, int], int] = {}
    with pycolmap.Database.open(path) as database, pycolmap.DatabaseTransaction(database):
        image_ids = []
        for number, view in enumerate(views):
            size = (view.camera.width, view.camera.height)
            if size not in camera_ids:
                camera_ids[size] = database.write_camera(view.camera)
            image_ids.append(database.write_image(pycolmap.Image(name=str(number), camera_id=camera_ids[size])))
            database.write_keypoints(image_ids[-1], view.points.astype(np.float32))
        for (a, b), pairs in matches.items():
            database.write_matches(image_ids[a], image_ids[b], pairs.astype(np.uint32))
