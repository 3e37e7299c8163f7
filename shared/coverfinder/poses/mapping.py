"""Building a map from photos, with known cameras or without."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coverfinder.base.errors import InvalidInputError
from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.batches import for_each_photo, in_parallel
from coverfinder.photos.photo import Photo
from coverfinder.poses.camera_files import Sources
from coverfinder.poses.cameras import Pose, guessed_camera
from coverfinder.poses.descriptors import Appearance, new_descriptor
from coverfinder.poses.maps import Map, Retriever
from coverfinder.poses.matching import MIN_SHARED_FEATURES, CameraView, count_shared, fitting_poses, match
from coverfinder.poses.reconstruction import reconstruct
from coverfinder.poses.triangulation import Matches, triangulate
from coverfinder.scenes.networks import DINOV2, lasting_name, require_extra
from coverfinder.scenes.pictures import working_pixels

OnError = Callable[[Exception], None]
_MIN_FITTING_SHARE = 0.3  # of what two photos share; right cameras explain nearly all, wrong ones a few by chance


@dataclass(frozen=True)
class MapOptions:
    descriptors: tuple[str, ...] = ("densevlad", "tree")
    network: str = DINOV2
    neighbours: int = 8  # each photo is matched with this many of the most similar

    def __post_init__(self) -> None:
        if "learned" in self.descriptors:
            require_extra()


@dataclass(frozen=True, eq=False)
class MapPhoto:
    name: str
    view: CameraView
    appearance: Appearance
    pose: Pose | None


def read_photos(
    sources: Sources, options: MapOptions, on_error: OnError, progress: Progress = unreported
) -> list[MapPhoto]:
    def read(photo: Photo) -> MapPhoto:
        known = sources[Path(photo.name)]
        known = known.upright_for(photo) if known else None
        view = CameraView.of(photo, known.camera if known else guessed_camera(photo.width, photo.height))
        if len(view.features) < MIN_SHARED_FEATURES:
            raise InvalidInputError(f"{photo.name}: left out, since it shows too little detail")
        appearance = Appearance(working_pixels(photo, "learned" in options.descriptors), view.features)
        return MapPhoto(photo.name, view, appearance, known.pose if known else None)

    return [photo for _, photo in for_each_photo(read, list(sources), on_error, "Reading", progress)]


def build_map(
    photos: Sequence[MapPhoto], options: MapOptions, on_error: OnError, progress: Progress = unreported
) -> Map:
    """Photos without poses get them by structure from motion. One that cannot be placed goes to `on_error`."""
    if len(photos) < 2:
        raise InvalidInputError("a map needs two usable photos or more")
    network = lasting_name(options.network)
    retrievers = [_retriever(name, network, photos, progress) for name in dict.fromkeys(options.descriptors)]
    views = [photo.view for photo in photos]
    pairs = _similar_pairs(retrievers[0].vectors, options.neighbours)
    found = in_parallel(
        lambda pair: match(views[pair[0]].features, views[pair[1]].features), pairs, "Matching", progress
    )
    matches = dict(zip(pairs, found, strict=True))

    if poses := [photo.pose for photo in photos if photo.pose]:
        placed, cause = _consistent(views, poses, matches), "its camera disagrees with the photos that it overlaps"
    else:
        placed, cause = reconstruct(views, matches, progress), "it overlaps the other photos too little"
    for number in sorted(set(range(len(photos))) - set(placed)):
        on_error(InvalidInputError(f"{photos[number].name}: left out, since {cause}"))
    if len(placed) >= 2:
        kept = {old: new for new, old in enumerate(placed)}
        views, poses = [view for view, _ in placed.values()], [pose for _, pose in placed.values()]
        structure = triangulate(
            views, poses, {(kept[a], kept[b]): shared for (a, b), shared in matches.items() if a in kept and b in kept}
        )
        if len(structure.points) >= MIN_SHARED_FEATURES:
            retrievers = [replace(retriever, vectors=retriever.vectors[list(kept)]) for retriever in retrievers]
            return Map([Path(photos[old].name).name for old in kept], views, poses, structure, retrievers, network)
    raise InvalidInputError(
        "no map can be made: the photos must show the same things from different spots, "
        "and a camera file's rotation must be from camera to world"
    )


def _retriever(name: str, network: str, photos: Sequence[MapPhoto], progress: Progress) -> Retriever:
    descriptor, appearances = new_descriptor(name, network), [photo.appearance for photo in photos]
    descriptor.fit(appearances)
    vectors = in_parallel(descriptor.describe, appearances, f"Describing ({name})", progress)
    return Retriever(name, descriptor, np.array(list(vectors)))


def _similar_pairs(vectors: np.ndarray, neighbours: int) -> list[tuple[int, int]]:
    nearest = np.argsort(-(vectors @ vectors.T), axis=1)[:, : neighbours + 1].tolist()
    return sorted({(min(a, b), max(a, b)) for a, others in enumerate(nearest) for b in others if a != b})


def _consistent(
    views: Sequence[CameraView], poses: Sequence[Pose], matches: Matches
) -> dict[int, tuple[CameraView, Pose]]:
    """All but the photos that clearly overlap others, and whose pose explains that with none of them."""
    overlapping, agreeing = set(), set()
    for (a, b), pairs in matches.items():
        shared = count_shared(views[a], views[b], pairs)
        if shared >= 2 * MIN_SHARED_FEATURES:
            overlapping |= {a, b}
        fitting = len(fitting_poses(views[a], poses[a], views[b], poses[b], pairs))
        if shared >= MIN_SHARED_FEATURES and fitting >= _MIN_FITTING_SHARE * shared:
            agreeing |= {a, b}
    wrong = overlapping - agreeing
    return {number: placed for number, placed in enumerate(zip(views, poses, strict=True)) if number not in wrong}
