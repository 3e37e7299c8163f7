"""Training in rounds. Each draws more scenes, learns from all so far, and leaves a checkpoint to resume from."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import cv2
import joblib
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.outlines.crops import random_crop
from training.outlines.labels import Labelled
from training.outlines.network import OutlineNetwork
from training.outlines.scenes import draw_scenes
from training.outlines.targets import targets_of

_CROP_SIZES = ((256, 320), (320, 256), (192, 416), (288, 288))
_AVERAGE_EVERY = 8
_WARM_UP_STEPS = 150
_COOLING_SHARE = 0.6


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    rounds: int = 12
    scenes_a_round: int = 600
    steps_a_round: int = 1300
    drawn_crops: int = 7  # in a batch
    real_crops: int = 1
    trunk_rate: float = 7e-4
    decoder_rate: float = 2.5e-3


def train(recipe: Recipe, real: list[Labelled], work: Path) -> OutlineNetwork:
    """The running average of the weights. Whatever `work` holds from an earlier call is carried on from."""
    torch.manual_seed(recipe.seed)
    network = OutlineNetwork()
    network.load_trunk()
    network.to(memory_format=torch.channels_last).train()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    optimiser = _optimiser(network)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    checkpoint, done = work / "checkpoint.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        done = state["rounds"]
        for name, part in parts.items():
            part.load_state_dict(state[name])
    scenes: list[Labelled] = []
    for number in range(recipe.rounds if done < recipe.rounds else 0):
        seed = 1000 * recipe.seed + number
        scenes += _packed_scenes(work / f"scenes-{number}.joblib", recipe.scenes_a_round, seed, real)
        if number < done:
            continue
        rng, losses = Random(seed), []
        for step in range(number * recipe.steps_a_round, (number + 1) * recipe.steps_a_round):
            left = 1 - step / (recipe.rounds * recipe.steps_a_round)
            for group, rate in zip(optimiser.param_groups, (recipe.trunk_rate, recipe.decoder_rate), strict=True):
                group["lr"] = rate * min((step + 1) / _WARM_UP_STEPS, left / _COOLING_SHARE, 1)
            chosen = [_unpacked(scene) for scene in rng.choices(scenes, k=recipe.drawn_crops)]
            chosen += rng.choices(real, [2 + len(shelf.quads) for shelf in real], k=recipe.real_crops)
            losses.append(_step(network, optimiser, [random_crop(rng, one, _CROP_SIZES[step % 4]) for one in chosen]))
            if step % _AVERAGE_EVERY == 0:
                average.update_parameters(network)
        torch.save({"rounds": number + 1} | {name: part.state_dict() for name, part in parts.items()}, work / "next.pt")
        (work / "next.pt").replace(checkpoint)
        spines, covers, shapes = np.mean(losses, axis=0)
        print(
            f"round {number + 1} of {recipe.rounds}: loss on spines {spines:.4f}, covers {covers:.4f},"
            f" shapes {shapes:.4f}; {time.process_time():.0f} CPU seconds",
            flush=True,
        )
    return average.module.eval()


def _optimiser(network: OutlineNetwork) -> torch.optim.Optimizer:
    groups: tuple[list[torch.Tensor], ...] = ([], [])
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups[not name.startswith("blocks")].append(parameter)
    return torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0.02, fused=True)


def _packed_scenes(path: Path, count: int, seed: int, real: list[Labelled]) -> list[Labelled]:
    """With their pixels as JPEG, which saves memory and adds a camera's artefacts."""
    if not path.exists():
        rng = Random(seed)
        packed = [
            replace(
                scene,
                pixels=cv2.imencode(".jpg", scene.pixels[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, rng.randint(55, 95)))[
                    1
                ],
            )
            for scene in draw_scenes(count, seed, real)
        ]
        joblib.dump(packed, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return joblib.load(path)


def _unpacked(scene: Labelled) -> Labelled:
    return replace(scene, pixels=cv2.imdecode(scene.pixels, cv2.IMREAD_COLOR_RGB))


def _step(network: OutlineNetwork, optimiser: torch.optim.Optimizer, crops: list[Labelled]) -> list[float]:
    pixels = torch.from_numpy(np.stack([crop.pixels for crop in crops])).permute(0, 3, 1, 2).float()
    wanted = [torch.from_numpy(np.stack(maps)) for maps in zip(*map(targets_of, crops), strict=True)]
    with torch.autocast("cpu", torch.bfloat16):
        spines, covers, shapes = network(pixels)
    losses = torch.stack(
        [
            binary_cross_entropy_with_logits(spines.float(), wanted[0], wanted[1]),
            binary_cross_entropy_with_logits(covers.float(), wanted[2], wanted[3]),
            (smooth_l1_loss(shapes.float(), wanted[4], reduction="none", beta=0.1) * wanted[5]).mean(),
        ]
    )
    (losses @ torch.tensor([1.0, 0.8, 2.0])).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
    optimiser.step()
    optimiser.zero_grad()
    return losses.tolist()
