"""What the experts gain over the single network, distortion by distortion."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from coverfinder.base.progress import Progress, unreported
from coverfinder.photos.batches import in_parallel
from coverfinder.photos.distortions import Distortion, distort
from coverfinder.photos.quality import DISTORTIONS
from coverfinder.scenes.dataset import LabelledPictures
from coverfinder.scenes.evaluation import Evaluation, Split
from coverfinder.scenes.experts import ExpertOptions, Experts, route

_WAYS = ("single", "routed", "right_expert")


def evaluate_experts(
    examples: LabelledPictures, splits: Sequence[Split], options: ExpertOptions, progress: Progress = unreported
) -> dict[str, dict[str, Evaluation]]:
    """By distortion, then by who answers: the clean network, the expert that routing picks, or the right one.

    Each test picture gets each distortion once, at a random severity.
    """

    def answer(experts: Experts, kind: Distortion, row: int) -> list[int]:
        rng, pixels = np.random.default_rng([options.seed, row]), examples.pictures[row]
        if kind != "none":
            pixels = distort(pixels, kind, rng.random(), rng)
        asked: list[Distortion] = ["none", route(pixels), kind]
        given = {expert: int(experts.ask(expert, pixels).argmax()) for expert in set(asked)}
        return [given[expert] for expert in asked]

    answers = defaultdict(list)
    for train, test in splits:
        experts = Experts.train(examples.subset(train), options, progress)
        for kind in DISTORTIONS:
            given = in_parallel(partial(answer, experts, kind), test.tolist(), f"Testing ({kind})", progress)
            for way, column in zip(_WAYS, np.array(list(given)).T, strict=True):
                answers[kind, way].append(column)
    return {kind: {way: Evaluation.of(examples, splits, answers[kind, way]) for way in _WAYS} for kind in DISTORTIONS}
