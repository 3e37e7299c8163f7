"""Made pictures for the scene and pose tests: classes of texture, and a textured room seen from known cameras."""

from functools import cache

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from coverfinder.poses.cameras import Pose

SIZE = (480, 360)
K = np.array([[420, 0, 236], [0, 420, 183], [0, 0, 1.0]])
CLASSES = ("bars", "dots", "rungs")
# A corner of each wall, then its two edges, in metres. y points down and z away from the cameras.
_WALLS = np.array(
    [
        [[-5, -3, 6], [10, 0, 0], [0, 6, 0]],
        [[-2.5, -1.2, 5], [2, 0, -1], [0, 2, 0]],
        [[0.5, -0.5, 3.8], [2, 0, 0.8], [0, 2, 0]],
    ]
)


def texture(label, seed, side=96):
    """Upright bars, dots, or level rungs. Bars are brighter at the top and rungs at the bottom."""
    rng = np.random.default_rng([seed, CLASSES.index(label)])
    pixels = np.full((side, side), 110, np.uint8)
    for x, y, grey in rng.integers(0, (side, side, 200), (40, 3)).tolist():
        if label == "dots":
            cv2.circle(pixels, (x, y), 4, grey, -1)
        else:
            cv2.line(pixels, *(((x, 0), (x, side)) if label == "bars" else ((0, y), (side, y))), grey, 1)
    glow = np.linspace(-1, 1, side)[:, None] * 50 * (CLASSES.index(label) - 1)
    return (
        (pixels + (glow if label != "dots" else 50 - 100 * np.abs(np.linspace(-1, 1, side)))).clip(0, 255).astype("B")
    )


def write_classes(folder, count, first_seed=0, labels=CLASSES):
    for label in labels:
        (folder / label).mkdir(parents=True)
        for seed in range(first_seed, first_seed + count):
            Image.fromarray(texture(label, seed)).save(folder / label / f"{seed}.png")
    return folder


@cache
def _wallpaper(seed, wall):
    rng = np.random.default_rng([seed, wall])
    width, height = (np.linalg.norm(_WALLS[wall, 1:], axis=1) * 90).astype(int)
    layers = (cv2.resize(rng.normal(size=(height // cell, width // cell)), (width, height)) for cell in (4, 9, 30))
    return (128 + 40 * sum(layers)).clip(1, 255).astype(np.uint8)


def pose_at(x):
    """On a path across the room, turning to keep its middle in view."""
    rotation = Rotation.from_euler("yxz", [-0.15 * x, 0.03, 0.02 * x]).as_matrix()
    return Pose(np.array([x, 0.1 * np.sin(3 * x), 0.1 * x * x]), rotation)


def room_photo(pose, room=0, matrix=K):
    pixels = np.zeros(SIZE[::-1], np.uint8)
    for wall, (corner, across, down) in enumerate(_WALLS):
        paper = _wallpaper(room, wall)
        world_from_paper = np.column_stack([across / paper.shape[1], down / paper.shape[0], corner - pose.centre])
        photo_from_paper = matrix @ pose.rotation.T @ world_from_paper
        cv2.warpPerspective(paper, photo_from_paper, SIZE, pixels, borderMode=cv2.BORDER_TRANSPARENT)
    return Image.fromarray(pixels)


def camera_text(pose, matrix=K, size=SIZE):
    rows = (*matrix, (0, 0, 0), *pose.rotation, pose.centre, size)
    return "".join(" ".join(f"{value:.12g}" for value in row) + "\n" for row in rows)


def write_room(folder, places, cameras=True):
    folder.mkdir(parents=True)
    for number, x in enumerate(places):
        room_photo(pose_at(x)).save(folder / f"{number}.png", compress_level=1)
        if cameras:
            (folder / f"{number}.png.camera").write_text(camera_text(pose_at(x)))
    return folder


def write_small_dinov2(folder, seed=0):
    """The real architecture with few and random weights."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(seed)
    Dinov2Model(Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2)).save_pretrained(folder)
    return folder
