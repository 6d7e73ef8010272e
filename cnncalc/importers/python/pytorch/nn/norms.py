"""The modules that normalise."""

from collections.abc import Sequence
from functools import partial

from .....core.codes import Code
from .....core.dtypes import DEFAULT_DTYPE
from .....core.errors import SourceError
from ....operators.builder import WITHOUT_BATCH_HINT
from ....operators.tensors import Tensor
from ...evaluator.operations import known_now, truth
from ...evaluator.values import Instance, Value
from ..calls import call_function, plain_argument
from ..context import TorchContext, itself
from ..functions.table import whole_numbers
from .known_layers import apply_known_layer
from .members import BUFFERS, attributes_of, is_lazy
from .table import add_module_class
from .weights import (
    add_private_base,
    add_weight,
    add_weighted_class,
    apply_with,
    materialize,
    size_argument,
)

_BATCH_NORM_RANKS = {1: (2, 3), 2: (4,), 3: (5,)}  # of the input, by the number in the class's name


def _rank_of(context: TorchContext, input: Value) -> int:
    return context.tensor_of(known_now(context.runtime, input).state).rank


def _make_channel_norm(
    context: TorchContext,
    module: Instance,
    num_features: Value,
    eps: Value = 1e-5,
    momentum: Value = 0.1,
    affine: Value = True,
    track_running_stats: Value = True,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    options = {"eps": eps, "momentum": momentum, "affine": affine, "track_running_stats": track_running_stats}
    module.attributes.update(options, num_features=num_features)
    has_statistics = truth(context.runtime, track_running_stats)
    channels = size_argument(context, num_features) if has_statistics or truth(context.runtime, affine) else 0
    _add_affine(context, module, [channels], affine, bias, dtype)
    buffers = module.attributes[BUFFERS]
    if not has_statistics:
        buffers.update(running_mean=None, running_var=None, num_batches_tracked=None)
        return
    statistic = Tensor((channels,), DEFAULT_DTYPE if dtype is None else dtype.state)
    buffers["running_mean"] = context.new_tensor(statistic)
    buffers["running_var"] = context.new_tensor(statistic)
    buffers["num_batches_tracked"] = context.new_tensor(Tensor((), "int64"))


def _make_instance_norm(
    context: TorchContext,
    module: Instance,
    num_features: Value,
    eps: Value = 1e-5,
    momentum: Value = 0.1,
    affine: Value = False,
    track_running_stats: Value = False,
    **others: Value,
) -> None:
    _make_channel_norm(context, module, num_features, eps, momentum, affine, track_running_stats, **others)


def _add_affine(
    context: TorchContext, module: Instance, shape: list[int], affine: Value, bias: Value, dtype: Value
) -> None:
    is_affine = truth(context.runtime, affine)
    has_bias = is_affine and truth(context.runtime, bias)
    add_weight(context, module, "weight", shape if is_affine else None, dtype)
    add_weight(context, module, "bias", shape if has_bias else None, dtype)


def _check_rank(context: TorchContext, module: Instance, input: Value, ranks: Sequence[int]) -> None:
    if ranks and _rank_of(context, input) not in ranks:
        builder = context.located_builder()
        name = builder.name_for(module.cls.name, has_weights=True)
        axes = " or ".join(map(str, ranks))
        given = builder.describe(plain_argument(context, input))
        message = f"{name} is a {module.cls.name}, which needs {axes} axes, but gets {given}"
        raise SourceError(Code.RANK, message, WITHOUT_BATCH_HINT, builder.at)


def _is_left_training(context: TorchContext, norm: Instance) -> bool:
    """Whether `eval` has missed a norm. In a build for training its mode has no bearing on what it saves."""
    if context.builder is not None and context.builder.request.training:
        return False
    return truth(context.runtime, norm.attributes["training"])


def _batch_norm(ranks: Sequence[int], context: TorchContext, module: Instance, input: Value) -> Value:
    _check_rank(context, module, input, ranks)
    if is_lazy(module):
        module.attributes["num_features"] = plain_argument(context, input).size(1)
        materialize(context, module, (module.attributes["num_features"],))
    return _normalize("F.batch_norm", context, module, input)


def _instance_norm(rank: int, context: TorchContext, module: Instance, input: Value) -> Value:
    _check_rank(context, module, input, (rank + 1, rank + 2))
    if _rank_of(context, input) == rank + 1:
        batch = call_function(context, "unsqueeze", input, 0)
        return call_function(context, "squeeze", _instance_norm(rank, context, module, batch), 0)
    return _normalize("F.instance_norm", context, module, input)


def _normalize(function: str, context: TorchContext, module: Instance, input: Value) -> Value:
    """Normalises by the running statistics, or by the input's own in training and where there are none."""
    names = "running_mean running_var weight bias momentum eps"
    mean, variance, scale, shift, momentum, eps = attributes_of(context, module, names)
    uses_own_statistics = mean is None or _is_left_training(context, module)
    if momentum is None:
        momentum = 0.0
    arguments = (input, mean, variance, scale, shift, uses_own_statistics, momentum, eps)
    call = partial(call_function, context, function, *arguments)
    if uses_own_statistics:  # which the input may be too small for
        return call()
    return apply_known_layer(context, call, input, (scale, shift, mean, variance), (function, momentum, eps))


def _make_group_norm(
    context: TorchContext,
    module: Instance,
    num_groups: Value,
    num_channels: Value,
    eps: Value = 1e-5,
    affine: Value = True,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    channels = size_argument(context, num_channels)
    if channels % size_argument(context, num_groups):
        raise SourceError(Code.BAD_VALUE, f"num_channels={channels} is not divisible by num_groups={num_groups}")
    module.attributes.update(num_groups=num_groups, num_channels=channels, eps=eps, affine=affine)
    _add_affine(context, module, [channels], affine, bias, dtype)


def _make_layer_norm(
    context: TorchContext,
    module: Instance,
    normalized_shape: Value,
    eps: Value = 1e-5,
    elementwise_affine: Value = True,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    shape = whole_numbers(plain_argument(context, normalized_shape))
    module.attributes.update(normalized_shape=tuple(shape), eps=eps, elementwise_affine=elementwise_affine)
    _add_affine(context, module, shape, elementwise_affine, bias, dtype)


def _make_rms_norm(
    context: TorchContext,
    module: Instance,
    normalized_shape: Value,
    eps: Value = None,
    elementwise_affine: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    _make_layer_norm(context, module, normalized_shape, eps, elementwise_affine, bias=False, dtype=dtype)


add_private_base("_InstanceNorm")
add_weighted_class("_BatchNorm", _make_channel_norm, partial(_batch_norm, ()))
add_module_class("SyncBatchNorm", base="_BatchNorm", static_methods={"convert_sync_batchnorm": itself})
for _rank, _ranks in _BATCH_NORM_RANKS.items():
    add_weighted_class(f"BatchNorm{_rank}d", _make_channel_norm, partial(_batch_norm, _ranks), "_BatchNorm")
    add_weighted_class(f"InstanceNorm{_rank}d", _make_instance_norm, partial(_instance_norm, _rank), "_InstanceNorm")
add_weighted_class("GroupNorm", _make_group_norm, partial(apply_with, "F.group_norm", "num_groups weight bias eps"))
add_weighted_class(
    "LayerNorm", _make_layer_norm, partial(apply_with, "F.layer_norm", "normalized_shape weight bias eps")
)
add_weighted_class("RMSNorm", _make_rms_norm, partial(apply_with, "F.rms_norm", "normalized_shape weight eps"))
