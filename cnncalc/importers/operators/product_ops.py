"""Matrix products, and attention."""

from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...layers.imported.functions import Function
from ...layers.imported.sequences import DotProductAttention
from ...layers.joins import Matmul
from .builder import GraphBuilder
from .einsum import einsum
from .math_ops import elementwise
from .shape_ops import squeeze, transpose, unsqueeze
from .tensors import Tensor, broadcast_shape, constant_tensor, padded_shape
from .views import align, as_node, restore_batch_axis, with_channels_last
from .weighted_ops import linear


def matmul(builder: GraphBuilder, left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """Multiplies as NumPy's `matmul` does, and adds any bias. A product with a matrix of weights is a linear layer."""
    if not left.rank or not right.rank:
        operands = f"{builder.describe(left)} and {builder.describe(right)}"
        raise SourceError(Code.RANK, f"{builder.name_for('matmul')} cannot multiply {operands}")
    if bias is None:
        return _product(builder, left, right)
    if _is_weight_matrix(right) and not left.is_empty and _is_bias_for(bias, right):
        return linear(builder, left, transpose(builder, right), bias)
    return elementwise(builder, Function.ADD, [_product(builder, left, right), bias])


def _is_weight_matrix(tensor: Tensor) -> bool:
    return bool(tensor.weights) and tensor.rank == 2 and not tensor.is_empty


def _is_bias_for(bias: Tensor, matrix: Tensor) -> bool:
    units = matrix.size(1)
    return bias.is_static and bias.value_count == units and bias.shape[-1:] == (units,)


def _product(builder: GraphBuilder, left: Tensor, right: Tensor) -> Tensor:
    if right.rank == 1:
        column = unsqueeze(builder, right, [1], auxiliary=True)
        return squeeze(builder, _product(builder, left, column), [-1], auxiliary=True)
    if left.is_empty or right.is_empty:
        stacked = broadcast_shape(left.shape[:-2], right.shape[:-2])
        return constant_tensor((*stacked, *left.shape[-2:-1], right.size(-1)))
    if _is_weight_matrix(right):
        return linear(builder, left, transpose(builder, right), None)
    if _is_weight_matrix(left) and right.node:
        return linear(builder, right, left, None, axis=-2)
    if left.rank == 1:
        row = unsqueeze(builder, left, [0], auxiliary=True)
        return squeeze(builder, _product(builder, row, right), [-2], auxiliary=True)
    if builder.channels_last or builder.keeps_every_operator:
        return _product_in_one_row(builder, left, right)
    return _apply_to_matrices(builder, Matmul(), [left, right])


def _product_in_one_row(builder: GraphBuilder, left: Tensor, right: Tensor) -> Tensor:
    """Multiplies the nodes as they are: by the matmul layer where their last axes are the matrices, or as an einsum."""
    if left.batch_axis == right.batch_axis == 0 and left.rank == right.rank > 2:
        if not builder.channels_last:
            return _apply_to_matrices(builder, Matmul(), [left, right])
        if left.rank == 3:
            # The nodes hold both matrices transposed, and (AB)ᵀ is BᵀAᵀ.
            return builder.add_layer(Matmul(), [right, left])
    return einsum(builder, "...ij,...jk->...ik", [left, right], Function.MATMUL)


def attend(
    builder: GraphBuilder, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> Tensor:
    """Computes scaled dot-product attention. `options` are those of `DotProductAttention`."""
    operands = [query, key, value]
    if any(tensor.rank < 2 for tensor in operands):
        message = f"attention needs positions and features, but its query is {builder.describe(query)}"
        raise SourceError(Code.RANK, message)
    if mask is not None:
        _check_mask(builder, mask, query, key)
        if mask.is_constant:
            options["constant_mask"] = True
        else:
            operands.append(mask)
    return _apply_to_matrices(builder, DotProductAttention(**options), operands)


def _check_mask(builder: GraphBuilder, mask: Tensor, query: Tensor, key: Tensor) -> None:
    """Checks that a mask has a row for each query, or one for all, and no more columns than there are keys."""
    rows, columns = padded_shape(mask.shape, 2)[-2:]
    if (rows > 1 and rows != query.size(-2)) or columns > key.size(-2):
        scores = f"{query.size(-2)} queries and {key.size(-2)} keys"
        raise SourceError(Code.JOIN_MISMATCH, f"attention has {scores}, but its mask is {builder.describe(mask)}")


def _apply_to_matrices(builder: GraphBuilder, layer: Layer, tensors: list[Tensor]) -> Tensor:
    """Applies a layer that takes the last two axes of its inputs for matrices."""
    rank = max(tensor.rank for tensor in tensors)
    if all(tensor.is_static for tensor in tensors):
        tensors[0] = as_node(builder, tensors[0])
    inputs = [with_channels_last(builder, tensor, False) for tensor in align(builder, tensors, [rank - 2, rank - 1])]
    output = with_channels_last(builder, builder.add_layer(layer, inputs), builder.channels_last)
    return restore_batch_axis(builder, output)
