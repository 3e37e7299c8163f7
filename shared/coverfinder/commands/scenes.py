"""`coverfinder scenes`. The work is imported inside each command, so that `--help` does not wait for scikit-learn."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from coverfinder.commands.output import (
    Failures,
    PhotoFailures,
    json_option,
    photos_argument,
    print_json,
    print_table,
    progress_bars,
    say,
)
from coverfinder.commands.plotting import plot_option

if TYPE_CHECKING:
    from coverfinder.scenes.evaluation import Evaluation
    from coverfinder.scenes.experts import ExpertOptions
    from coverfinder.scenes.model import ModelOptions

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def scenes() -> None:
    """Learn and name the kind of place that a photo shows."""


def _training_options(command: Callable) -> Callable:
    for option in (
        click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seeds all that is random."),
        click.option("--network", metavar="NAME|FOLDER", help="Another DINOv2, or MobileNetV2 with --experts."),
        click.option(
            "--epochs", type=click.IntRange(1), help="Passes over the pictures for each expert.  [default: 2]"
        ),
        click.option("--experts", is_flag=True, help="Fine-tune a network for each distortion, in place of --method."),
        click.option("--classifier", type=click.Choice(["svm", "neighbours"]), help="[default: svm]"),
        click.option(
            "--method", help="tiny, words, pyramid, fisher or learned, or several joined by +.  [default: fisher]"
        ),
        click.argument("folder", type=_FOLDER),
    ):
        command = option(command)
    return command


def _options(experts: bool, **choices: str | int | None) -> "ModelOptions | ExpertOptions":
    given: dict = {name: value for name, value in choices.items() if value is not None}
    if misplaced := given.keys() & ({"method", "classifier"} if experts else {"epochs"}):
        raise click.UsageError(f"--{min(misplaced)} {'does not go with' if experts else 'needs'} --experts")
    if experts:
        from coverfinder.scenes.networks import require_extra

        require_extra()
        from coverfinder.scenes.experts import ExpertOptions

        return ExpertOptions(**given)
    from coverfinder.scenes.model import ModelOptions

    options = ModelOptions(**given)
    if "network" in given and "learned" not in options.names:
        raise click.UsageError("--network needs --method learned or --experts")
    return options


@scenes.command()
@_training_options
@click.option("--out", required=True, type=click.Path(dir_okay=False, writable=True, path_type=Path), help="The model.")
def train(folder: Path, out: Path, experts: bool, **choices: str | int | None) -> None:
    """Train a model on FOLDER, which has a folder of pictures for each class."""
    from coverfinder.scenes.dataset import read_labelled
    from coverfinder.scenes.model import MODEL_FILE, ModelOptions, SceneModel

    options = _options(experts, **choices)
    MODEL_FILE.check_target(out)
    with Failures() as failures:
        with progress_bars() as progress:
            examples = read_labelled(folder, options.uses_colour, failures.report, progress)
            examples.require(2, "training")
            if isinstance(options, ModelOptions):
                SceneModel.train(examples, options, progress).save(out)
            else:
                from coverfinder.scenes.experts import Experts

                Experts.train(examples, options, progress).save(out)
        say(f"Saved {out}: {len(examples.labels)} classes, learned from {len(examples.pictures):,} pictures.")


@scenes.command()
@click.option("--model", "model_path", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--together", is_flag=True, help="The photos show one place: give them all their joint answer.")
@click.option("--network", metavar="NAME|FOLDER", help="Where the model's DINOv2 is now, if it has moved.")
@json_option
@photos_argument
def classify(model_path: Path, together: bool, network: str | None, as_json: bool, photos: tuple[Path, ...]) -> None:
    """Name the class of each photo."""
    import numpy as np

    from coverfinder.photos.batches import for_each_photo
    from coverfinder.recognition.fusion import fuse
    from coverfinder.scenes.model import load_model

    model = load_model(model_path, network)
    with PhotoFailures(photos, as_json, label=None, confidence=None) as failures:
        with progress_bars() as progress:
            results = list(for_each_photo(model.classify, photos, failures.report, "Classifying", progress))
        if together and results:
            joint = fuse(np.array([probabilities for _, probabilities in results]))
            results = [(path, joint) for path, _ in results]
        rows = [(str(path), model.labels[chances.argmax()], float(chances.max())) for path, chances in results]
        if as_json:
            for photo, label, confidence in rows:
                failures.print_json(photo, {"photo": photo, "label": label, "confidence": round(confidence, 4)})
        elif rows:
            print_table(("Photo", "Label", "Confidence"), ((*row[:2], f"{row[2]:.0%}") for row in rows))


@scenes.command()
@_training_options
@click.option("--splits", type=click.IntRange(1, 1000), default=5, show_default=True, help="How many random splits.")
@click.option(
    "--train-share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.5,
    show_default=True,
    help="The share of each class that a split trains on.",
)
@click.option("--test", type=_FOLDER, help="Train on all of FOLDER and test on this one, in place of random splits.")
@plot_option("the confusion matrix")
@json_option
def evaluate(
    folder: Path,
    splits: int,
    train_share: float,
    test: Path | None,
    plot: Path | None,
    as_json: bool,
    experts: bool,
    **choices: str | int | None,
) -> None:
    """Measure a method on FOLDER: its accuracy over random splits, and which classes it confuses."""
    from coverfinder.scenes import evaluation
    from coverfinder.scenes.dataset import read_labelled
    from coverfinder.scenes.model import ModelOptions

    options = _options(experts, **choices)
    with Failures() as failures:
        with progress_bars() as progress:
            examples = read_labelled(folder, options.uses_colour, failures.report, progress)
            if test:
                held_out = read_labelled(test, options.uses_colour, failures.report, progress)
                examples, split = evaluation.given_split(examples, held_out)
                parts = [split]
            else:
                parts = evaluation.random_splits(examples, splits, train_share, options.seed)
            if isinstance(options, ModelOptions):
                title, by_distortion = f"{options.method}, {options.classifier}", {}
                result = evaluation.evaluate(examples, parts, options, progress)
            else:
                from coverfinder.scenes.experts_evaluation import evaluate_experts

                by_distortion = evaluate_experts(examples, parts, options, progress)
                title, result = "experts, clean pictures", by_distortion["none"]["routed"]
        if by_distortion:
            _report_experts(by_distortion, as_json)
        else:
            _report(result, title, as_json)
        if plot:
            evaluation.draw_confusion(result, title, plot)


def _figures(result: "Evaluation") -> dict:
    return {"mean": result.mean, "spread": result.spread, "accuracies": result.accuracies.tolist()}


def _report(result: "Evaluation", title: str, as_json: bool) -> None:
    if as_json:
        print_json(_figures(result) | {"labels": result.labels, "confusion": result.confusions.sum(axis=0).tolist()})
        return
    rows = []
    for number, shares in enumerate(result.shares):
        rivals = [other for other in (-shares).argsort() if other != number and shares[other] > 0][:3]
        taken_for = ", ".join(f"{result.labels[other]} {shares[other]:.0%}" for other in rivals)
        rows.append((result.labels[number], f"{shares[number]:.0%}" if shares.any() else "untested", taken_for))
    print_table(("Class", "Right", "Taken for"), rows)
    splits = len(result.confusions)
    click.echo(f"\n{title}: {result.summary()} right" + (f" over {splits} random splits" if splits > 1 else ""))


def _report_experts(by_distortion: dict[str, dict[str, "Evaluation"]], as_json: bool) -> None:
    if as_json:
        for distortion, results in by_distortion.items():
            print_json({"distortion": distortion} | {way: _figures(result) for way, result in results.items()})
    else:
        print_table(
            ("Distortion", "Single network", "Experts, routed", "The right expert"),
            ((name, *(result.summary() for result in results.values())) for name, results in by_distortion.items()),
        )
