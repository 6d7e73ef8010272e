"""The operations that each type of layer comes to. Tensors are channels first, after a batch axis."""

from collections.abc import Callable
from itertools import combinations
from math import floor, prod
from typing import Any

from ...core.diagnostics import Fault
from ...core.layer import axis_index, per_axis
from ...core.network import Node
from ..structure.restating import irregularity
from ..structure.templates import Slot
from . import windows
from .code import Code, Operation, call, method
from .windows import FLATTEN, axes, learnt, rank_of, width

Lowering = Callable[[Node, Any], list[Operation]]
LOWERINGS: dict[str, Lowering] = {
    **dict.fromkeys(("conv", "local"), windows.conv),
    **dict.fromkeys(("maxpool", "avgpool"), windows.pool),
    **dict.fromkeys(("global_maxpool", "global_avgpool"), windows.global_pool),
    **dict.fromkeys(("adaptive_maxpool", "adaptive_avgpool"), windows.adaptive_pool),
    "separable_conv": windows.separable_conv,
    "conv_transpose": windows.conv_transpose,
    "subsample": windows.subsample,
}
_ACTIVATIONS = "ReLU ReLU6 ELU SELU CELU GELU SiLU Mish Hardswish Hardsigmoid Hardtanh Softplus Softsign LogSigmoid"
_FUNCTIONS = {
    **{name.lower().replace("log", "log_"): (f"nn.{name}", f"F.{name.lower()}") for name in _ACTIVATIONS.split()},
    **{name: (f"nn.{name.title()}", f"torch.{name}") for name in ("tanh", "sigmoid")},
    **{name: (None, f"torch.{name}") for name in ("abs", "exp")},
}
_NEEDS_RANK = ("batchnorm", "instancenorm", "upsample", *LOWERINGS)


def operations_of(node: Node) -> list[Operation]:
    """Raises a `Fault` for a layer that PyTorch cannot be told."""
    type = node.layer.type
    if type not in LOWERINGS:
        raise refusal(node)
    if irregular := irregularity(node):
        raise refusal(node, *irregular)
    if type in _NEEDS_RANK and rank_of(node) > 3:
        raise refusal(node, f"has {rank_of(node)} spatial axes", "PyTorch's layers take up to three")
    return LOWERINGS[type](node, node.layer)


def refusal(node: Node, what: str = "", why: str = "") -> Fault:
    kind = getattr(node.layer, "function", node.layer.type)
    message = f"cannot write PyTorch for {node.name}, which {what or f'is of the type {kind}'}"
    return Fault("unsupported", message, why or f"cnncalc keeps only the sizes and counts of {kind}")


def lowers(types: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(types.split(), lowering))
        return lowering

    return register


def _dimension(node: Node) -> int:
    return axis_index(getattr(node.layer, "axis", None) or 0, node.inputs[0].shape) + 1


def on_axis(module: Code, tensors: tuple[str, ...], node: Node, to: int) -> list[Operation]:
    """For a module that works on the axis `to`."""
    axis = _dimension(node)
    if axis == to % (len(node.shape) + 1):
        return [Operation(module, tensors=tensors)]
    moved = call("OnAxis", module, axis=Slot("axis", axis, 1), to=Slot("to", to, -1))
    return [Operation(moved, tensors=tuple(f"layer.{name}" for name in tensors))]


def _flattened(node: Node) -> list[Operation]:
    return [FLATTEN] if rank_of(node) else []


@lowers(" ".join(_FUNCTIONS))
def _activation(node: Node, layer: Any) -> list[Operation]:
    module, function = _FUNCTIONS[layer.type]
    return [Operation(call(module) if module else None, call(function, 0))]


@lowers("leaky_relu")
def _leaky_relu(node: Node, layer: Any) -> list[Operation]:
    slope = [] if layer.slope is None else [Slot("slope", layer.slope)]
    return [Operation(call("nn.LeakyReLU", *slope), call("F.leaky_relu", 0, *slope))]


