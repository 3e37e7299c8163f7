"""Names a photo's distortion, and says what to do about it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from coverfinder.photos.distortions import Distortion
from coverfinder.photos.spectrum import at_judging_size, features_of, log_spectra

DISTORTIONS: tuple[Distortion, ...] = get_args(Distortion)
WEIGHTS_FILE = Path(__file__).with_name("quality_weights.npz")  # made by `python -m benchmarks.train_quality`
_DARK = 70  # the grey level that 95% of a dark photo is below

_ADVICE = {
    "motion": "The photo is shaken. Hold the phone still, or rest your elbows on something.",
    "defocus": "The photo is out of focus. Tap the books on the screen to focus, and step back if you are very close.",
    "noise": "The photo is grainy. Put on more light.",
    "none": "Little could be made out. Move closer, so that the books fill the photo, and face them squarely.",
}


@dataclass(frozen=True, eq=False)
class Quality:
    distortion: Distortion
    severity: float  # from 0, just visible, to 1, very bad
    probabilities: np.ndarray  # in the order of DISTORTIONS
    is_dark: bool

    @property
    def advice(self) -> str:
        """For a photo that yielded little."""
        return "The photo is dark. Put on more light." if self.is_dark else _ADVICE[self.distortion]


def assess(grey: np.ndarray) -> Quality:
    """Judge an (h, w) uint8 picture. One whose longer side is `spectrum.SIDE_PX` costs least."""
    pixels = at_judging_size(grey)
    features = features_of(pixels, log_spectra(pixels))
    logits = _forward("kind", features)
    odds = np.exp(logits - logits.max())
    distortion = DISTORTIONS[int(logits.argmax())]
    severity = 0.0 if distortion == "none" else float(np.clip(_forward("severity", features)[0], 0, 1))
    return Quality(distortion, round(severity, 2), odds / odds.sum(), bool(np.percentile(grey[::8, ::8], 95) < _DARK))


def _forward(model: str, features: np.ndarray) -> np.ndarray:
    """A perceptron with one hidden layer. scikit-learn trains it, but takes a second to import."""
    weights = _weights()
    scaled = (features - weights["mean"]) / weights["spread"]
    hidden = np.maximum(scaled @ weights[f"{model}_in"] + weights[f"{model}_in_bias"], 0)
    return hidden @ weights[f"{model}_out"] + weights[f"{model}_out_bias"]


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_FILE) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
