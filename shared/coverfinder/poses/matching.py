"""A photo's local features with the camera that saw them, and matches between two photos."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from pycolmap import Camera

from coverfinder.photos.photo import Photo
from coverfinder.poses.cameras import Pose, rescaled
from coverfinder.retrieval.alignment import match_features
from coverfinder.retrieval.features import FeatureOptions, Features, extract_features

MIN_SHARED_FEATURES = 30  # unrelated photos reach about 15 by chance

_SIDE_PX = 1024
_FEATURES = FeatureOptions(max_features=3000)
_MAX_RATIO = 0.8
_EPIPOLAR_TOLERANCE_PX = 4.0


@dataclass(frozen=True, eq=False)
class CameraView:
    features: Features
    camera: Camera  # scaled to the picture that the features were found in

    @classmethod
    def of(cls, photo: Photo, camera: Camera) -> "CameraView":
        grey = photo.grey(_SIDE_PX)
        return cls(extract_features(grey, _FEATURES), rescaled(camera, grey.shape[1], grey.shape[0]))

    @property
    def points(self) -> np.ndarray:
        """(n, 2) float64, counted from the picture's corner as the camera is."""
        return self.features.points.astype(np.float64) + 0.5

    @cached_property
    def rays(self) -> np.ndarray:
        """(n, 3) unit directions in the camera's axes, free of lens distortion."""
        rays = np.column_stack([self.camera.cam_from_img(self.points), np.ones(len(self.features))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    @property
    def pixel_angle(self) -> float:
        """In radians."""
        return 1 / self.camera.mean_focal_length()


def match(a: Features, b: Features) -> np.ndarray:
    """(n, 2) feature numbers."""
    return match_features(a, b, _MAX_RATIO)


def count_shared(a: CameraView, b: CameraView, pairs: np.ndarray) -> int:
    """How many of the matches fit some epipolar geometry, whatever the cameras."""
    ours, theirs = a.features.points[pairs[:, 0]], b.features.points[pairs[:, 1]]
    if len(pairs) < MIN_SHARED_FEATURES:
        return 0
    # Views from one spot, or of one plane, have no single fundamental matrix, but they have a homography.
    fits = (
        cv2.findFundamentalMat(ours, theirs, cv2.USAC_DEFAULT, 1.0, 0.99, 1000)[1],
        cv2.findHomography(ours, theirs, cv2.USAC_DEFAULT, 2.0, maxIters=200)[1],
    )
    return max((len(np.unique(ours[fit.ravel() > 0], axis=0)) for fit in fits if fit is not None), default=0)


def fitting_poses(a: CameraView, pose_a: Pose, b: CameraView, pose_b: Pose, pairs: np.ndarray) -> np.ndarray:
    """The matches whose two rays lie in one plane with the line between the cameras."""
    ours, theirs = a.rays[pairs[:, 0]] @ pose_a.rotation.T, b.rays[pairs[:, 1]] @ pose_b.rotation.T
    baseline = pose_b.centre - pose_a.centre
    normal_a, normal_b = np.cross(baseline, ours), np.cross(baseline, theirs)
    slack = np.hypot(np.linalg.norm(normal_b, axis=1) * a.pixel_angle, np.linalg.norm(normal_a, axis=1) * b.pixel_angle)
    return pairs[np.abs((normal_a * theirs).sum(axis=1)) <= _EPIPOLAR_TOLERANCE_PX / np.sqrt(2) * slack]
