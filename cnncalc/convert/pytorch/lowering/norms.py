"""Normalisation."""

from math import prod

from ....core.node import Node
from ....layers.imported.sequences import RmsNorm
from ....layers.norm import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, Lrn, Norm, NormWithStatistics
from ...structure.patterns import Argument
from ..snippets import Snippet, TorchOperation, call, method
from .common import CHANNEL_DIM, FLATTEN, LAST_DIM, channels_argument, dim_of, on_dim, option_arguments, spatial_rank
from .registry import lowers, unsupported


def _parameter_names(layer: Norm) -> tuple[str, ...]:
    names = []
    if layer.affine and layer.scale:
        names.append("weight")
    if layer.affine and layer.bias:
        names.append("bias")
    return tuple(names)


def _size_argument(node: Node, layer: Norm) -> Argument:
    units = layer.units(node.shape)
    if len(units) == 1:
        return channels_argument("channels", units[0])
    return Argument("normalized_shape", units)


def _affine_argument(layer: Norm, default: bool = True) -> Argument:
    return Argument("affine", bool(_parameter_names(layer)), default)


def _without_unused_parameter(module: Snippet, layer: Norm) -> Snippet:
    """Removes the scale or the shift from a module that has both, if the layer has only the other."""
    if len(_parameter_names(layer)) != 1:
        return module
    return call("without", '"bias"' if layer.scale else '"weight"', module)


@lowers(BatchNorm, InstanceNorm, value_options="eps momentum")
def _norm_with_statistics(node: Node, layer: NormWithStatistics) -> list[TorchOperation]:
    size = _size_argument(node, layer)
    rank = max(spatial_rank(node), 1)
    options = option_arguments(layer, "eps", "momentum") if layer.statistics else option_arguments(layer, "eps")
    # InstanceNorm refuses a single position, where these two do the same.
    is_single_position = prod(node.shape) == size.value
    if isinstance(layer, BatchNorm) or (is_single_position and layer.statistics):
        options["affine"] = _affine_argument(layer)
        options["track_running_stats"] = Argument("track_running_stats", layer.statistics, default=True)
        module = call(f"nn.BatchNorm{rank}d", size, **options)
    elif is_single_position:
        module = call("nn.GroupNorm", size, size, **options, affine=_affine_argument(layer))
    else:
        options["affine"] = _affine_argument(layer, default=False)
        options["track_running_stats"] = Argument("track_running_stats", layer.statistics, default=False)
        module = call(f"nn.InstanceNorm{rank}d", size, **options)
    weight_names = _parameter_names(layer)
    if layer.statistics:
        weight_names += ("running_mean", "running_var")
    module = _without_unused_parameter(module, layer)
    return [on_dim(module, weight_names, node, dim_of(layer.axis, node), CHANNEL_DIM)]


@lowers(GroupNorm, value_options="eps")
def _group_norm(node: Node, layer: GroupNorm) -> list[TorchOperation]:
    size = _size_argument(node, layer)
    dim = dim_of(layer.axis, node)
    weight_names = _parameter_names(layer)
    if weight_names == ("bias",):  # GroupNorm's backward pass fails without a weight
        shift = on_dim(call("Shift", size), weight_names, node, dim, CHANNEL_DIM)
        return [*_group_norm(node, layer.replace(affine=False)), shift]
    groups = Argument("groups", layer.groups)
    module = call("nn.GroupNorm", groups, size, **option_arguments(layer, "eps"), affine=_affine_argument(layer))
    return [on_dim(_without_unused_parameter(module, layer), weight_names, node, dim, CHANNEL_DIM)]


@lowers(LayerNorm, value_options="eps")
def _layer_norm(node: Node, layer: LayerNorm) -> list[TorchOperation]:
    options = {**option_arguments(layer, "eps"), "elementwise_affine": _affine_argument(layer)}
    module = _without_unused_parameter(call("nn.LayerNorm", _size_argument(node, layer), **options), layer)
    return [on_dim(module, _parameter_names(layer), node, _last_normalised_dim(node, layer), LAST_DIM)]


def _last_normalised_dim(node: Node, layer: LayerNorm) -> int:
    """A stated `normalized_shape` overrules the layer's axis. It ends with the last axis, or with the channels."""
    stated = layer.normalized_shape
    if stated is None:
        return dim_of(layer.axis, node)
    if stated == node.shape[-len(stated) :] and stated != node.shape[:1]:
        return node.rank
    return CHANNEL_DIM


@lowers(RmsNorm, value_options="eps")
def _rms_norm(node: Node, layer: RmsNorm) -> list[TorchOperation]:
    weight_names = _parameter_names(layer)
    if len(layer.units(node.shape)) > 1 or "bias" in weight_names:
        raise unsupported(node)
    eps = Argument("eps", layer.eps)  # PyTorch's default depends on the dtype
    module = call("nn.RMSNorm", _size_argument(node, layer), eps=eps, elementwise_affine=_affine_argument(layer))
    return [on_dim(module, weight_names, node, _last_normalised_dim(node, layer), LAST_DIM)]


@lowers(Lrn, value_options="alpha beta k")
def _lrn(node: Node, layer: Lrn) -> list[TorchOperation]:
    constants = option_arguments(layer, "alpha", "beta", "k")
    norm = TorchOperation(call("nn.LocalResponseNorm", Argument("size", layer.size), **constants))
    if spatial_rank(node) == 0:
        return [TorchOperation(expression=method("unsqueeze", "2")), norm, FLATTEN]
    if spatial_rank(node) > 2:  # the module takes a view of a volume
        return [TorchOperation(expression=method("contiguous")), norm]
    return [norm]
