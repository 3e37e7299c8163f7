"""One bad file never ends a batch, and has its line in its place."""

import json

import pytest
from PIL import Image

from coverfinder.photos.batches import for_each_photo
from coverfinder.photos.photo import Photo


@pytest.fixture
def paths(tmp_path):
    """Good, not a picture, good, and missing."""
    paths = [tmp_path / name for name in ("a.webp", "b.jpg", "c.png", "d.jpg")]
    for path in paths[::2]:
        Image.new("RGB", (80, 60), "teal").save(path)
    paths[1].write_text("notes")
    return paths


@pytest.mark.parametrize("command", [["quality"], ["match"], ["match", "--together"], ["scan", "--place", "Hall"]])
def test_each_photo_has_a_line_even_if_it_brings_out_a_fault_of_ours(run, paths, command, monkeypatch):
    opened = Photo.__init__

    def fragile(photo, source, *rest):
        opened(photo, source, *rest)
        assert source != paths[0]

    monkeypatch.setattr(Photo, "__init__", fragile)
    lines = [json.loads(line) for line in run(*command, "--json", *paths, status=1).stdout.splitlines()]
    assert [line["photo"] for line in lines] == list(map(str, paths))
    assert [line.get("error", {}).get("code") for line in lines] == ["internal", "not_a_picture", None, "not_found"]


def test_work_in_parallel_goes_on_after_a_fault_of_ours(paths):
    errors = []
    done = list(for_each_photo(lambda photo: 1 / (photo.format != "WEBP"), paths, errors.append))
    assert done == [(paths[2], 1)]
    assert [error.code for error in errors] == ["internal", "not_a_picture", "not_found"]
