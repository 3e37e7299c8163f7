"""Points in the world, from matches between photos whose poses are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coverfinder.poses.cameras import Pose
from coverfinder.poses.matching import CameraView, fitting_poses

Matches = Mapping[tuple[int, int], np.ndarray]  # two views' positions in a list, to (n, 2) feature numbers

_TOLERANCE_PX = 2.0
_MIN_PARALLAX = np.radians(1.5)  # below it a point's depth is mostly noise
_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Structure:
    points: np.ndarray  # (n, 3) float64
    point_numbers: list[np.ndarray]  # for each view and each of its features, a row of `points` or -1


def triangulate(views: Sequence[CameraView], poses: Sequence[Pose], matches: Matches) -> Structure:
    """Chain the matches that fit the poses into tracks, and place each track where its rays meet."""
    starts = np.cumsum([0, *(len(view.features) for view in views)])
    links = [
        fitting_poses(views[a], poses[a], views[b], poses[b], pairs) + starts[[a, b]]
        for (a, b), pairs in matches.items()
    ]
    ends = np.concatenate([np.empty((0, 2), np.intp), *links])
    numbers, points = np.full(starts[-1], -1, np.int32), np.empty((0, 3))
    if len(ends):
        seen, ends = np.unique(ends, return_inverse=True)
        graph = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), (len(seen), len(seen)))
        tracks = connected_components(graph, directed=False)[1]
        owners = np.searchsorted(starts, seen, "right") - 1
        rays = np.concatenate([view.rays @ pose.rotation.T for view, pose in zip(views, poses, strict=True)])[seen]
        centres = np.array([pose.centre for pose in poses])[owners]
        tolerances = _TOLERANCE_PX * np.array([view.pixel_angle for view in views])[owners]
        points, kept = _intersect(tracks, centres - poses[0].centre, rays, tolerances)
        placed, numbers[seen[kept]] = np.unique(tracks[kept], return_inverse=True)
        points = points[placed] + poses[0].centre
    return Structure(points, np.split(numbers, starts[1:-1]))


def _intersect(
    tracks: np.ndarray, centres: np.ndarray, rays: np.ndarray, tolerances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each track's point, and which rays belong to a sound one. Every round drops each track's worst stray ray."""
    members = sparse.csr_array((np.ones(len(tracks)), (tracks, np.arange(len(tracks)))))
    across = np.eye(3) - rays[:, :, None] * rays[:, None, :]  # takes an offset to its part off the ray
    pulls = np.einsum("nij,nj->ni", across, centres)

    def mean_by_track(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        shares = weights / np.maximum(members @ weights, 1e-300)[tracks]
        return members @ (shares[:, None] * values.reshape(len(tracks), -1))

    kept, distances = np.ones(len(tracks), bool), np.ones(len(tracks))
    for _ in range(_ROUNDS):
        weights = kept / distances**2  # so that angles are minimised, as in reprojection, and not metres
        systems = mean_by_track(across, weights).reshape(-1, 3, 3) + 1e-12 * np.eye(3)
        points = np.linalg.solve(systems, mean_by_track(pulls, weights)[..., None])[..., 0]
        offsets = points[tracks] - centres
        distances = np.maximum(np.linalg.norm(offsets, axis=1), 1e-9)
        misses = kept * np.linalg.norm(offsets / distances[:, None] - rays, axis=1) / tolerances
        worst = np.zeros(len(points))
        np.maximum.at(worst, tracks, misses)
        kept &= (misses <= 1) | (misses < worst[tracks])
    kept &= misses <= 1
    spread = np.linalg.eigvalsh(mean_by_track(across, kept * 1.0).reshape(-1, 3, 3))[:, 0]  # (angle / 2)² for two rays
    return points, kept & (spread > (_MIN_PARALLAX / 2) ** 2)[tracks]
