"""A map: photos with their poses, features and descriptors, and the points triangulated from them."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from coverfinder.base.array_files import ArchiveFormat
from coverfinder.base.errors import InvalidInputError
from coverfinder.poses.cameras import Pose, camera_as_plain, camera_from_plain
from coverfinder.poses.descriptors import Descriptor, new_descriptor
from coverfinder.poses.matching import CameraView
from coverfinder.poses.triangulation import Structure
from coverfinder.retrieval.features import Features

MAP_FILE = ArchiveFormat("map", 1, "coverfinder poses map")


@dataclass(frozen=True, eq=False)
class Retriever:
    name: str
    descriptor: Descriptor
    vectors: np.ndarray  # (photos, d) float32, of length 1

    def shortlist(self, vector: np.ndarray, size: int) -> np.ndarray:
        """The numbers of the most similar photos, best first."""
        return np.argsort(-(self.vectors @ vector), kind="stable")[:size]


@dataclass(frozen=True, eq=False)
class Map:
    names: list[str]
    views: list[CameraView]
    poses: list[Pose]
    structure: Structure
    retrievers: list[Retriever]  # the first is the default
    network: str  # of the `learned` descriptor

    def save(self, path: Path) -> None:
        header = {
            "names": self.names,
            "cameras": [camera_as_plain(view.camera) for view in self.views],
            "descriptors": [retriever.name for retriever in self.retrievers],
            "network": self.network,
        }
        groups = {
            "photos": {
                "centres": np.array([pose.centre for pose in self.poses]),
                "rotations": np.array([pose.rotation for pose in self.poses]),
                "feature_counts": np.array([len(view.features) for view in self.views]),
            },
            "features": vars(Features.joined([view.features for view in self.views])),
            "structure": {"points": self.structure.points, "numbers": np.concatenate(self.structure.point_numbers)},
            "vectors": {retriever.name: retriever.vectors for retriever in self.retrievers},
        }
        MAP_FILE.write(path, header, groups | {each.name: each.descriptor.arrays() for each in self.retrievers})


def load_map(path: Path, descriptor: str | None = None, network: str | None = None) -> Map:
    """The map with one of its descriptors, by default its first. `network` says where its DINOv2 is now."""
    with MAP_FILE.reading(path) as (header, groups):
        name, network = descriptor or header["descriptors"][0], network or header["network"]
        if name not in header["descriptors"]:
            raise InvalidInputError(
                f"{path}: the map has only {', '.join(header['descriptors'])}; make it again with --descriptor {name}"
            )
        retriever = Retriever(name, new_descriptor(name, network), groups["vectors"][name])
        retriever.descriptor.restore(groups[name])
        photos, points, numbers = groups["photos"], groups["structure"]["points"], groups["structure"]["numbers"]
        features = Features(*(groups["features"][field.name] for field in fields(Features)))
        ends = photos["feature_counts"].cumsum()
        spans = [slice(end - count, end) for end, count in zip(ends, photos["feature_counts"], strict=True)]
        cameras = map(camera_from_plain, header["cameras"])
        views = [CameraView(features[span], camera) for span, camera in zip(spans, cameras, strict=True)]
        poses = [Pose(*pose) for pose in zip(photos["centres"], photos["rotations"], strict=True)]
        if (
            len({len(views), len(poses), len(header["names"]), len(retriever.vectors)}) > 1
            or len({ends[-1], len(numbers), *map(len, vars(features).values())}) > 1
            or numbers.max() >= len(points)
        ):
            raise ValueError("the arrays do not fit together")
        structure = Structure(points, [numbers[span] for span in spans])
        return Map(header["names"], views, poses, structure, [retriever], network)
