"""Rules for the layers that combine bottoms value by value. Caffe does not broadcast an axis of size 1."""

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...layers.joins import Add, Broadcasting, Maximum, Multiply, Subtract
from ..operators import shape_ops
from ..operators.tensors import Tensor
from .context import CaffeLayerContext, describe_bottom
from .layers import WeightedSum
from .messages import ProtoMessage, parse_real

_VECTOR_RANK = 2  # with the batch axis


def eltwise(context: CaffeLayerContext) -> list[Tensor]:
    context.check_bottoms_at_least(2)
    options = context.options("eltwise_param", ["operation", "coeff", "stable_prod_grad"])
    operation = options.choice("operation", ("PROD", "SUM", "MAX"), default="SUM")
    coefficients = options.texts("coeff")
    if coefficients and len(coefficients) != len(context.bottoms):
        message = f"{context.name} has {len(coefficients)} coeff for {len(context.bottoms)} bottoms"
        raise SourceError(Code.BAD_VALUE, message, "give one for each, or none", options.span_of("coeff"))
    layer: Layer
    if operation == "PROD":
        layer = Multiply(broadcast=False)
    elif operation == "MAX":
        layer = Maximum(broadcast=False)
    else:
        layer = _sum_layer(coefficients)
    return [context.builder.add_layer(layer, context.bottoms)]


def _sum_layer(coefficient_texts: list[str]) -> Layer:
    """Makes the plainest layer for a sum with these coefficients."""
    coefficients = []
    for text in coefficient_texts:
        coefficient = parse_real(text)
        if coefficient is None:
            return Add(broadcast=False, not_understood=(("coeff", text),))
        coefficients.append(coefficient)
    if all(coefficient == 1 for coefficient in coefficients):
        return Add(broadcast=False)
    if coefficients == [1, -1]:
        return Subtract(broadcast=False)
    return WeightedSum(broadcast=False, coefficients=tuple(coefficients))


def axpy(context: CaffeLayerContext) -> list[Tensor]:
    """Adds SENet's a × x + y, where a has one value for each channel."""
    context.check_bottom_count(3)
    factors, maps, shortcut = context.bottoms
    with context.part("scale"):
        scaled = context.builder.add_layer(Multiply(), [maps, factors])
    return [context.builder.add_layer(Add(broadcast=False), [scaled, shortcut])]


def join_leading_axes(context: CaffeLayerContext, options: ProtoMessage, join_type: type[Broadcasting]) -> Tensor:
    """Adds a Scale or a Bias with two bottoms. The second has the first's leading axes, and spreads over the rest."""
    builder = context.builder
    first, second = context.bottoms
    starts_at_batch = context.axis_or_batch(options) == 0
    if starts_at_batch and second.rank == first.rank:
        return builder.add_layer(join_type(broadcast=False), [first, second])
    if not starts_at_batch or not _has_leading_axes_of(second, first):
        message = f"{context.name} cannot line up {describe_bottom(first)} with {describe_bottom(second)}"
        hint = "write axis: 0, and give the second bottom the leading axes of the first: flatten one that is C×1×1"
        raise SourceError(Code.JOIN_MISMATCH, message, hint, options.span_of("axis"))
    if second.rank > _VECTOR_RANK:  # a join spreads a vector by itself
        with context.part("spread"):
            second = shape_ops.unsqueeze(builder, second, range(second.rank, first.rank))
    return builder.add_layer(join_type(), [first, second])


def _has_leading_axes_of(tensor: Tensor, larger: Tensor) -> bool:
    return tensor.rank < larger.rank and all(tensor.size(axis) == larger.size(axis) for axis in range(tensor.rank))
