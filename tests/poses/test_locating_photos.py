import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image
from scipy.spatial.transform import Rotation

from coverfinder.poses.approximation import barycentric, mean_pose
from coverfinder.poses.cameras import Pose, camera_as_plain
from coverfinder.poses.maps import load_map
from tests.support.commands import json_lines, run
from tests.support.places import SIZE, K, camera_text, pose_at, room_photo, write_room

PLACES = (-1.2, -0.4, 0.4, 1.2)
TRUTH = pose_at(0.1)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return write_room(tmp_path_factory.mktemp("poses") / "room", PLACES)


@pytest.fixture(scope="module")
def room_map(room):
    assert run(None, "poses", "map", room, "--out", room.with_name("map")).exit_code == 0
    return room.with_name("map")


@pytest.fixture
def locate(tmp_path):
    def locate(map_path, image, *options):
        image.save(tmp_path / "query.png", compress_level=1)
        [result] = json_lines(None, "poses", "locate", "--map", map_path, *options, tmp_path / "query.png")
        assert (result["centre"] is None) == (result["rotation"] is None)
        return result["centre"] and Pose(np.array(result["centre"]), np.array(result["rotation"]))

    return locate


def assert_near(pose, truth=TRUTH, metres=0.03, degrees=0.3):
    assert np.less(pose.error(truth), (metres, degrees)).all(), pose.error(truth)


@pytest.mark.parametrize(("method", "descriptor"), [("local", "densevlad"), ("global", "tree")])
def test_geometry_places_a_photo_closely(room_map, locate, method, descriptor):
    assert_near(locate(room_map, room_photo(TRUTH), "--method", method, "--descriptor", descriptor))


@pytest.mark.parametrize("weights", ["equal", "barycentric", "similarity"])
def test_approximation_falls_between_the_neighbours(room_map, locate, weights):
    found = locate(room_map, room_photo(TRUTH), "--method", "approximate", "--weights", weights, "--shortlist", 2)
    assert_near(found, metres=0.25, degrees=2.5)


@pytest.mark.parametrize("method", ["approximate", "local", "global"])
def test_another_room_and_a_blank_photo_are_lost(room_map, locate, method):
    assert locate(room_map, room_photo(TRUTH, room=1), "--method", method) is None
    assert locate(room_map, Image.new("L", SIZE), "--method", method) is None


def test_a_photo_held_upright_uses_the_maps_camera_turned(room_map, locate):
    truth = Pose(TRUTH.centre, TRUTH.rotation @ Rotation.from_euler("z", -90, degrees=True).as_matrix())
    assert_near(locate(room_map, room_photo(TRUTH).transpose(Image.Transpose.ROTATE_270)), truth)


def test_another_lens_can_be_given_or_estimated(room_map, locate, tmp_path):
    zoomed = np.array([[560, 0, 239.5], [0, 560, 179.5], [0, 0, 1]])
    (tmp_path / "zoom.camera").write_text(camera_text(pose_at(0), zoomed))
    assert_near(locate(room_map, room_photo(TRUTH, matrix=zoomed), "--camera", tmp_path / "zoom.camera"))
    assert_near(locate(room_map, room_photo(TRUTH, matrix=zoomed), "--estimate-focal"), metres=0.1)


def test_a_photo_with_a_wrong_or_missing_camera_is_left_out(room, locate, tmp_path):
    folder = shutil.copytree(room, tmp_path / "room")
    (folder / "0.png.camera").write_text(camera_text(Pose(np.array([-1.2, 1, 0]), np.eye(3))))
    shutil.copy(folder / "1.png", folder / "stray.png")
    result = run(None, "poses", "map", folder, "--descriptor", "tree", "--out", tmp_path / "map")
    assert result.exit_code == 1
    assert "0.png: left out, since its camera disagrees" in result.stderr
    assert "no stray.png.camera" in result.stderr
    assert_near(locate(tmp_path / "map", room_photo(TRUTH)))


