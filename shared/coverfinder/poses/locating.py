"""Where a photo was taken, in a map: retrieve similar photos, then average their poses or solve for its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pycolmap

from coverfinder.base.errors import InvalidInputError
from coverfinder.photos.photo import Photo
from coverfinder.poses.approximation import WEIGHTS, mean_pose
from coverfinder.poses.cameras import Pose, guessed_camera, rescaled, same_shape, turned
from coverfinder.poses.descriptors import Appearance
from coverfinder.poses.maps import Map, Retriever
from coverfinder.poses.matching import MIN_SHARED_FEATURES, CameraView, count_shared, match
from coverfinder.poses.triangulation import triangulate
from coverfinder.scenes.pictures import working_pixels

DEFAULT_SHORTLISTS = {"approximate": 3, "local": 5, "global": 5}
_TOLERANCE_PX = 3.0
_MAX_LINKED = 400  # a shortlisted photo's strongest matches, which `local` triangulates
_MIN_SPREAD = 0.02  # of the focal length; inliers in one small patch or along one line leave the pose loose


@dataclass(frozen=True)
class LocateOptions:
    method: str = "global"  # one of DEFAULT_SHORTLISTS
    shortlist: int | None = None
    weights: str = "barycentric"  # one of WEIGHTS, for `approximate`

    def __post_init__(self) -> None:
        if self.method == "local" and self.shortlist == 1:
            raise InvalidInputError("the local method triangulates, so it needs a shortlist of 2 or more")


@dataclass(frozen=True, eq=False)
class CameraLocation:
    pose: Pose
    inliers: int  # the matches that support it


def locate(
    place: Map, photo: Photo, options: LocateOptions, camera: pycolmap.Camera | None = None, new_lens: bool = False
) -> CameraLocation | None:
    """None when lost. The camera is the map's, unless one is given or `new_lens` asks to estimate the focal length."""
    camera = camera or (None if new_lens else _map_camera(place, photo))
    view = CameraView.of(photo, camera or guessed_camera(photo.width, photo.height))
    retriever = place.retrievers[0]
    vector = retriever.descriptor.describe(
        Appearance(working_pixels(photo, retriever.name == "learned"), view.features)
    )
    return QueryPhoto(place, view, calibrated=camera is not None).locate(retriever, vector, options)


