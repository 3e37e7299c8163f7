"""A random view of a labelled picture: scaled, turned and recoloured."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from training.outlines import materials as stock
from training.outlines.labels import COVER, Labelled

_LEVELS = np.linspace(0, 1, 256)[:, None]


def random_crop(rng: Random, whole: Labelled, size: tuple[int, int]) -> Labelled:
    extent = np.array(whole.pixels.shape[1::-1])
    filling = max(size) / extent.mean()
    scale = filling * stock.log_uniform(rng, 0.95, 1.35 if COVER in whole.kinds[:1] else max(1.25 / filling, 1.3))
    turn = rng.choices((0, 90, 180, 270), (72, 12, 4, 12))[0] + rng.choices((0, 4, 25), (6, 3, 1))[0] * rng.gauss(0, 1)
    stretch = stock.log_uniform(rng, 0.85, 1.18)
    linear = cv2.getRotationMatrix2D((0, 0), turn, scale)[:, :2] * (stretch * rng.choice((1, 1, -1)), 1 / stretch)
    slack = np.maximum(extent - np.abs(np.linalg.inv(linear)) @ size, 0) / 2
    centre = extent / 2 + slack * (rng.uniform(-1, 1), rng.uniform(-1, 1))
    if len(whole.quads) and rng.random() < 0.6:
        centre = (rng.choice(list(whole.quads)).mean(axis=0) + centre) / 2
        centre = centre.clip(extent / 2 - slack, extent / 2 + slack)
    shift = np.array(size) / 2 - linear @ centre
    crop_from_whole = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # between pixels' centres
    pixels = cv2.GaussianBlur(whole.pixels, (3, 3), 0.35 / scale) if scale < 0.7 else whole.pixels
    pixels = cv2.warpAffine(pixels, crop_from_whole, size, borderValue=stock.colour(rng))
    return replace(whole, pixels=_recoloured(rng, pixels), quads=(whole.quads @ linear.T + shift).astype(np.float32))


def _recoloured(rng: Random, pixels: np.ndarray) -> np.ndarray:
    saturation = rng.uniform(0.5, 1.3) if rng.random() < 0.95 else 0
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    pixels = cv2.transform(pixels, mixing[rng.sample(range(3), 3)] if rng.random() < 0.25 else mixing)
    exposure = rng.uniform(0.85, 1.25) if rng.random() < 0.85 else rng.uniform(0.3, 0.8)
    cast, haze = np.exp([rng.gauss(0, 0.06) for _ in range(3)]), rng.uniform(-0.06, 0.04) + 0.2 * rng.random() ** 6
    curve = haze + (1 - haze) * exposure * cast * _LEVELS ** stock.log_uniform(rng, 0.65, 1.4)
    return cv2.LUT(pixels, (255 * curve.clip(0, 1)).astype(np.uint8)[None])
