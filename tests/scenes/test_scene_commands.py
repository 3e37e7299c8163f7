import json
import shutil
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import json_lines, run
from tests.support.places import CLASSES, write_classes


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("training"), 4)


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return sorted(write_classes(tmp_path_factory.mktemp("unseen"), 1, first_seed=50).glob("*/*"))


@pytest.fixture
def model(training, tmp_path):
    assert run(None, "scenes", "train", training, "--method", "tiny", "--out", tmp_path / "model").exit_code == 0
    return tmp_path / "model"


def rewrite(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, old in members.items():
            archive.writestr(member, content(old) if member == name else old)


@pytest.mark.parametrize(("method", "classifier"), [("tiny", "neighbours"), ("fisher+tiny", "svm")])
def test_a_saved_model_names_new_pictures(training, unseen, tmp_path, method, classifier):
    run(None, "scenes", "train", training, "--method", method, "--classifier", classifier, "--out", tmp_path / "model")
    results = json_lines(None, "scenes", "classify", "--model", tmp_path / "model", *unseen)
    assert [(result["photo"], result["label"]) for result in results] == [(str(p), p.parent.name) for p in unseen]
    assert all(result["confidence"] > 0.5 for result in results)


def test_views_of_one_place_get_one_answer(model, unseen):
    results = json_lines(None, "scenes", "classify", "--model", model, "--together", unseen[0], unseen[1], unseen[1])
    assert [result["label"] for result in results] == ["dots"] * 3


def test_a_bad_photo_is_named_and_the_others_still_run(model, unseen, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    Image.new("RGB", (900, 1)).save(tmp_path / "sliver.png")
    result = run(
        None,
        "scenes",
        "classify",
        "--model",
        model,
        "--json",
        tmp_path / "notes.jpg",
        tmp_path / "sliver.png",
        unseen[0],
    )
    assert result.exit_code == 1
    assert "notes.jpg: not a picture" in result.stderr
    failed, _, good = map(json.loads, result.stdout.splitlines())
    assert (failed["label"], failed["error"]["code"], good["label"]) == (None, "not_a_picture", "bars")


def test_training_follows_linked_classes_skips_clutter_and_reports_a_bad_picture(training, unseen, tmp_path):
    folder = shutil.copytree(training, tmp_path / "pictures")
    (folder / "rungs").symlink_to((folder / "rungs").rename(tmp_path / "elsewhere"))
    for name in ("bars/._0.png", "bars/Thumbs.db", "dots/broken.png"):
        (folder / name).write_bytes(b"junk")
    result = run(None, "scenes", "train", folder, "--method", "tiny", "--out", tmp_path / "model")
    assert (result.exit_code, result.stderr.count("Error")) == (1, 1)
    assert "broken.png" in result.stderr
    assert json_lines(None, "scenes", "classify", "--model", tmp_path / "model", unseen[2])[0]["label"] == "rungs"


@pytest.mark.parametrize(
    ("count", "labels", "method", "message"),
    [(2, CLASSES[:1], "tiny", "two classes"), (1, CLASSES, "tiny", "2 pictures"), (2, CLASSES, "sift", "no method")],
)
def test_what_cannot_be_trained_is_refused(tmp_path, count, labels, method, message):
    folder = write_classes(tmp_path / "pictures", count, labels=labels)
    result = run(None, "scenes", "train", folder, "--method", method, "--out", tmp_path / "model")
    assert result.exit_code == 1
    assert message in result.stderr
    assert not (tmp_path / "model").exists()


def test_training_replaces_a_model_but_no_other_file(training, model, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert run(None, "scenes", "train", training, "--method", "tiny", "--out", model).exit_code == 0
    assert "is not a scene model" in run(None, "scenes", "train", training, "--out", tmp_path / "notes").stderr
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_model_of_another_format_says_how_to_make_it_again(model, unseen):
    rewrite(model, "coverfinder.json", lambda old: json.dumps(json.loads(old) | {"version": 99}))
    assert "format 99" in run(None, "scenes", "classify", "--model", model, unseen[0]).stderr


def test_a_model_cut_short_is_refused(model, unseen):
    model.write_bytes(model.read_bytes()[:-200])
    assert "damaged" in run(None, "scenes", "classify", "--model", model, unseen[0]).stderr


def test_a_pickled_array_in_a_model_is_not_loaded(model, unseen, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    np.save(tmp_path / "trap.npy", np.array([Trap()]))
    rewrite(model, "scaling/mean.npy", lambda _: (tmp_path / "trap.npy").read_bytes())
    assert "damaged" in run(None, "scenes", "classify", "--model", model, unseen[0]).stderr
    assert not (tmp_path / "sprung").exists()


def test_evaluation_reports_mean_and_spread_and_draws_the_confusion(training, tmp_path):
    folder = shutil.copytree(training, tmp_path / "pictures")
    shutil.copytree(folder / "bars", folder / "$twins^$")  # cannot be told from the bars
    [report] = json_lines(
        None, "scenes", "evaluate", folder, "--method", "tiny", "--splits", 3, "--plot", tmp_path / "c.png"
    )
    assert report["mean"] == pytest.approx(np.mean(report["accuracies"]))
    assert report["spread"] == pytest.approx(np.std(report["accuracies"], ddof=1))
    assert report["confusion"][2:] == [[0, 0, 6, 0], [0, 0, 0, 6]]
    assert report["mean"] < 0.8
    assert Image.open(tmp_path / "c.png").width > 400


def test_a_test_folder_may_lack_some_classes(training, tmp_path):
    test = write_classes(tmp_path / "test", 2, first_seed=50, labels=CLASSES[1:])
    [report] = json_lines(None, "scenes", "evaluate", training, "--test", test, "--method", "tiny")
    assert report["confusion"] == [[0, 0, 0], [0, 2, 0], [0, 0, 2]]


@pytest.mark.parametrize("choice", [("--method", "pyramid+learned"), ("--experts",)])
def test_without_the_extra_its_methods_say_how_to_install_it(training, tmp_path, monkeypatch, choice):
    monkeypatch.setitem(sys.modules, "transformers", None)
    result = run(None, "scenes", "train", training, *choice, "--out", tmp_path / "model")
    assert result.exit_code == 1
    assert "pip install '.[learned]'" in result.stderr
