"""How well a method classes pictures that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import confusion_matrix

from coverfinder.base.errors import InvalidInputError
from coverfinder.base.plots import figure_at
from coverfinder.base.progress import Progress, unreported
from coverfinder.scenes.dataset import LabelledPictures
from coverfinder.scenes.model import ModelOptions, SceneModel

Split = tuple[np.ndarray, np.ndarray]  # the rows to train on, and the rows to test


@dataclass(frozen=True, eq=False)
class Evaluation:
    labels: tuple[str, ...]
    confusions: np.ndarray  # (splits, true class, given class) counts

    @classmethod
    def of(cls, examples: LabelledPictures, splits: Sequence[Split], answers: Sequence[np.ndarray]) -> "Evaluation":
        """`answers` holds the classes given to each split's test rows."""
        numbers = np.arange(len(examples.labels))
        pairs = zip(splits, answers, strict=True)
        tables = [confusion_matrix(examples.classes[test], given, labels=numbers) for (_, test), given in pairs]
        return cls(examples.labels, np.array(tables))

    @property
    def accuracies(self) -> np.ndarray:
        return np.trace(self.confusions, axis1=1, axis2=2) / self.confusions.sum(axis=(1, 2))

    @property
    def mean(self) -> float:
        return float(self.accuracies.mean())

    @property
    def spread(self) -> float | None:
        """The standard deviation over splits; one split has none."""
        return float(self.accuracies.std(ddof=1)) if len(self.confusions) > 1 else None

    @property
    def shares(self) -> np.ndarray:
        """The confusion matrix over all splits, each true class's row adding up to 1."""
        counts = self.confusions.sum(axis=0)
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def summary(self) -> str:
        return f"{self.mean:.1%}" + ("" if self.spread is None else f" ± {100 * self.spread:.1f}")


def random_splits(examples: LabelledPictures, count: int, train_share: float, seed: int) -> list[Split]:
    """Each class is divided in the same proportion, keeping at least two to train on and one to test."""
    examples.require(3, "evaluating")
    rng = np.random.default_rng(seed)
    splits = []
    for _ in range(count):
        training = np.zeros(len(examples.classes), bool)
        for number in range(len(examples.labels)):
            rows = rng.permutation(np.flatnonzero(examples.classes == number))
            training[rows[: min(max(round(train_share * len(rows)), 2), len(rows) - 1)]] = True
        splits.append((np.flatnonzero(training), np.flatnonzero(~training)))
    return splits


def given_split(training: LabelledPictures, test: LabelledPictures) -> tuple[LabelledPictures, Split]:
    """Both sets as one, and the split that parts them again."""
    training.require(2, "training")
    if not test.pictures:
        raise InvalidInputError("none of the test pictures can be read")
    if strangers := sorted(set(test.labels) - set(training.labels)):
        raise InvalidInputError(f"these test classes have no training pictures: {', '.join(strangers)}")
    renumbered = np.array([training.labels.index(label) for label in test.labels])[test.classes]
    both = LabelledPictures(training.pictures + test.pictures, np.r_[training.classes, renumbered], training.labels)
    return both, (np.arange(len(training.pictures)), np.arange(len(training.pictures), len(both.pictures)))


def evaluate(
    examples: LabelledPictures, splits: Sequence[Split], options: ModelOptions, progress: Progress = unreported
) -> Evaluation:
    """Vocabularies are learned afresh from each split's training pictures. Other encoders run once for all splits."""
    fixed = [
        None if encoder.learns else encoder.fit(examples.pictures).transform(examples.pictures, progress)
        for encoder in options.encoders()
    ]

    def answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        training = examples.subset(train)
        encoders = [encoder.fit(training.pictures) for encoder in options.encoders()]

        def vectors(rows: np.ndarray) -> list[np.ndarray]:
            return [
                encoder.transform(examples.subset(rows).pictures, progress) if known is None else known[rows]
                for encoder, known in zip(encoders, fixed, strict=True)
            ]

        model = SceneModel.from_vectors(vectors(train), encoders, training, options)
        batches = np.array_split(test, 1 + len(test) // 500)
        return np.concatenate([model.classify_vectors(vectors(batch)).argmax(axis=1) for batch in batches])

    answers = []
    for split in splits:
        answers.append(answer(*split))
        progress("Splits", len(answers), len(splits))
    return Evaluation.of(examples, splits, answers)


def draw_confusion(evaluation: Evaluation, title: str, path: Path) -> None:
    count, percentages = len(evaluation.labels), 100 * evaluation.shares
    side_inches = min(3.5 + 0.33 * count, 30)
    with figure_at(path, (side_inches, side_inches)) as figure:
        axes = figure.add_subplot(
            title=f"{title}: {evaluation.summary()}", xlabel="Given class (%)", ylabel="True class"
        )
        axes.imshow(percentages, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(count), evaluation.labels, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(count), evaluation.labels)
        for row, column in np.argwhere(percentages > 0.5):
            share = percentages[row, column]
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=8, c="w" if share > 55 else "k")
