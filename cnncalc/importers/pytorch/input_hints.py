"""Guesses the shape of a model's input from its first layer, for a hint when none is given."""

from typing import Any

from torch import nn

from ...core.shapes import Shape

# By the number of spatial axes, the most usual first.
_USUAL_SIZES = {1: (1024, 128), 2: (224, 32, 28, 256, 64), 3: (64, 32)}
_USUAL_LENGTH = 128


def likely_input_shapes(module: Any) -> list[Shape]:
    """Lists shapes that suit the first layer that a module defines. The caller has to check that one works."""
    for layer in module.modules():
        if isinstance(layer, nn.modules.conv._ConvNd):
            rank = len(layer.kernel_size)
            channels = layer.in_channels or 3  # a lazy layer takes any number
            return [(channels, *(size,) * rank) for size in _USUAL_SIZES[rank]]
        if isinstance(layer, nn.Linear) and layer.in_features:
            return [(layer.in_features,)]
        if isinstance(layer, nn.RNNBase):
            return [(_USUAL_LENGTH, layer.input_size)]
        if isinstance(layer, nn.Embedding):
            return [(_USUAL_LENGTH,)]
    return []