def test_a_colmap_model_gives_the_cameras_even_of_turned_photos_far_from_the_origin(locate, tmp_path):
    (tmp_path / "images").mkdir()
    (model := tmp_path / "sparse/0").mkdir(parents=True)
    offset, lines, exif = np.array([4e5, 0, 5e6]), [], Image.Exif()
    for number, x in enumerate(PLACES, 1):
        pose, exif[ExifTags.Base.Orientation] = pose_at(x), (1, 6, 3, 8)[number - 1]
        room_photo(pose).save(tmp_path / f"images/{number}.jpg", quality=95, exif=exif)
        quaternion = Rotation.from_matrix(pose.rotation.T).as_quat(scalar_first=True)
        numbers = " ".join(map(str, (*quaternion, *-pose.rotation.T @ (pose.centre + offset))))
        lines.append(f"{number} {numbers} 1 {number}.jpg\n\n")
    (model / "images.txt").write_text("".join(lines))
    (model / "cameras.txt").write_text(f"1 PINHOLE 480 360 420 420 {K[0, 2] + 0.5} {K[1, 2] + 0.5}\n")
    (model / "points3D.txt").write_text("")
    assert run(None, "poses", "map", tmp_path, "--descriptor", "tree", "--out", tmp_path / "map").exit_code == 0
    (tmp_path / "own.camera").write_text(camera_text(TRUTH))
    found = locate(tmp_path / "map", room_photo(TRUTH), "--camera", tmp_path / "own.camera")
    assert_near(found, Pose(TRUTH.centre + offset, TRUTH.rotation))


def test_photos_without_cameras_are_mapped_up_to_a_similarity(locate, tmp_path):
    folder = write_room(tmp_path / "room", PLACES, cameras=False)
    room_photo(TRUTH, room=1).save(folder / "elsewhere.png")
    result = run(None, "poses", "map", folder, "--descriptor", "tree", "--out", tmp_path / "map")
    assert "elsewhere.png: left out" in result.stderr
    place = load_map(tmp_path / "map")
    assert camera_as_plain(place.views[0].camera)["params"][0] == pytest.approx(420, rel=0.05)
    found = locate(tmp_path / "map", room_photo(TRUTH))
    gaps = np.array([found.error(pose)[0] for pose in place.poses])
    true_gaps = np.array([TRUTH.error(pose_at(x))[0] for x in PLACES])
    assert gaps / gaps.sum() == pytest.approx(true_gaps / true_gaps.sum(), abs=0.01)


def test_evaluation_compares_methods_and_draws_the_cameras(room, tmp_path):
    queries = write_room(tmp_path / "queries", (0.1, 0.8))
    room_photo(TRUTH, room=1).save(queries / "1.png")
    choices = ("--descriptor", "densevlad", "--shortlist", 2, "--plot", tmp_path / "plan.svg")
    lines = json_lines(None, "poses", "evaluate", room, "--queries", queries, *choices)
    assert [line["method"] for line in lines] == ["approximate"] * 3 + ["local", "global"]
    assert (lines[-1]["within"], lines[-1]["lost"], lines[-1]["bytes"]) == ([0.5] * 3, 1, 128 * 128 * 4)
    assert "<svg" in (tmp_path / "plan.svg").read_text()


def test_a_damaged_map_or_a_missing_descriptor_is_explained(room, room_map, tmp_path):
    content = bytearray(room_map.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "map").write_bytes(content)
    assert "damaged" in run(None, "poses", "locate", "--map", tmp_path / "map", room / "0.png").stderr
    result = run(None, "poses", "locate", "--map", room_map, "--descriptor", "learned", room / "0.png")
    assert "make it again with --descriptor learned" in result.stderr


def test_barycentric_weights_recover_a_planted_blend():
    neighbours, planted = np.random.default_rng(0).normal(size=(3, 20)), np.array([0.7, 0.5, -0.2])
    poses = [Pose(centre, np.eye(3)) for centre in np.eye(3)]
    assert mean_pose(poses, barycentric(planted @ neighbours, neighbours)).centre == pytest.approx(planted, abs=1e-4)
