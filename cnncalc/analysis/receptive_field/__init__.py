"""The receptive field: the span of input pixels that can reach one unit by any path, with borders ignored.

Each spatial axis of the input is followed on its own.

- `propagation` walks the network, and handles ordinary feature maps, whose axes are those of the input
- `reach` has what is known of one node, and `patterns` the pixels that each position along an axis sees

The rest is imported only for a network that rearranges its axes:

- `parts` describes where an input axis has gone in a tensor; start there
- `moving` and `mixing` carry one part through an operation, and `paths` all those of a tensor
- `layer_rules` and `operator_rules` say which operations each layer is made of
- `rearranged` follows all the inputs of a node, and `merging` joins and measures their parts
"""

from .propagation import receptive_fields
from .reach import ReceptiveField

__all__ = ["ReceptiveField", "receptive_fields"]
