"""Photos with what is known of their cameras: `.camera` files, a COLMAP model, or nothing."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pycolmap

from coverfinder.base.errors import CoverfinderError, InvalidInputError, NotFoundError, TooLargeError
from coverfinder.base.text import decoded
from coverfinder.photos.folders import images_under
from coverfinder.poses.cameras import KnownCamera, Pose, nearest_rotation

MAX_PHOTOS = 5000  # a map is held in memory, at about 0.6 MB a photo
Sources = dict[Path, KnownCamera | None]

_MAX_CAMERA_BYTES = 64 * 1024
_LINES = (*["a row of K"] * 3, "the radial distortion", *["a row of the rotation"] * 3, "the centre", "the size")
_MODEL_FOLDERS = (".", "sparse/0", "sparse")


def find_sources(folder: Path, on_error: Callable[[Exception], None], colmap: Path | None = None) -> Sources:
    """Either every photo returned has a camera, or none has. `colmap` is a model that lies outside `folder`."""
    sources: Sources
    if model := _model_folder(colmap or folder):
        sources = dict(_read_colmap(model, folder))
    elif colmap:
        raise NotFoundError(f"{colmap}: no COLMAP model there (cameras, images and points3D, as .bin or .txt)")
    else:
        sources = _with_camera_files(list(images_under(folder, on_error)), on_error)
    if len(sources) > MAX_PHOTOS:
        raise TooLargeError(f"{folder}: {len(sources):,} photos are over the limit of {MAX_PHOTOS:,}")
    if not sources:
        raise InvalidInputError(f"{folder}: no photos to use there")
    return sources


def _with_camera_files(photos: list[Path], on_error: Callable[[Exception], None]) -> Sources:
    def camera_file(photo: Path) -> Path | None:
        names = (photo.with_name(f"{photo.name}.camera"), photo.with_suffix(".camera"))
        return next(filter(Path.is_file, names), None)

    files = {photo: camera_file(photo) for photo in photos}
    if not any(files.values()):
        return dict.fromkeys(photos)
    sources: Sources = {}
    for photo, file in files.items():
        try:
            if file is None:
                raise NotFoundError(f"{photo}: left out, since there is no {photo.name}.camera beside it")
            sources[photo] = read_camera_file(file)
        except (CoverfinderError, OSError) as error:
            on_error(error)
    return sources


def read_camera_file(path: Path) -> KnownCamera:
    """The nine lines of Strecha et al. (2008). Blank lines and `#` comments are skipped."""
    rows = _read_rows(path)
    matrix, distortion, rotation, centre = np.array(rows[:3]), rows[3], np.array(rows[4:7]), np.array(rows[7])
    (fx, skew, cx), (below, fy, cy), last = matrix
    if min(fx, fy) <= 0 or abs(skew) > 1e-3 * fx or below or last.tolist() != [0, 0, 1]:
        raise InvalidInputError(f"{path}: K must be the lines `fx 0 cx`, `0 fy cy` and `0 0 1`, with fx and fy above 0")
    if not np.allclose(rotation, nearest_rotation(rotation), atol=0.01):
        raise InvalidInputError(f"{path}: the three lines after the distortion are not a rotation")
    if not all(1 <= side < 2**31 and side.is_integer() for side in rows[8]):
        raise InvalidInputError(f"{path}: the last line must be a width and a height in whole pixels")
    model, params = "PINHOLE", [fx, fy, cx + 0.5, cy + 0.5]  # K counts from the centre of the first pixel
    if any(distortion):
        model, params = "FULL_OPENCV", [*params, *distortion[:2], 0, 0, distortion[2], 0, 0, 0]
    camera = pycolmap.Camera(model=model, width=int(rows[8][0]), height=int(rows[8][1]), params=params)
    return KnownCamera(camera, Pose(centre, nearest_rotation(rotation)))


def _read_rows(path: Path) -> list[list[float]]:
    if path.stat().st_size > _MAX_CAMERA_BYTES:
        raise TooLargeError(f"{path}: over {_MAX_CAMERA_BYTES >> 10} kB, so not a camera file")
    lines = enumerate(decoded(path.read_bytes()).splitlines(), 1)
    filled = [(number, words) for number, line in lines if (words := re.findall(r"[^\s,;]+", line.partition("#")[0]))]
    rows = []
    for (number, words), meaning in zip(filled, _LINES, strict=False):
        count = 2 if meaning == _LINES[-1] else 3
        try:
            rows.append([float(word.replace("−", "-")) for word in words])
        except ValueError:
            rows.append([])
        if len(rows[-1]) != count or not np.isfinite(rows[-1]).all():
            raise InvalidInputError(
                f"{path}, line {number}: expected {meaning}, as {count} numbers with decimal points, "
                f"but found {' '.join(words)[:60]!r}"
            )
    if len(filled) != len(_LINES):
        raise InvalidInputError(f"{path}: a camera file has {len(_LINES)} lines of numbers, not {len(filled)}")
    return rows


def _model_folder(folder: Path) -> Path | None:
    for place in (folder / name for name in _MODEL_FOLDERS):
        if any(all((place / f"{part}.{form}").is_file() for part in ("cameras", "images")) for form in ("bin", "txt")):
            return place
    return None


def _read_colmap(model: Path, folder: Path) -> dict[Path, KnownCamera]:
    """Only the cameras are taken: the model's points have no descriptors to match against."""
    try:
        cameras = cameras_of(pycolmap.Reconstruction(model))
    except (ValueError, RuntimeError, IndexError, MemoryError) as error:
        raise InvalidInputError(f"{model}: the COLMAP model is incomplete or damaged ({error})") from error
    root = folder / "images" if any((folder / "images" / name).is_file() for name in cameras) else folder
    return {root / name: cameras[name] for name in sorted(cameras)}


def cameras_of(model: pycolmap.Reconstruction) -> dict[str, KnownCamera]:
    """By image name, for the images that have a pose."""
    cameras = {number: pycolmap.Camera(camera.todict()) for number, camera in model.cameras.items()}
    return {
        image.name: KnownCamera(cameras[image.camera_id], Pose.from_colmap(image.cam_from_world()), True)
        for image in model.images.values()
        if image.has_pose
    }
