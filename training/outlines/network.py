"""MobileNetV4-conv-small (Qin et al., 2024) under a light top-down decoder.

The trunk's layers are named as in timm's weight file; timm itself would bring in torchvision.
"""

from collections import OrderedDict

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import avg_pool2d, conv2d, interpolate, pixel_shuffle

from coverfinder.recognition.outlines.maps import SHAPE_CHANNELS

TRUNK_WEIGHTS = "timm/mobilenetv4_conv_small.e2400_r224_in1k"

_IMAGENET_MEAN, _IMAGENET_SPREAD = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)
# Each inverted bottleneck's first and middle depthwise kernel (0 for none), and its inner channels.
_SIXTEENTH = ((5, 5, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (3, 0, 384))
_THIRTY_SECOND = ((3, 3, 576), (5, 5, 512), (0, 5, 512), (0, 5, 384), (0, 3, 512), (0, 3, 512))


class _Depthwise(nn.Conv2d):
    """Shaped for training on a CPU, where its kernels' gradient, or a stride, would each double the time of a step."""

    def __init__(self, channels: int, kernel: int, stride: int) -> None:
        super().__init__(channels, channels, kernel, stride, kernel // 2, groups=channels, bias=False)
        self.requires_grad_(False)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if self.training and self.stride != (1, 1):
            return avg_pool2d(conv2d(maps, self.weight, None, 1, self.padding, groups=self.groups), 1, self.stride)
        return super().forward(maps)


def _normed(conv: nn.Conv2d, relu: bool = True, norm: str = "bn") -> nn.Sequential:
    last = nn.ReLU(inplace=True) if relu else nn.Identity()
    return nn.Sequential(OrderedDict([("conv", conv), (norm, nn.BatchNorm2d(conv.out_channels)), ("last", last)]))


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1, relu: bool = True, norm: str = "bn") -> nn.Module:
    return _normed(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), relu, norm)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, first: int, middle: int, wide: int) -> None:
        super().__init__()
        self.has_shortcut = inputs == outputs
        self.dw_start = _normed(_Depthwise(inputs, first, 1), relu=False) if first else nn.Identity()
        self.pw_exp = _layer(inputs, wide, 1)
        self.dw_mid = _normed(_Depthwise(wide, middle, 1 if self.has_shortcut else 2)) if middle else nn.Identity()
        self.pw_proj = _layer(wide, outputs, 1, relu=False)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        result = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(maps))))
        return maps + result if self.has_shortcut else result


def _stage(inputs: int, outputs: int, blocks: tuple[tuple[int, int, int], ...]) -> nn.Sequential:
    return nn.Sequential(*(_Bottleneck(outputs if i else inputs, outputs, *block) for i, block in enumerate(blocks)))


class _Merge(nn.Module):
    """Doubles the coarse maps' size, and adds the trunk's detail at that size."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse, self.fine = nn.Conv2d(coarse, outputs, 1), nn.Conv2d(fine, outputs, 1, bias=False)
        self.blend = _layer(outputs, outputs, 3)

    def forward(self, coarse: torch.Tensor, fine: torch.Tensor) -> torch.Tensor:
        return self.blend(interpolate(self.coarse(coarse), scale_factor=2.0) + self.fine(fine))


class OutlineNetwork(nn.Module):
    """Takes (n, 3, h, w) RGB from 0 to 255, with sides that are multiples of 32.

    Gives the logits of spine cores at half size, those of cover cores at an eighth, and spine shapes at a quarter.
    """

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(_IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("spread", torch.tensor(_IMAGENET_SPREAD).view(1, 3, 1, 1))
        self.conv_stem, self.bn1 = nn.Conv2d(3, 32, 3, 2, 1, bias=False), nn.BatchNorm2d(32)
        self.blocks = nn.ModuleList(
            [
                nn.Sequential(_layer(32, 32, 3, 2, norm="bn1"), _layer(32, 32, 1, norm="bn1")),
                nn.Sequential(_layer(32, 96, 3, 2, norm="bn1"), _layer(96, 64, 1, norm="bn1")),
                _stage(64, 96, _SIXTEENTH),
                _stage(96, 128, _THIRTY_SECOND),
            ]
        )
        self.merges = nn.ModuleList([_Merge(128, 96, 96), _Merge(96, 64, 64), _Merge(64, 32, 32)])
        self.refine = _layer(32, 32, 3)
        self.spines, self.covers = nn.Conv2d(32, 4 + SHAPE_CHANNELS, 1), nn.Conv2d(64, 1, 3, padding=1)
        self.conv_stem.requires_grad_(False)  # its gradient is the dearest, and its edge filters need no change
        self.bn1.requires_grad_(False)

    def load_trunk(self) -> None:
        weights, own = load_file(hf_hub_download(TRUNK_WEIGHTS, "model.safetensors")), self.state_dict()
        trunk = [name for name in own if name.startswith(("conv_stem", "bn1", "blocks"))]
        self.load_state_dict(own | {name: weights[name] for name in trunk})

    def train(self, mode: bool = True) -> "OutlineNetwork":
        super().train(mode)
        self.bn1.eval()
        return self

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        levels = [self.bn1(self.conv_stem((pixels - self.mean) / self.spread)).relu_()]
        for stage in self.blocks:
            levels.append(stage(levels[-1]))
        eighth = self.merges[1](self.merges[0](levels[4], levels[3]), levels[2])
        spines = self.spines(self.refine(self.merges[2](eighth, levels[1])))
        return pixel_shuffle(spines[:, :4], 2), self.covers(eighth), spines[:, 4:]