def _map_camera(place: Map, photo: Photo) -> pycolmap.Camera | None:
    """The median, by focal length, of the map's cameras for photos of this shape, held either way."""
    for turns in (0, 3 if photo.orientation == 8 else 1):
        size = (photo.height, photo.width) if turns else (photo.width, photo.height)
        if cameras := [view.camera for view in place.views if same_shape(view.camera, *size)]:
            cameras.sort(key=lambda camera: camera.mean_focal_length() / camera.width)
            camera = cameras[len(cameras) // 2]
            for _ in range(turns):
                camera = turned(camera)
            return camera
    return None


class QueryPhoto:
    """One photo against one map. Its matches are kept, so trying other methods and shortlists costs little."""

    def __init__(self, place: Map, view: CameraView, calibrated: bool = True) -> None:
        self.place = place
        self.view = view
        self.calibrated = calibrated
        self._matches: dict[tuple[int, bool], np.ndarray] = {}
        self._between: dict[tuple[int, int], np.ndarray] = {}

    def locate(self, retriever: Retriever, vector: np.ndarray, options: LocateOptions) -> CameraLocation | None:
        shortlist = retriever.shortlist(vector, options.shortlist or DEFAULT_SHORTLISTS[options.method]).tolist()
        if options.method == "approximate":
            return self._approximate(shortlist, retriever, vector, options.weights)
        return self._local(shortlist) if options.method == "local" else self._global(shortlist)

    def _matches_with(self, photo: int, triangulated_only: bool = False) -> np.ndarray:
        """(n, 2): our feature numbers, and the map photo's."""
        if (photo, triangulated_only) not in self._matches:
            numbers = self.place.structure.point_numbers[photo]
            chosen = np.flatnonzero(numbers >= 0) if triangulated_only else np.arange(len(numbers))
            pairs = match(self.view.features, self.place.views[photo].features[chosen])
            self._matches[photo, triangulated_only] = np.column_stack([pairs[:, 0], chosen[pairs[:, 1]]])
        return self._matches[photo, triangulated_only]

    def _links(self, photo: int, other: int) -> np.ndarray:
        """Matches between two map photos, for only those features of the first that ours match: no others can help."""
        if (photo, other) not in self._between:
            chosen = self._matches_with(photo)[:_MAX_LINKED, 1]
            pairs = match(self.place.views[photo].features[chosen], self.place.views[other].features)
            self._between[photo, other] = np.column_stack([chosen[pairs[:, 0]], pairs[:, 1]])
        return self._between[photo, other]

    def _approximate(
        self, shortlist: list[int], retriever: Retriever, vector: np.ndarray, weights: str
    ) -> CameraLocation | None:
        # Any photo has nearest neighbours. Only shared geometry tells that they show the same place.
        shared = {
            photo: count_shared(self.view, self.place.views[photo], self._matches_with(photo)) for photo in shortlist
        }
        related = [photo for photo in shortlist if shared[photo] >= MIN_SHARED_FEATURES]
        if not related:
            return None
        poses = [self.place.poses[photo] for photo in related]
        return CameraLocation(
            mean_pose(poses, WEIGHTS[weights](vector, retriever.vectors[related])), max(shared.values())
        )

    def _local(self, shortlist: list[int]) -> CameraLocation | None:
        matches = [self._matches_with(photo) for photo in shortlist]
        between = {(a, b): self._links(shortlist[a], shortlist[b]) for a, b in permutations(range(len(shortlist)), 2)}
        views = [self.place.views[photo] for photo in shortlist]
        poses = [self.place.poses[photo] for photo in shortlist]
        structure = triangulate(views, poses, between)
        return self._solve(matches, structure.point_numbers, structure.points)

    def _global(self, shortlist: list[int]) -> CameraLocation | None:
        structure = self.place.structure
        matches = [self._matches_with(photo, triangulated_only=True) for photo in shortlist]
        return self._solve(matches, [structure.point_numbers[photo] for photo in shortlist], structure.points)

    def _solve(
        self, matches: list[np.ndarray], numbers: Sequence[np.ndarray], points: np.ndarray
    ) -> CameraLocation | None:
        """Perspective-n-point in LO-RANSAC, then refinement."""
        links = [np.column_stack([pairs[:, 0], own[pairs[:, 1]]]) for pairs, own in zip(matches, numbers, strict=True)]
        features, seen = np.unique(np.concatenate(links), axis=0).T
        pixels, world = self.view.points[features[seen >= 0]], points[seen[seen >= 0]]
        if len(pixels) < MIN_SHARED_FEATURES:
            return None
        origin = world.mean(axis=0)  # surveyed coordinates can be millions of metres from theirs
        camera = rescaled(self.view.camera, self.view.camera.width, self.view.camera.height)  # a copy: it gets refined
        search = pycolmap.AbsolutePoseEstimationOptions(estimate_focal_length=not self.calibrated)
        search.ransac.mergedict({"max_error": _TOLERANCE_PX, "max_num_trials": 3000, "random_seed": 0})
        refinement = pycolmap.AbsolutePoseRefinementOptions(refine_focal_length=not self.calibrated)
        found = pycolmap.estimate_and_refine_absolute_pose(pixels, world - origin, camera, search, refinement)
        if found is None:
            return None
        inliers = np.unique(pixels[found["inlier_mask"]], axis=0)
        if len(inliers) < MIN_SHARED_FEATURES:
            return None
        if np.linalg.eigvalsh(np.cov(inliers.T))[0] < (_MIN_SPREAD * camera.mean_focal_length()) ** 2:
            return None
        pose = Pose.from_colmap(found["cam_from_world"])
        return CameraLocation(Pose(pose.centre + origin, pose.rotation), len(inliers))
