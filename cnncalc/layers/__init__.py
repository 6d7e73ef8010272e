"""One file for each family of layers. Importing a family registers its types."""

from ..core.layer import LAYER_TYPES
from . import activations, attention, convolution, dense, joins, norm, pooling, recurrent, resampling, reshaping

__all__ = [
    "LAYER_TYPES",
    "activations",
    "attention",
    "convolution",
    "dense",
    "joins",
    "norm",
    "pooling",
    "recurrent",
    "resampling",
    "reshaping",
]
