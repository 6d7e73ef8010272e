"""The rules of normalisation."""

from ....core.options import Real
from ....layers.imported.functions import OtherFunction
from ....layers.imported.sequences import RmsNorm
from ....layers.norm import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, Lrn
from ...operators import math_ops, spatial_ops, stated_ops, weighted_ops
from ...operators.tensors import Tensor, constant_tensor, derived_tensor
from ..calls import OnnxCall, OnnxRule
from ..initializers import is_generated_name
from ..tensor_data import UnknownValues
from .stated import not_understood, same_shape


def _eps(call: OnnxCall) -> Real:
    return call.real("epsilon", 1e-5)


def _scale_and_shift(call: OnnxCall) -> list[Tensor | None]:
    if _has_placeholder_scale(call):
        return [None, None]
    return [call.weight(1), call.optional(2)]


def _has_placeholder_scale(call: OnnxCall) -> bool:
    """Whether the scale is the ones that PyTorch's exporters write for a norm that learns none, as ONNX needs one."""
    scale = call.value(1)
    if not call.builder.model.is_from_pytorch or scale.tensor.node:
        return False
    if not all(is_generated_name(weight.name) for weight in scale.tensor.weights):
        return False
    try:
        return bool((scale.array() == 1).all())
    except UnknownValues:
        return True


def _batch_norm(call: OnnxCall) -> list[Tensor]:
    """Gives the result, and then the statistics, which a graph for training has as further outputs."""
    tensor = call.tensor(0)
    affine = _scale_and_shift(call)
    statistics = [call.weight(3), call.weight(4)]
    if tensor.is_static:  # a kernel is being standardised
        output = derived_tensor(tensor.shape, [tensor, *filter(None, affine)])
    else:
        output = weighted_ops.channel_norm(
            call.builder,
            BatchNorm,
            tensor,
            [*affine, *statistics],
            eps=_eps(call),
            momentum=1 - call.real("momentum", 0.9),  # ONNX gives the share of the old statistics
            not_understood=not_understood(call, training_mode=0),
        )
    return [output, *statistics, *statistics]


def _instance_norm(call: OnnxCall) -> Tensor:
    return weighted_ops.channel_norm(call.builder, InstanceNorm, call.tensor(0), _scale_and_shift(call), eps=_eps(call))


def _group_norm(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0, min_rank=2)
    groups = call.integer("num_groups", minimum=1)
    weights = _scale_and_shift(call)
    if weights[0] and weights[0].value_count == groups != tensor.size(1):
        # Before opset 21 the weights were for each group, though some exporters wrote them for each channel.
        layer = GroupNorm(groups=groups, eps=_eps(call), not_understood=(("scale", "one for each group"),))
        return spatial_ops.apply_to_maps(call.builder, layer, tensor, weights=weights)
    return weighted_ops.channel_norm(call.builder, GroupNorm, tensor, weights, groups=groups, eps=_eps(call))


def _layer_norm(call: OnnxCall, layer_type: type[LayerNorm]) -> list[Tensor]:
    """Gives the result, and then the mean and the inverse deviation if the node has them as outputs."""
    tensor = call.tensor(0)
    first_axis = call.axis(-1)
    sizes = call.weight(1).shape
    if len(sizes) != tensor.rank - first_axis or 1 in sizes:  # the scale is broadcast
        sizes = tuple(tensor.size(axis) for axis in range(first_axis, tensor.rank))
    scale, shift = _scale_and_shift(call)
    output = weighted_ops.layer_norm(call.builder, layer_type, tensor, sizes, scale, shift, eps=_eps(call))
    if len(call.node.outputs) == 1:
        return [output]
    statistic = constant_tensor(tensor.shape[:first_axis] + (1,) * len(sizes))
    return [output, statistic, statistic]


def _lrn(call: OnnxCall) -> Tensor:
    layer = Lrn(
        size=call.integer("size", 5, minimum=1),
        alpha=call.real("alpha", 1e-4),
        beta=call.real("beta", 0.75),
        k=call.real("bias", 1),
    )
    if layer.size % 2 == 0:  # ONNX then takes one more channel after the centre, and PyTorch one more before it
        layer = layer.replace(not_understood=(("size", str(layer.size)),))
    return math_ops.unary(call.builder, layer, call.tensor(0, min_rank=2))


def _lp_normalization(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    function = OtherFunction("lpnormalization")
    order = call.real("p", 2)
    return stated_ops.operation(call.builder, function, [tensor], tensor.shape, axes=[call.axis(-1)], order=order)


RULES: dict[str, OnnxRule] = {
    "BatchNormalization": _batch_norm,
    "InstanceNormalization": _instance_norm,
    "GroupNormalization": _group_norm,
    "LayerNormalization": lambda call: _layer_norm(call, LayerNorm),
    "RMSNormalization": lambda call: _layer_norm(call, RmsNorm),
    "SimplifiedLayerNormalization": lambda call: _layer_norm(call, RmsNorm),
    "LRN": _lrn,
    "LpNormalization": _lp_normalization,
    "MeanVarianceNormalization": same_shape,
}
