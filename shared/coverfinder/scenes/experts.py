"""A network for each distortion, and the distortion classifier to choose one (Liu et al., "CollabAR", 2020).

Importing this needs the `learned` extra.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch

from coverfinder.base.array_files import Arrays
from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.distortions import Distortion
from coverfinder.photos.photo import Photo
from coverfinder.photos.quality import DISTORTIONS, assess
from coverfinder.photos.spectrum import SIDE_PX
from coverfinder.scenes.dataset import LabelledPictures
from coverfinder.scenes.fine_tuning import as_batch, fine_tuned, fit_head
from coverfinder.scenes.mobilenet import MobileNetV2
from coverfinder.scenes.model import MODEL_FILE
from coverfinder.scenes.networks import MOBILENET
from coverfinder.scenes.pictures import as_grey, working_pixels


@dataclass(frozen=True)
class ExpertOptions:
    network: str = MOBILENET
    epochs: int = 2
    seed: int = 0
    uses_colour = True


@dataclass(frozen=True, eq=False)
class Experts:
    labels: tuple[str, ...]
    networks: dict[Distortion, MobileNetV2]

    @classmethod
    def train(cls, examples: LabelledPictures, options: ExpertOptions, progress: Progress = unreported) -> Self:
        """First the expert for clean pictures, then from it one for each distortion."""
        pretrained = MobileNetV2.pretrained(options.network, len(examples.labels))
        fit_head(pretrained, examples, progress)
        networks = {"none": fine_tuned(pretrained, examples, "none", options.epochs, options.seed, progress)}
        for kind in DISTORTIONS:
            if kind not in networks:
                networks[kind] = fine_tuned(networks["none"], examples, kind, options.epochs, options.seed, progress)
        return cls(examples.labels, {kind: networks[kind] for kind in DISTORTIONS})

    def classify(self, photo: Photo) -> np.ndarray:
        """A probability for each of `labels`."""
        pixels = working_pixels(photo, colour=True)
        return self.ask(route(photo.grey(SIDE_PX)), pixels)

    def ask(self, expert: Distortion, pixels: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.networks[expert](as_batch([pixels]))[0].softmax(dim=0).numpy()

    def save(self, path: Path) -> None:
        groups = {
            str(kind): {name: weights.numpy() for name, weights in network.state_dict().items()}
            for kind, network in self.networks.items()
        }
        MODEL_FILE.write(path, {"labels": self.labels, "experts": True}, groups)

    @classmethod
    def restore(cls, labels: tuple[str, ...], groups: dict[str, Arrays]) -> Self:
        networks = {kind: MobileNetV2(len(labels)).eval() for kind in DISTORTIONS}
        for kind, network in networks.items():
            network.load_state_dict({name: torch.from_numpy(weights) for name, weights in groups[kind].items()})
        return cls(labels, networks)


def route(pixels: np.ndarray) -> Distortion:
    grey = as_grey(pixels)
    # The classifier enlarges a small picture, which makes grain look like texture. Padding leaves grain as it is.
    if max(grey.shape) < SIDE_PX:
        padded = np.pad(grey, [(0, SIDE_PX - side) for side in grey.shape], "reflect")
        if assess(padded).distortion == "noise":
            return "noise"
    return assess(grey).distortion
