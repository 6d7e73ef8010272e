"""The rule of each ONNX operator: a function that reads an `OnnxCall` and calls the shared tensor operators.

Each module ends in a table of its rules, by operator type.

- `windows`: convolutions and pooling
- `products`: matrix products, attention and recurrent layers
- `norms`: normalisation
- `activations`, `arithmetic`: functions of each value, and reductions
- `shapes`: reshapes, joins, repeats and casts
- `indexing`: slices, splits, gathers and scatters
- `resampling`: padding, resizing and sampling
- `signals`: Fourier transforms
- `sequences`: ONNX's lists of tensors
- `tensor_sources`: constants, shapes, ranges and random tensors
- `quantised`, `fused`: operators that stand for one or more of the others
- `stated`: what the rules share for an operator of which only the output's shape is known
"""

from ..calls import OnnxRule
from . import (
    activations,
    arithmetic,
    fused,
    indexing,
    norms,
    products,
    quantised,
    resampling,
    sequences,
    shapes,
    signals,
    tensor_sources,
    windows,
)

RULES: dict[str, OnnxRule] = {
    **windows.RULES,
    **products.RULES,
    **norms.RULES,
    **activations.RULES,
    **arithmetic.RULES,
    **shapes.RULES,
    **indexing.RULES,
    **resampling.RULES,
    **signals.RULES,
    **sequences.RULES,
    **tensor_sources.RULES,
    **quantised.RULES,
    **fused.RULES,
}
