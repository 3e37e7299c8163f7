"""MobileNetV2 (Sandler et al., 2018), with its layers named as in timm's weight files.

timm itself would bring in torchvision, which must match PyTorch's build exactly.
"""

from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import relu6

from coverfinder.base.errors import InvalidInputError
from coverfinder.scenes.networks import WEIGHTS_FILE, network_folder

_STAGES = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))  # channels, blocks, stride
_EXPANSION = 6


def _depthwise(channels: int, stride: int) -> nn.Conv2d:
    return nn.Conv2d(channels, channels, 3, stride, padding=1, groups=channels, bias=False)


def _pointwise(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 1, bias=False)


class _FirstBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_dw, self.bn1 = _depthwise(32, 1), nn.BatchNorm2d(32)
        self.conv_pw, self.bn2 = _pointwise(32, 16), nn.BatchNorm2d(16)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return self.bn2(self.conv_pw(relu6(self.bn1(self.conv_dw(maps)), inplace=True)))


class _InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        wide = inputs * _EXPANSION
        self.conv_pw, self.bn1 = _pointwise(inputs, wide), nn.BatchNorm2d(wide)
        self.conv_dw, self.bn2 = _depthwise(wide, stride), nn.BatchNorm2d(wide)
        self.conv_pwl, self.bn3 = _pointwise(wide, outputs), nn.BatchNorm2d(outputs)
        self.has_shortcut = inputs == outputs

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        wide = relu6(self.bn1(self.conv_pw(maps)), inplace=True)
        narrow = self.bn3(self.conv_pwl(relu6(self.bn2(self.conv_dw(wide)), inplace=True)))
        return maps + narrow if self.has_shortcut else narrow


class MobileNetV2(nn.Module):
    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = nn.Conv2d(3, 32, 3, 2, padding=1, bias=False), nn.BatchNorm2d(32)
        self.blocks, inputs = nn.Sequential(nn.Sequential(_FirstBlock())), 16
        for outputs, count, stride in _STAGES:
            later = (_InvertedResidual(outputs, outputs, 1) for _ in range(count - 1))
            self.blocks.append(nn.Sequential(_InvertedResidual(inputs, outputs, stride), *later))
            inputs = outputs
        self.conv_head, self.bn2 = _pointwise(inputs, 1280), nn.BatchNorm2d(1280)
        self.classifier = nn.Linear(1280, num_classes)
        self.to(memory_format=torch.channels_last)

    @classmethod
    def pretrained(cls, network: str, num_classes: int) -> Self:
        """The weights of a hub name or folder, under a blank classifier."""
        path = network_folder(network, WEIGHTS_FILE) / WEIGHTS_FILE
        model = cls(num_classes)
        blank = {f"classifier.{name}": torch.zeros_like(value) for name, value in model.classifier.named_parameters()}
        try:
            model.load_state_dict(load_file(path) | blank)
        except (RuntimeError, SafetensorError) as error:
            raise InvalidInputError(f"{network}: not a MobileNetV2 of width 1.0 in timm's layout") from error
        return model.eval()

    def features(self, batch: torch.Tensor) -> torch.Tensor:
        """(n, 1280) from (n, h, w, 3) network input."""
        maps = self.blocks(relu6(self.bn1(self.conv_stem(batch.permute(0, 3, 1, 2))), inplace=True))
        return relu6(self.bn2(self.conv_head(maps)), inplace=True).mean(dim=(2, 3))

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return self.classifier(self.features(batch))
