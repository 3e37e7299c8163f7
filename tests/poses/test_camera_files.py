import numpy as np
import pytest
from pycolmap import Camera

from coverfinder.base.errors import InvalidInputError
from coverfinder.poses.camera_files import read_camera_file
from coverfinder.poses.cameras import turned
from tests.support.places import camera_text, pose_at

TEXT = camera_text(pose_at(0.5))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        TEXT.replace(" ", "\t").encode("utf-16"),
        ("# surveyed\n" + TEXT.replace(" ", ", ")).encode(),
    ],
)
def test_a_camera_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a.camera").write_bytes(content)
    known = read_camera_file(tmp_path / "a.camera")
    assert known.pose.error(pose_at(0.5)) == pytest.approx((0, 0), abs=1e-4)
    assert known.camera.params.tolist() == [420, 420, 236.5, 183.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace(".", ","), "line 5: expected a row of the rotation"),
        (TEXT.replace("420", "nan"), "line 1"),
        (TEXT.replace("420", "0"), "K must be"),
        (TEXT.replace("0.99", "0.5"), "not a rotation"),
        (TEXT.replace("480 360\n", ""), "9 lines of numbers, not 8"),
    ],
)
def test_a_faulty_camera_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.camera").write_text(text)
    with pytest.raises(InvalidInputError, match=message):
        read_camera_file(tmp_path / "a.camera")


def test_a_turned_camera_sees_turned_pixels_along_turned_rays():
    camera = Camera(model="OPENCV", width=400, height=300, params=[350, 360, 190, 160, 0.1, -0.02, 0.01, 0.02])
    x, y = np.random.default_rng(0).uniform(0, 300, (2, 10))
    across, down = camera.cam_from_img(np.column_stack([x, y])).T
    seen = turned(camera).cam_from_img(np.column_stack([300 - y, x]))
    assert seen == pytest.approx(np.column_stack([-down, across]), abs=1e-6)