@lowers("softmax log_softmax")
def _softmax(node: Node, layer: Any) -> list[Operation]:
    dim, module = f"dim={_dimension(node)}", layer.type.title().replace("_", "")
    return [Operation(call(f"nn.{module}", dim), call(f"F.{layer.type}", 0, dim))]


@lowers("prelu")
def _prelu(node: Node, layer: Any) -> list[Operation]:
    shape = node.shape
    if layer.slopes in (1, shape[0]):
        slopes = [width("channels", layer.slopes)] if layer.slopes > 1 else []
        return [Operation(call("nn.PReLU", *slopes), tensors=learnt(False))]
    choices = (each for count in range(len(shape), 0, -1) for each in combinations(range(len(shape)), count))
    along = next(each for each in choices if prod(shape[axis] for axis in each) == layer.slopes)
    sizes = tuple(size if axis in along else 1 for axis, size in enumerate(shape))
    return [Operation(call("ShapedPReLU", Slot("shape", sizes)), tensors=learnt(False))]


@lowers("dropout")
def _dropout(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("nn.Dropout", Slot("dropout", 0.5 if layer.rate is None else layer.rate)))]


@lowers("identity")
def _identity(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("nn.Identity"))]


@lowers("unused_weights")
def _unused_weights(node: Node, layer: Any) -> list[Operation]:
    module = call("UnusedWeights", Slot("count", layer.count), buffers=Slot("buffers", layer.buffers, 0))
    return [Operation(module, tensors=("weight",) * bool(layer.count) + ("statistics",) * bool(layer.buffers))]


@lowers("dense linear")
def _linear(node: Node, layer: Any) -> list[Operation]:
    sizes = width("in_features", node.outcome.weights[0].fan_in[0]), width("out_features", layer.units)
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
    return [norm] if rank_of(node) else [Operation(expression=method("unsqueeze", "2")), norm, FLATTEN]


@lowers("scale")
def _scale(node: Node, layer: Any) -> list[Operation]:
    module = call("Scale", width("channels", node.shape[0]), bias=Slot("bias", layer.bias, False))
    return [Operation(module, tensors=learnt(layer.bias))]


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


@lowers("lstm gru")
def _recurrent(node: Node, layer: Any) -> list[Operation]:
    rnn = call(
        f"nn.{layer.type.upper()}",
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


def _operands(node: Node, layer: Any, keep: int = 1) -> list[Code]:
    first, rank = node.inputs[0].shape, len(node.shape)
    operands: list[Code] = []
    for index, shape in enumerate(source.shape for source in node.inputs):
        larger = [axis for axis in range(1, len(shape)) if len(shape) == len(first) and shape[axis] > first[axis]]
        if len(shape) == 1 < rank:
            operands.append((index, f"[:, :{', None' * (rank - 1)}]"))
        elif layer.crop and set(larger) - {keep - 1}:
            operands.append(call("centre_crop", index, 0, keep=Slot("keep", keep, 1)))
        else:
            operands.append((index,))
    return operands


def _between(separator: str, operands: list[Code]) -> Code:
    return tuple(piece for operand in operands for piece in (separator, *operand))[1:]


@lowers("add subtract multiply")
def _arithmetic(node: Node, layer: Any) -> list[Operation]:
    if len(node.inputs) == 1:
        return _identity(node, layer)
    sign = {"add": " + ", "subtract": " - ", "multiply": " * "}[layer.type]
    return [Operation(expression=_between(sign, _operands(node, layer)))]


@lowers("concat")
def _concat(node: Node, layer: Any) -> list[Operation]:
    operands = _between(", ", _operands(node, layer, keep=_dimension(node)))
    return [Operation(expression=call("torch.cat", ("[", *operands, "]"), f"dim={_dimension(node)}"))]


@lowers("matmul")
def _matmul(node: Node, layer: Any) -> list[Operation]:
    return [Operation(expression=(0, " @ ", 1))]


@lowers("flatten")
def _flatten(node: Node, layer: Any) -> list[Operation]:
    return [FLATTEN]


@lowers("tokens")
def _tokens(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("nn.Flatten", "2"), method("flatten", "2"))]


