"""PyTorch's functions of tensors, with PyTorch's signatures. Each takes the builder first.

`table` holds them. `pointwise`, `reductions`, `shapes`, `indexing`, `products`, `layers`, `constants` and `einops` fill
it in.
"""

from . import constants, einops, indexing, layers, pointwise, products, reductions, shapes
from .table import FUNCTIONS

__all__ = ["FUNCTIONS", "constants", "einops", "indexing", "layers", "pointwise", "products", "reductions", "shapes"]
