"""The `learned` extra, on the real architectures with random weights, so that nothing is downloaded."""

from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from coverfinder.photos.distortions import distort
from tests.support.commands import json_lines, run
from tests.support.places import CLASSES, texture, write_classes, write_room, write_small_dinov2

pytestmark = pytest.mark.skipif(not find_spec("transformers"), reason="needs the `learned` extra")


@pytest.fixture(scope="module")
def mobilenet(tmp_path_factory):
    import torch
    from safetensors.torch import save_file

    from coverfinder.scenes.mobilenet import MobileNetV2

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("mobilenet")
    weights = {name: value.contiguous() for name, value in MobileNetV2(1000).state_dict().items()}
    save_file(weights, folder / "model.safetensors")
    return folder


def test_a_learned_model_follows_its_network_and_refuses_another(tmp_path):
    network, model = write_small_dinov2(tmp_path / "network"), tmp_path / "model"
    run(
        None,
        "scenes",
        "train",
        write_classes(tmp_path / "a", 4),
        "--method",
        "learned",
        "--network",
        network,
        "--out",
        model,
    )
    classify = ("scenes", "classify", "--model", model, *sorted(write_classes(tmp_path / "b", 1, 50).glob("*/*")))
    moved = network.rename(tmp_path / "moved")
    assert tuple(result["label"] for result in json_lines(None, *classify, "--network", moved)) == CLASSES
    other = write_small_dinov2(tmp_path / "other", seed=1)
    assert "not the network that the file was made with" in run(None, *classify, "--network", other).stderr


def test_the_learned_descriptor_retrieves_for_poses(tmp_path):
    room, network = write_room(tmp_path / "room", (-1, 0, 1)), write_small_dinov2(tmp_path / "network")
    run(None, "poses", "map", room, "--descriptor", "learned", "--network", network, "--out", tmp_path / "map")
    [result] = json_lines(None, "poses", "locate", "--map", tmp_path / "map", "--method", "approximate", room / "2.png")
    assert result["centre"][0] == pytest.approx(1, abs=0.01)


def test_a_folder_without_weights_is_named(tmp_path):
    folder = write_classes(tmp_path / "pictures", 2)
    result = run(None, "scenes", "train", folder, "--experts", "--network", tmp_path, "--out", tmp_path / "model")
    assert "no model.safetensors there" in result.stderr


def test_half_of_an_experts_batch_is_clean():
    from coverfinder.scenes.fine_tuning import training_batch

    batch = training_batch([np.full((64, 64, 3), 128, np.uint8)] * 8, "noise", np.random.default_rng(0))
    assert sum(pixels.std() == 0 for pixels in batch) == 4


def test_each_distortion_gets_its_own_expert_and_photos_are_routed_to_it(mobilenet, tmp_path):
    from coverfinder.photos.photo import Photo
    from coverfinder.scenes.model import load_model

    folder = write_classes(tmp_path / "pictures", 2, labels=CLASSES[:2])
    run(
        None, "scenes", "train", folder, "--experts", "--epochs", 1, "--network", mobilenet, "--out", tmp_path / "model"
    )
    experts = load_model(tmp_path / "model")
    assert len({network.conv_head.weight.detach().numpy().tobytes() for network in experts.networks.values()}) == 4
    experts.networks["noise"].classifier.bias.data[1] = 100
    grainy = distort(texture("bars", 0, side=512), "noise", 0.8, np.random.default_rng(0))
    Image.fromarray(grainy).save(tmp_path / "grainy.png")
    assert experts.classify(Photo(tmp_path / "grainy.png"))[1] > 0.999


def test_evaluating_experts_reports_each_distortion_against_the_single_network(mobilenet, tmp_path):
    folder = write_classes(tmp_path / "pictures", 3, labels=CLASSES[:2])
    lines = json_lines(
        None, "scenes", "evaluate", folder, "--experts", "--epochs", 1, "--splits", 1, "--network", mobilenet
    )
    assert [line["distortion"] for line in lines] == ["none", "motion", "defocus", "noise"]
    assert lines[0]["single"] == lines[0]["right_expert"]
