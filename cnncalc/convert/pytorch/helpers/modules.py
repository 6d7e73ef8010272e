"""Modules without weights of their own that generated code may need."""

import torch
from torch import nn

from .functions import each_axis, padded, windows


class OnAxis(nn.Module):
    """Runs a layer with one axis moved to where the layer looks for it."""

    def __init__(self, layer, axis=1, to=-1):
        super().__init__()
        self.layer = layer
        self.axis = axis
        self.to_axis = to

    def forward(self, x):
        to = self.to_axis % x.dim()  # a negative axis would make an invalid ONNX file
        return self.layer(x.movedim(self.axis, to)).movedim(to, self.axis)


class SamePad(nn.Module):
    """Pads so that a window gives ceil(size / stride) positions, as TensorFlow does."""

    def __init__(self, span, stride, mode="constant", value=0):
        super().__init__()
        self.span = span
        self.stride = stride
        self.mode = mode
        self.value = value

    def forward(self, x):
        spans = each_axis(self.span, x.dim() - 2)
        strides = each_axis(self.stride, x.dim() - 2)
        margins: list[int] = []
        for size, span, stride in zip(x.shape[2:], spans, strides, strict=True):
            total = max(span - 1 - (size - 1) % stride, 0)
            margins = [total // 2, total - total // 2, *margins]
        return padded(x, margins, self.mode, self.value)


class MeanWithoutPadding(nn.Sequential):
    """Pads and then pools, but averages over the positions of the input alone."""

    def forward(self, x):
        share = super().forward(x.new_ones(1, 1, *x.shape[2:]))
        return super().forward(x) / share.clamp(min=1e-12)


class DropPath(nn.Dropout):
    """Drops whole samples while training."""

    def forward(self, x):
        return x * super().forward(x.new_ones(x.size(0), *[1] * (x.dim() - 1)))


class GaussianDropout(nn.Dropout):
    """Multiplies by noise around 1 while training."""

    def forward(self, x):
        if not self.training:
            return x
        return x * (1 + torch.randn_like(x) * (self.p / (1 - self.p)) ** 0.5)


class DilatedAvgPool(nn.Module):
    """The mean of each window, whose taps are `dilation` apart."""

    def __init__(self, kernel_size, stride=1, dilation=1):
        super().__init__()
        self.window = kernel_size, stride, dilation

    def forward(self, x):
        return windows(x, *self.window).flatten(x.dim()).mean(-1)
