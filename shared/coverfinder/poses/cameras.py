"""Cameras and poses. A camera is COLMAP's, where (0, 0) is the picture's top-left corner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pycolmap import Camera

from coverfinder.base.errors import InvalidInputError
from coverfinder.photos.decoding import PictureFile

_CLOCKWISE_TURNS = {1: 0, 6: 1, 3: 2, 8: 3}  # that make a picture upright, by EXIF orientation
_TURNED_FROM_STORED = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])  # camera axes, for one turn


@dataclass(frozen=True, eq=False)
class Pose:
    centre: np.ndarray  # (3,) in the world
    rotation: np.ndarray  # (3, 3) camera to world; the upright photo's x points right, y down and z ahead

    def error(self, truth: "Pose") -> tuple[float, float]:
        """The distance, and the angle in degrees."""
        cosine = (np.trace(truth.rotation.T @ self.rotation) - 1) / 2
        return float(np.linalg.norm(self.centre - truth.centre)), float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))

    @classmethod
    def from_colmap(cls, camera_from_world: Any) -> "Pose":
        matrix = camera_from_world.inverse().matrix()
        return cls(matrix[:, 3], matrix[:, :3])


@dataclass(frozen=True, eq=False)
class KnownCamera:
    camera: Camera
    pose: Pose
    of_stored_pixels: bool = False  # COLMAP does not turn photos upright

    def upright_for(self, photo: PictureFile) -> "KnownCamera":
        """As it applies to the upright photo. Raises InvalidInputError if it cannot be this photo's."""
        camera, rotation = self.camera, self.pose.rotation
        if camera.is_spherical():
            raise InvalidInputError(f"{photo.name}: 360° panoramas cannot be used")
        if self.of_stored_pixels or not same_shape(camera, photo.width, photo.height):
            if photo.orientation in (2, 4, 5, 7):
                raise InvalidInputError(f"{photo.name}: the photo is stored mirrored, so its camera does not apply")
            for _ in range(_CLOCKWISE_TURNS.get(photo.orientation, 0)):
                camera, rotation = turned(camera), rotation @ _TURNED_FROM_STORED.T
        if not same_shape(camera, photo.width, photo.height):
            raise InvalidInputError(
                f"{photo.name}: the photo is {photo.width} x {photo.height}, but its camera is for pictures of "
                f"another shape, {camera.width} x {camera.height}"
            )
        return KnownCamera(camera, Pose(self.pose.centre, rotation))


def same_shape(camera: Camera, width: int, height: int) -> bool:
    return abs(np.log(camera.width * height / (camera.height * width))) < 0.01


def rescaled(camera: Camera, width: int, height: int) -> Camera:
    copy = camera_from_plain(camera_as_plain(camera))
    copy.rescale(width, height)
    return copy


def guessed_camera(width: int, height: int) -> Camera:
    """A start for estimating the focal length, between a phone's main lens and COLMAP's own guess."""
    params = [max(width, height), width / 2, height / 2, 0]
    return Camera(model="SIMPLE_RADIAL", width=width, height=height, params=params)


def turned(camera: Camera) -> Camera:
    """The camera of the same pictures after a clockwise quarter turn."""
    old = dict(zip(camera.params_info.split(", "), camera.params, strict=True))
    new = old | {"cx": camera.height - old["cy"], "cy": old["cx"]}
    if "fx" in old:
        new |= {"fx": old["fy"], "fy": old["fx"]}
    for x, y in (("p2", "p1"), ("sx1", "sy1")):  # tangential and prism terms turn like vectors
        if x in old and y in old:
            new |= {x: -old[y], y: old[x]}
    return Camera(model=camera.model_name, width=camera.height, height=camera.width, params=list(new.values()))


def nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right


def camera_as_plain(camera: Camera) -> dict[str, Any]:
    return {"model": camera.model_name, "width": camera.width, "height": camera.height, "params": list(camera.params)}


def camera_from_plain(plain: dict[str, Any]) -> Camera:
    camera = Camera(model=plain["model"], width=plain["width"], height=plain["height"], params=plain["params"])
    if not camera.verify_params() or not camera.width or not camera.height:
        raise ValueError("the camera's parameters do not fit its model")
    return camera
