"""What a change of dtype does to the values."""

from ...core.dtypes import is_integer
from ...layers.imported.functions import Function
from .builder import GraphBuilder
from .math_ops import elementwise
from .tensors import Tensor, derived_tensor


def round_for_cast(builder: GraphBuilder, tensor: Tensor, dtype: str) -> Tensor:
    """Adds what a cast does to the values: one to integers drops fractions, and one to truth values compares with 0."""
    drops_fractions = dtype != "bool"
    if not is_integer(dtype) or (drops_fractions and is_integer(tensor.dtype)):
        return tensor
    if tensor.node is None:
        return derived_tensor(tensor.shape, [tensor])
    if drops_fractions:
        return elementwise(builder, Function.TRUNC, [tensor])
    return elementwise(builder, Function.NOT_EQUAL, [tensor, 0])
