"""Each token's role, from a small bidirectional LSTM that `python -m training.proposals` fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from coverfinder.recognition.naming.proposals.lexicon import DATA

LAYERS = 2


@dataclass(frozen=True, eq=False)
class Tagging:
    roles: np.ndarray  # (tokens, roles) probabilities
    spans: np.ndarray  # (first token, last token) probabilities of being the title; the rest of 1 is for none
    whole: float  # the log odds that no word of the title is lost or cut short


class Tagger:
    """`weights` are named and laid out as PyTorch has them."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._layers = [
            [self._both_ways(f"lstm.{part}_l{layer}") for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")]
            for layer in range(LAYERS)
        ]

    def tag(self, features: np.ndarray, endings: np.ndarray) -> Tagging:
        states = self._linear("entry", np.hstack([features, self._weights["endings.weight"][endings]])).clip(min=0)
        for layer in self._layers:
            states = _lstm(states, *layer)
        scores = self._linear("roles", states)
        roles = np.exp(scores - scores.max(axis=1, keepdims=True))
        first, last, inside = self._linear("span", states).T
        whole, untitled = self._linear("face", states.max(axis=0))
        sums = inside.cumsum()
        spans = np.where(np.tri(len(states), dtype=bool).T, (first + inside - sums)[:, None] + last + sums, -np.inf)
        total = np.logaddexp(np.logaddexp.reduce(spans, axis=None), untitled)
        return Tagging(roles / roles.sum(axis=1, keepdims=True), np.exp(spans - total), float(whole))

    def _both_ways(self, name: str) -> np.ndarray:
        return np.stack([self._weights[name].T, self._weights[f"{name}_reverse"].T])

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]


def _lstm(
    inputs: np.ndarray, from_input: np.ndarray, from_state: np.ndarray, bias: np.ndarray, state_bias: np.ndarray
) -> np.ndarray:
    """Forwards and backwards in one loop."""
    drive = np.stack([inputs, inputs[::-1]]) @ from_input + (bias + state_bias)[:, None]
    size = from_state.shape[1]
    state = cell = np.zeros((2, 1, size), np.float32)
    states = np.empty((2, len(inputs), size), np.float32)
    for step in range(len(inputs)):
        sums = drive[:, step : step + 1] + state @ from_state
        gates = 0.5 + 0.5 * np.tanh(sums / 2)  # input, forget, unused, output
        cell = gates[..., size : 2 * size] * cell + gates[..., :size] * np.tanh(sums[..., 2 * size : 3 * size])
        state = states[:, step : step + 1] = gates[..., 3 * size :] * np.tanh(cell)
    return np.hstack([states[0], states[1, ::-1]])


@cache
def tagger() -> Tagger:
    with np.load(DATA / "tagger.npz") as weights:
        return Tagger(weights)