@lowers("reshape")
def _reshape(node: Node, layer: Any) -> list[Operation]:
    sizes = [Slot(f"size{axis}", size) for axis, size in enumerate(node.shape, 1)]
    return [Operation(expression=method("reshape", "-1", *sizes))]


@lowers("permute")
def _permute(node: Node, layer: Any) -> list[Operation]:
    order = [str(axis_index(axis, node.shape) + 1) for axis in layer.order]
    return [Operation(expression=method("permute", "0", *order))]


@lowers("select")
def _select(node: Node, layer: Any) -> list[Operation]:
    return [Operation(expression=(0, "[:, :, ", Slot("position", layer.position), "]"))]


@lowers("slice")
def _slice(node: Node, layer: Any) -> list[Operation]:
    position = width if _dimension(node) == 1 else Slot
    start = [position("start", layer.start)] if layer.start else []
    stop = [] if layer.stop in (None, node.inputs[0].shape[_dimension(node) - 1]) else [position("stop", layer.stop)]
    return [Operation(expression=(0, f"[{':, ' * _dimension(node)}", *start, ":", *stop, "]"))]


@lowers("pad")
def _pad(node: Node, layer: Any) -> list[Operation]:
    margins = [(each.before, each.after) for each in layer.margins(node.inputs[0].shape)]
    grown = [(max(before, 0), max(after, 0)) for before, after in margins]
    trimmed = [(min(before, 0), min(after, 0)) for before, after in margins]
    # PyTorch trims first, and may find nothing left to pad.
    return windows.padding(grown) + windows.padding(trimmed) or _identity(node, layer)


@lowers("crop")
def _crop(node: Node, layer: Any) -> list[Operation]:
    pieces: list[str | int | Slot] = [0, "[..."]
    for window, size in zip(node.outcome.reach[0], node.shape[1:]):  # type: ignore[index]
        start = window.sources(0)[0]
        pieces += [", ", Slot("start", start), ":", Slot("stop", start + size)]
    return [Operation(expression=(*pieces, "]"))]


@lowers("channel_shuffle")
def _channel_shuffle(node: Node, layer: Any) -> list[Operation]:
    groups = Slot("groups", layer.groups)
    return [Operation(expression=(0, ".unflatten(1, (", groups, ", -1)).transpose(1, 2).flatten(1, 2)"))]


@lowers("pixel_shuffle pixel_unshuffle")
def _pixel_shuffle(node: Node, layer: Any) -> list[Operation]:
    factor = Slot("factor", layer.factor)
    if rank_of(node) == 2:
        return [Operation(call(f"nn.{layer.type.title().replace('_', '')}", factor))]
    return [
        Operation(expression=call("depth_to_space" if layer.type == "pixel_shuffle" else "space_to_depth", 0, factor))
    ]


@lowers("upsample")
def _upsample(node: Node, layer: Any) -> list[Operation]:
    old, new = node.inputs[0].shape[1:], node.shape[1:]
    is_kept = layer.mode == "nearest" or (layer.mode == "bicubic" and len(old) == 2)
    mode = Slot("mode", layer.mode if is_kept else ("linear", "bilinear", "trilinear")[len(old) - 1], "nearest")
    scales = per_axis("scale", layer.scale or 0, len(old))
    # A scale such as 0.29 may round down further as a float than it does exactly.
    if tuple(floor(size * float(scale)) for size, scale in zip(old, scales)) == new:
        return [Operation(call("nn.Upsample", scale_factor=axes("scale_factor", scales), mode=mode))]
    return [Operation(call("nn.Upsample", size=axes("size", new), mode=mode))]
