"""PyTorch's functions of tensors, with PyTorch's signatures. Each takes the builder first.

`table` holds them. `pointwise`, `reductions`, `shapes`, `indexing`, `products`, `layers`, `pooling`, `resizing`,
`constants` and `einops` fill it in.
"""

from . import constants, einops, indexing, layers, pointwise, pooling, products, reductions, resizing, shapes
from .table import FUNCTIONS

__all__ = [
    "FUNCTIONS",
    "constants",
    "einops",
    "indexing",
    "layers",
    "pointwise",
    "pooling",
    "products",
    "reductions",
    "resizing",
    "shapes",
]
