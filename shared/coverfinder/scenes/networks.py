"""What the pretrained networks share: the optional `learned` extra, finding their weights, and their input."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from coverfinder.base.errors import CoverfinderError, NotFoundError
from coverfinder.scenes.pictures import as_colour

DINOV2 = "facebook/dinov2-small"
MOBILENET = "timm/mobilenetv2_100.ra_in1k"
WEIGHTS_FILE = "model.safetensors"  # plain arrays; PyTorch's own format is a pickle

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class MissingExtraError(CoverfinderError):
    code = "missing_extra"


def require_extra() -> None:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "torch", "transformers"))):
        raise MissingExtraError(
            "this method uses a pretrained network, which needs the optional `learned` extra. "
            "In coverfinder's folder, with its environment active, run: pip install '.[learned]'"
        )


def lasting_name(network: str) -> str:
    """A name that means the same network from any working folder."""
    folder = Path(network).expanduser()
    return str(folder.resolve()) if folder.is_dir() else network


def network_folder(network: str, *files: str) -> Path:
    """The folder that holds `files`: `network` itself, or the cached download of that name from the model hub."""
    require_extra()
    folder = Path(network).expanduser()
    if folder.is_dir() or folder.is_absolute() or network.startswith("."):
        for name in files:
            if not (folder / name).is_file():
                raise NotFoundError(f"{network}: no {name} there; name the network's folder with --network")
        return folder

    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(network, name) for name in files]
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NotFoundError(f"{network}: not a folder, and the model hub did not supply it ({cause})") from error
    return Path(paths[0]).parent


def network_input(pixels: np.ndarray) -> np.ndarray:
    """(h, w, 3) float32, scaled as both networks were trained."""
    mean, deviation = np.array([_IMAGENET_MEAN, _IMAGENET_DEVIATION], np.float32)
    return (as_colour(pixels) / np.float32(255) - mean) / deviation
