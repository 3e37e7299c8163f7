"""Training MobileNetV2 on a user's pictures, on the processor."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from coverfinder.base.progress import Progress
from coverfinder.photos.distortions import Distortion, distort
from coverfinder.scenes.dataset import LabelledPictures
from coverfinder.scenes.mobilenet import MobileNetV2
from coverfinder.scenes.networks import network_input
from coverfinder.scenes.pictures import resized

_SIDE_PX = 160  # half the arithmetic of the 224 it was pretrained at
_BATCH = 32
_LEARNING_RATE = 4e-4


def as_batch(pictures: Sequence[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.array([network_input(resized(pixels, (_SIDE_PX, _SIDE_PX))) for pixels in pictures]))


def fit_head(network: MobileNetV2, examples: LabelledPictures, progress: Progress) -> None:
    """Start from the best classifier on the pretrained features, so that early errors do not wreck those."""
    features = []
    with torch.inference_mode():
        for start in range(0, len(examples.pictures), _BATCH):
            features.append(network.features(as_batch(examples.pictures[start : start + _BATCH])).numpy())
            progress("Starting the network", start + len(features[-1]), len(examples.pictures))
    fitted = LogisticRegression(C=0.1, max_iter=500).fit(np.concatenate(features), examples.classes)
    rows = slice(-len(fitted.coef_), None)  # two classes get one row, the second's odds against the first
    network.classifier.weight.data[rows] = torch.from_numpy(fitted.coef_)
    network.classifier.bias.data[rows] = torch.from_numpy(fitted.intercept_)


def fine_tuned(
    start: MobileNetV2, examples: LabelledPictures, distortion: Distortion, epochs: int, seed: int, progress: Progress
) -> MobileNetV2:
    """A trained copy. Half of each batch stays clean; the rest has the distortion, at a random severity."""
    network = copy.deepcopy(start).train()
    for early in (network.conv_stem, network.bn1, network.blocks[:2]):  # few weights, but a third of the time
        early.requires_grad_(False)
    rng, count = np.random.default_rng(seed), len(examples.pictures)
    batches = [rows for _ in range(epochs) for rows in np.array_split(rng.permutation(count), -(-count // _BATCH))]
    optimiser = torch.optim.AdamW([each for each in network.parameters() if each.requires_grad], _LEARNING_RATE)
    warm_up = 1 + len(batches) // 10
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1) * (1 - step / len(batches))
    )
    for done, rows in enumerate(batches, 1):
        pictures = training_batch([examples.pictures[row] for row in rows], distortion, rng)
        loss = torch.nn.functional.cross_entropy(network(as_batch(pictures)), torch.from_numpy(examples.classes[rows]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        progress(f"Training for {'clean pictures' if distortion == 'none' else distortion}", done, len(batches))
    return network.eval()


def training_batch(
    pictures: Sequence[np.ndarray], distortion: Distortion, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each picture cropped and mirrored at random, and every second one distorted."""
    batch = []
    for number, pixels in enumerate(pictures):
        top, bottom, left, right = (rng.uniform(0, 0.12, 4) * np.repeat(pixels.shape[:2], 2)).astype(int)
        crop = pixels[top : pixels.shape[0] - bottom, left : pixels.shape[1] - right][:, :: rng.choice((1, -1))]
        batch.append(distort(crop, distortion, rng.random(), rng) if number % 2 and distortion != "none" else crop)
    return batch
