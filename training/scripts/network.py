"""The networks of `reading.scripts.heads`, in PyTorch. Lines come padded, with a mask of their real columns."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from coverfinder.recognition.reading.scripts.heads import DILATIONS

INPUTS = 504


class _OnColumns(nn.Module):
    """Inputs are standardised while training, and that is folded into the first layer afterwards."""

    def __init__(self, sample: np.ndarray, width: int) -> None:
        super().__init__()
        self.mean = torch.from_numpy(sample.mean(axis=0, dtype=np.float32))
        spread = sample.astype(np.float32).std(axis=0)
        self.spread = torch.from_numpy(spread + 0.1 * np.median(spread))
        self.first = nn.Linear(INPUTS, width)

    def standardised(self, columns: Tensor) -> Tensor:
        return ((columns - self.mean) / self.spread).bfloat16()

    def exported(self) -> dict[str, np.ndarray]:
        weights = {name: tensor.clone() for name, tensor in self.state_dict().items()}
        weights["first.weight"] /= self.spread
        weights["first.bias"] -= weights["first.weight"] @ self.mean
        return {name: tensor.numpy().astype(np.float16) for name, tensor in weights.items()}


class ScriptNetwork(_OnColumns):
    def __init__(self, sample: np.ndarray, width: int, scripts: int) -> None:
        super().__init__(sample, width)
        self.whole, self.last = nn.Linear(2 * width, width), nn.Linear(width, scripts)

    def forward(self, columns: Tensor, mask: Tensor) -> Tensor:
        hidden = self.first(columns).relu() * mask
        pooled = torch.cat([hidden.sum(1) / mask.sum(1), hidden.amax(1)], 1)
        return self.last(self.whole(pooled).relu())


class HeadNetwork(_OnColumns):
    def __init__(self, sample: np.ndarray, width: int, outputs: int) -> None:
        super().__init__(sample, width)
        self.whole, self.last = nn.Linear(width, width), nn.Linear(width, outputs)
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)

    def forward(self, columns: Tensor, mask: Tensor) -> Tensor:
        hidden = self.first(columns).relu() * mask
        hidden = hidden + self.whole(hidden.sum(1) / mask.sum(1))[:, None]
        for convolution, step in zip(self.convolutions, DILATIONS, strict=True):
            hidden = hidden * mask
            padded = functional.pad(hidden, (0, 0, step, step))
            hidden = hidden + convolution(torch.cat([padded[:, : -2 * step], hidden, padded[:, 2 * step :]], 2)).relu()
        return self.last(hidden)
