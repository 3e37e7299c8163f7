"""A trained scene model: encoders, the scaling that joins their vectors, and a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from coverfinder.base.array_files import ArchiveFormat
from coverfinder.base.errors import InvalidInputError
from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.photo import Photo
from coverfinder.scenes.classifiers import CLASSIFIERS, NearestNeighbours, OneAgainstRest
from coverfinder.scenes.dataset import LabelledPictures
from coverfinder.scenes.encoders import BagOfWords, Encoder, SpatialPyramid, TinyImages
from coverfinder.scenes.fisher import FisherWithGist
from coverfinder.scenes.learned import LearnedEncoder
from coverfinder.scenes.networks import DINOV2, lasting_name, require_extra
from coverfinder.scenes.pictures import WORKING_SIDE_PX, working_pixels

if TYPE_CHECKING:
    from coverfinder.scenes.experts import Experts

MODEL_FILE = ArchiveFormat("scene model", 1, "coverfinder scenes train")
ENCODERS: dict[str, type[Encoder]] = {
    "tiny": TinyImages,
    "words": BagOfWords,
    "pyramid": SpatialPyramid,
    "fisher": FisherWithGist,
    "learned": LearnedEncoder,
}


@dataclass(frozen=True)
class ModelOptions:
    method: str = "fisher"  # names from ENCODERS, joined by +
    classifier: str = "svm"
    network: str = DINOV2
    seed: int = 0

    def __post_init__(self) -> None:
        for name in self.names:
            if name not in ENCODERS:
                raise InvalidInputError(f"no method {name!r}: choose from {', '.join(ENCODERS)}, or join several by +")
        if "learned" in self.names:
            require_extra()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name.strip() for name in self.method.lower().split("+")))

    @property
    def uses_colour(self) -> bool:
        return any(ENCODERS[name].uses_colour for name in self.names)

    def encoders(self) -> list[Encoder]:
        """New and unfitted."""
        settings = {"network": lasting_name(self.network), "seed": self.seed}
        encoders = [ENCODERS[name]() for name in self.names]
        return [
            encoder.set_params(**{key: settings[key] for key in encoder.get_params().keys() & settings.keys()})
            for encoder in encoders
        ]


@dataclass(frozen=True, eq=False)
class SceneModel:
    options: ModelOptions
    labels: tuple[str, ...]
    encoders: list[Encoder]
    mean: np.ndarray  # (d,) of the joined vectors
    scale: np.ndarray  # (d,) gives each encoder an equal share of a total variance of 1
    classifier: OneAgainstRest | NearestNeighbours

    @classmethod
    def train(cls, examples: LabelledPictures, options: ModelOptions, progress: Progress = unreported) -> Self:
        encoders = [encoder.fit(examples.pictures) for encoder in options.encoders()]
        blocks = [encoder.transform(examples.pictures, progress) for encoder in encoders]
        return cls.from_vectors(blocks, encoders, examples, options)

    @classmethod
    def from_vectors(
        cls, blocks: list[np.ndarray], encoders: list[Encoder], examples: LabelledPictures, options: ModelOptions
    ) -> Self:
        """`blocks` holds each fitted encoder's vectors. They can fill gigabytes, so they are scaled in place."""
        means, scales = [], []
        for block, encoder in zip(blocks, encoders, strict=True):
            means.append(block.mean(axis=0))
            block -= means[-1]
            variances = np.einsum("ij,ij->j", block, block) / len(block)
            spread = variances if encoder.standardised else np.full_like(variances, variances.mean())
            scales.append(1 / np.sqrt(np.maximum(spread * len(spread) * len(blocks), 1e-9)))
            block *= scales[-1]
        vectors = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
        classifier = CLASSIFIERS[options.classifier].train(vectors, examples.classes)
        return cls(options, examples.labels, encoders, np.concatenate(means), np.concatenate(scales), classifier)

    def classify(self, photo: Photo) -> np.ndarray:
        """A probability for each of `labels`."""
        return self._classify_pixels(working_pixels(photo, self.options.uses_colour))

    def classify_vectors(self, blocks: Sequence[np.ndarray]) -> np.ndarray:
        """(n, labels) probabilities, from each encoder's (n, d) vectors."""
        vectors = np.hstack(blocks)
        vectors -= self.mean
        vectors *= self.scale
        return self.classifier.probabilities(vectors)

    def _classify_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return self.classify_vectors([encoder.encode(pixels)[None] for encoder in self.encoders])[0]

    def save(self, path: Path) -> None:
        groups = {name: encoder.arrays() for name, encoder in zip(self.options.names, self.encoders, strict=True)}
        groups |= {"scaling": {"mean": self.mean, "scale": self.scale}, "classifier": self.classifier.arrays()}
        options = vars(self.options) | {"network": lasting_name(self.options.network)}
        MODEL_FILE.write(path, {"labels": self.labels, "options": options}, groups)


def load_model(path: Path, network: str | None = None) -> "SceneModel | Experts":
    """`network` says where the model's DINOv2 is now, if it has moved."""
    with MODEL_FILE.reading(path) as (header, groups):
        labels = tuple(map(str, header["labels"]))
        if header.get("experts"):
            require_extra()
            from coverfinder.scenes.experts import Experts

            return Experts.restore(labels, groups)
        options = ModelOptions(**header["options"] | ({"network": network} if network else {}))
        encoders = [
            encoder.restore(groups.get(name, {}))
            for name, encoder in zip(options.names, options.encoders(), strict=True)
        ]
        classifier = CLASSIFIERS[options.classifier](**groups["classifier"])
        model = SceneModel(options, labels, encoders, classifier=classifier, **groups["scaling"])
        if len(model._classify_pixels(np.zeros((WORKING_SIDE_PX, WORKING_SIDE_PX), np.uint8))) != len(labels):
            raise ValueError("the arrays do not fit together")
        return model
