"""What each of PyTorch's operators stands for, in terms of the shared tensor operators.

- `table` holds the rules, which `products`, `layers` and `shapes` fill in.
- `kinds` lists the operators that need no rule of their own. `pointwise` and `without_macs` add their layers.
- `attention` adds a whole `nn.MultiheadAttention`.
"""

from . import layers, products, shapes
from .table import rule_for

__all__ = ["layers", "products", "rule_for", "shapes"]
