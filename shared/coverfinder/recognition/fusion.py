"""Combining what several views say about one thing (Liu et al., "CollabAR", 2020)."""

import numpy as np


def certainty(probabilities: np.ndarray) -> np.ndarray:
    """1 - H(p) / ln C for each row: 1 for a view that is sure, 0 for one that cannot tell."""
    entropy = -(probabilities * np.log(np.maximum(probabilities, 1e-12))).sum(axis=-1)
    return np.clip(1 - entropy / np.log(max(probabilities.shape[-1], 2)), 0, 1)


def fuse(probabilities: np.ndarray) -> np.ndarray:
    """The mean of (views, C) probabilities, each view weighted by its certainty."""
    return np.average(probabilities, axis=0, weights=certainty(probabilities) + 1e-9)
