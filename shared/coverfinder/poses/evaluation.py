"""How closely each descriptor, method and shortlist size places photos whose poses are known."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coverfinder.base.plots import figure_at
from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.batches import in_parallel
from coverfinder.poses.approximation import WEIGHTS
from coverfinder.poses.cameras import Pose
from coverfinder.poses.locating import LocateOptions, QueryPhoto
from coverfinder.poses.mapping import MapPhoto
from coverfinder.poses.maps import Map, Retriever

THRESHOLDS = ((0.25, 2), (0.5, 5), (5, 10))  # metres and degrees, as in Pion et al. (2020)


@dataclass(frozen=True, eq=False)
class Trial:
    descriptor: str
    descriptor_bytes: int  # stored for each photo of the map
    descriptor_ms: float  # to describe a photo and rank the map's
    options: LocateOptions
    poses: list[Pose | None]  # for each query
    errors: np.ndarray  # (queries, 2): distance and degrees, infinite when lost

    @property
    def shares(self) -> list[float]:
        """Of the queries, within each of THRESHOLDS."""
        return [float((self.errors <= limits).all(axis=1).mean()) for limits in THRESHOLDS]


def evaluate(
    place: Map, queries: Sequence[MapPhoto], shortlists: Sequence[int], progress: Progress = unreported
) -> list[Trial]:
    """Every query must have a pose."""
    ways = [LocateOptions("approximate", size, weights) for weights in WEIGHTS for size in shortlists]
    ways += [LocateOptions("local", size) for size in shortlists if size > 1]
    ways += [LocateOptions("global", size) for size in shortlists]
    described = {retriever: _describe(retriever, queries) for retriever in place.retrievers}
    combinations = [(retriever, options) for retriever in place.retrievers for options in ways]

    def attempt(number: int) -> list[Pose | None]:
        query = QueryPhoto(place, queries[number].view)
        found = (query.locate(each, described[each][0][number], options) for each, options in combinations)
        return [location.pose if location else None for location in found]

    by_query = in_parallel(attempt, range(len(queries)), "Locating", progress)
    trials = []
    for (retriever, options), poses in zip(combinations, zip(*by_query, strict=True), strict=True):
        errors = [
            pose.error(query.pose) if pose else (np.inf, np.inf) for pose, query in zip(poses, queries, strict=True)
        ]
        size, elapsed_ms = retriever.vectors[0].nbytes, described[retriever][1]
        trials.append(Trial(retriever.name, size, elapsed_ms, options, list(poses), np.array(errors)))
    return trials


def _describe(retriever: Retriever, queries: Sequence[MapPhoto]) -> tuple[list[np.ndarray], float]:
    """The vectors, and the median milliseconds of one core that describing and ranking took."""

    def timed(query: MapPhoto) -> tuple[np.ndarray, float]:
        start = time.thread_time()
        vector = retriever.descriptor.describe(query.appearance)
        retriever.shortlist(vector, 1)
        return vector, 1000 * (time.thread_time() - start)

    vectors, times_ms = zip(*in_parallel(timed, queries), strict=True)
    return list(vectors), float(np.median(times_ms))


def draw_cameras(place: Map, queries: Sequence[MapPhoto], trials: Sequence[Trial], path: Path) -> None:
    """A plan for each method, at its best setting, with a line from each true camera to where it was placed."""
    truths = [query.pose for query in queries if query.pose]
    axes_in_world = _plan_axes(place.poses)

    def arrows(axes: Any, poses: Sequence[Pose], colour: str, label: str, width: float) -> None:
        centres = np.reshape([pose.centre for pose in poses], (-1, 3)) @ axes_in_world
        headings = np.reshape([pose.rotation[:, 2] for pose in poses], (-1, 3)) @ axes_in_world
        axes.quiver(*centres.T, *headings.T, color=colour, label=label, angles="xy", scale=14, width=width)

    points = place.structure.points[:: 1 + len(place.structure.points) // 20_000] @ axes_in_world
    low, high = np.percentile(points, (2, 98), axis=0)
    points = points[((points >= low) & (points <= high)).all(axis=1)]
    methods = list(dict.fromkeys(trial.options.method for trial in trials))
    with figure_at(path, (5.5 * len(methods), 5.5)) as figure:
        for axes, method in zip(figure.subplots(1, len(methods), sharex=True, sharey=True), methods, strict=True):
            own = (trial for trial in trials if trial.options.method == method)
            best = max(own, key=lambda trial: (sum(trial.shares), -np.median(trial.errors[:, 0])))
            axes.scatter(*points.T, s=1, c="0.75", linewidths=0, rasterized=True)
            arrows(axes, place.poses, "0.35", "Map", 0.005)
            arrows(axes, truths, "tab:blue", "True", 0.008)
            arrows(axes, [pose for pose in best.poses if pose], "tab:orange", "Located", 0.004)
            for truth, pose in zip(truths, best.poses, strict=True):
                ends = np.array([truth.centre, (pose or truth).centre]) @ axes_in_world
                axes.plot(*ends.T, c="tab:red", linewidth=0.8, marker="" if pose else "x")
            name = f"{method} ({best.options.weights})" if method == "approximate" else method
            axes.set(title=f"{name}, {best.descriptor}, top {best.options.shortlist}", aspect="equal", xlabel="metres")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _plan_axes(poses: Sequence[Pose]) -> np.ndarray:
    """(3, 2): the page's right and up in the world, seen from above. Photos are mostly held with a level x axis."""
    rotations = np.array([pose.rotation for pose in poses])
    rights, mean_down = rotations[:, :, 0], rotations[:, :, 1].mean(axis=0)
    down = np.linalg.eigh(rights.T @ rights / len(poses) - 0.01 * np.outer(mean_down, mean_down))[1][:, 0]
    down *= np.copysign(1, down @ mean_down)
    right = np.linalg.eigh(rights.T @ rights)[1][:, -1]
    ahead = np.cross(right * np.copysign(1, right @ rights.sum(axis=0)), down)
    ahead /= np.linalg.norm(ahead)
    return np.column_stack([np.cross(down, ahead), ahead])
