"""Pictures as DINOv2 sees them (Oquab et al., 2023). The network is used as it comes, without training."""

import hashlib
from functools import cache
from typing import Any, Self

import numpy as np

from coverfinder.base.errors import InvalidInputError
from coverfinder.scenes.encoders import Encoder, unit
from coverfinder.scenes.networks import DINOV2, WEIGHTS_FILE, network_folder, network_input
from coverfinder.scenes.pictures import resized, size_with_area

_SIDE_PATCHES = 16
_LAYERS = 8  # cross-validation on 15-Scene's training pictures: 96.3% with the last layer alone, 97.1% with eight


class LearnedEncoder(Encoder):
    """The class token and the mean patch token of each of the last layers. `network` is a hub name or a folder."""

    uses_colour = True
    standardised = True

    def __init__(self, network: str = DINOV2) -> None:
        self.network = network

    def fit(self, pictures: object, labels: object = None) -> Self:
        self.fingerprint_ = _fingerprint(self.network)
        return self

    def restore(self, arrays: dict[str, np.ndarray]) -> Self:
        if not np.array_equal(arrays["fingerprint_"], _fingerprint(self.network)):
            raise InvalidInputError(f"{self.network}: not the network that the file was made with; use --network")
        return super().restore(arrays)

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        import torch

        model = _load(self.network)
        columns, rows = size_with_area(pixels, _SIDE_PATCHES)
        patch_px = model.config.patch_size
        batch = torch.from_numpy(network_input(resized(pixels, (columns * patch_px, rows * patch_px))))[None]
        with torch.inference_mode():
            layers = model(batch.permute(0, 3, 1, 2), output_hidden_states=True).hidden_states[1:][-_LAYERS:]
            tokens = model.layernorm(torch.cat(layers)).numpy()
        return unit(np.concatenate([tokens[:, 0], tokens[:, 1:].mean(axis=1)], axis=None))


def _fingerprint(network: str) -> np.ndarray:
    """Another network's vectors would have the right length and the wrong meaning."""
    digest = hashlib.sha256()
    for weights in _load(network).parameters():
        digest.update(weights.detach().flatten()[:64].numpy().tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


@cache
def _load(network: str) -> Any:
    folder = network_folder(network, "config.json", WEIGHTS_FILE)

    import torch
    from safetensors import SafetensorError
    from transformers import Dinov2Model, logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        model, report = Dinov2Model.from_pretrained(
            folder, use_safetensors=True, attn_implementation="sdpa", dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise InvalidInputError(f"{network}: not a readable DINOv2 network ({error})") from error
    if report["missing_keys"]:
        raise InvalidInputError(f"{network}: not a DINOv2 network")
    return model.eval()
