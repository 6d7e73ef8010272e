"""Fully connected layers, norms and sequence layers in PyTorch."""

from math import prod
from typing import Any

from ...core.node import Node
from ..templates import Slot
from .code import Operation, call, method
from .lowering import FLATTEN, learnt, lowers, on_axis, rank_of, width


def _flattened(node: Node) -> list[Operation]:
    return [FLATTEN] if rank_of(node) else []


@lowers("dense linear")
def _linear(node: Node, layer: Any) -> list[Operation]:
    sizes = width("in_features", node.outcome.weight_shapes[0].fan_in[0]), width("out_features", layer.units)
    module = call("nn.Linear", *sizes, bias=Slot("bias", layer.bias, True))
    if layer.type == "linear":
        return on_axis(module, learnt(layer.bias), node, -1)
    return [*_flattened(node), Operation(module, tensors=learnt(layer.bias))]


@lowers("rbf")
def _rbf(node: Node, layer: Any) -> list[Operation]:
    module = call("RadialBasis", width("in_features", prod(node.inputs[0].shape)), width("out_features", layer.units))
    return [*_flattened(node), Operation(module, tensors=("centres",))]


@lowers("batchnorm instancenorm layernorm groupnorm")
def _norm(node: Node, layer: Any) -> list[Operation]:
    units, rank, statistics = layer.units(node.shape), max(rank_of(node), 1), getattr(layer, "statistics", False)
    size = width("channels", units[0]) if len(units) == 1 else Slot("normalized_shape", units)
    tensors = tuple(name for name, has in (("weight", layer.scale), ("bias", layer.bias)) if layer.affine and has)
    if layer.type == "groupnorm" and tensors == ("bias",):  # GroupNorm's backward pass fails without a weight
        return [*_norm(node, layer.replace(affine=False)), *on_axis(call("Shift", size), tensors, node, 1)]
    affine = Slot("affine", bool(tensors), True)
    tracks = Slot("track_running_stats", statistics, layer.type == "batchnorm")
    if layer.type == "layernorm":
        module = call("nn.LayerNorm", size, elementwise_affine=affine)
    elif layer.type == "groupnorm":
        module = call("nn.GroupNorm", Slot("groups", layer.groups), size, affine=affine)
    elif layer.type == "batchnorm" or (statistics and prod(node.shape) == units[0]):
        tracks.default = True
        module = call(f"nn.BatchNorm{rank}d", size, affine=affine, track_running_stats=tracks)
    elif prod(node.shape) == units[0]:  # InstanceNorm refuses a single position
        module = call("nn.GroupNorm", size, size, affine=affine)
    else:
        affine.default = False
        module = call(f"nn.InstanceNorm{rank}d", size, affine=affine, track_running_stats=tracks)
    if len(tensors) == 1:
        module = call("without", '"bias"' if layer.scale else '"weight"', module)
    tensors += ("running_mean", "running_var") if statistics else ()
    if getattr(layer, "normalized_shape", None) and units == node.shape[-len(units) :] != node.shape[:1]:
        return [Operation(module, tensors=tensors)]
    return on_axis(module, tensors, node, -1 if layer.type == "layernorm" else 1)


@lowers("lrn")
def _lrn(node: Node, layer: Any) -> list[Operation]:
    norm = Operation(call("nn.LocalResponseNorm", Slot("size", layer.size)))
    if rank_of(node) > 2:  # it takes a view of a volume
        return [Operation(expression=method("contiguous")), norm]
    return [norm] if rank_of(node) else [Operation(expression=method("unsqueeze", "2")), norm, FLATTEN]


@lowers("scale")
def _scale(node: Node, layer: Any) -> list[Operation]:
    module = call("Scale", width("channels", node.shape[0]), bias=Slot("bias", layer.bias, False))
    return [Operation(module, tensors=learnt(layer.bias))]


@lowers("unused_weights")
def _unused_weights(node: Node, layer: Any) -> list[Operation]:
    module = call("UnusedWeights", Slot("count", layer.count), buffers=Slot("buffers", layer.buffers, 0))
    return [Operation(module, tensors=("weight",) * bool(layer.count) + ("running_mean",) * bool(layer.buffers))]


@lowers("class_token")
def _class_token(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("ClassToken", width("channels", node.shape[0])), tensors=learnt(False))]


@lowers("position_embedding")
def _position_embedding(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("PositionEmbedding", Slot("shape", node.shape)), tensors=learnt(False))]


@lowers("attention")
def _attention(node: Node, layer: Any) -> list[Operation]:
    options = {"head_size": Slot("head_size", layer.head_size, None), "bias": Slot("bias", layer.bias, True)}
    module = call("SelfAttention", width("channels", node.shape[0]), Slot("heads", layer.heads), **options)
    return [Operation(module, tensors=learnt(layer.bias, "qkv.") + learnt(layer.bias, "output."))]


@lowers("lstm gru rnn simple_rnn")
def _recurrent(node: Node, layer: Any) -> list[Operation]:
    rnn = call(
        f"nn.{layer.type.removeprefix('simple_').upper()}",
        width("in_channels", node.inputs[0].shape[0]),
        width("hidden_size", layer.units),
        num_layers=Slot("num_layers", layer.layers, 1),
        bias=Slot("bias", layer.bias, True),
        bidirectional=Slot("bidirectional", layer.bidirectional, False),
    )
    one_bias = Slot("one_bias", layer.bias and layer.biases == 1, False)
    module = call("Recurrent", rnn, sequences=Slot("sequences", layer.sequences, True), one_bias=one_bias)
    kinds = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")[: 2 + layer.bias * layer.biases]
    ways = ("", "_reverse")[: 1 + layer.bidirectional]
    tensors = tuple(f"rnn.{kind}_l{level}{way}" for level in range(layer.layers) for way in ways for kind in kinds)
    return [Operation(module, tensors=tensors)]
