"""Fully connected layers, sequence layers, and the other layers with weights that have no window."""

from math import prod

from ....core.layer import Layer
from ....core.node import Node
from ....layers.activations import UnusedWeights
from ....layers.attention import Attention
from ....layers.dense import Dense, FullyConnected, Linear, Rbf
from ....layers.norm import Scale
from ....layers.recurrent import Recurrent
from ...structure.patterns import Argument
from ..snippets import Snippet, TorchOperation, call
from .common import FLATTEN, LAST_DIM, bias_argument, channels_argument, dim_of, on_dim, spatial_rank, weight_and_bias
from .registry import lowers


def _flatten_if_needed(node: Node) -> list[TorchOperation]:
    return [FLATTEN] if spatial_rank(node) else []


def _linear_module(node: Node, layer: FullyConnected) -> Snippet:
    in_features = channels_argument("in_features", node.outcome.weight_shapes[0].fan_in[0])
    out_features = channels_argument("out_features", layer.units)
    return call("nn.Linear", in_features, out_features, bias=bias_argument(layer.bias))


@lowers("dense")
def _dense(node: Node, layer: Dense) -> list[TorchOperation]:
    linear = TorchOperation(_linear_module(node, layer), weight_names=weight_and_bias(layer.bias))
    return [*_flatten_if_needed(node), linear]


@lowers("linear")
def _linear(node: Node, layer: Linear) -> list[TorchOperation]:
    dim = dim_of(layer.axis or "channels", node)
    return [on_dim(_linear_module(node, layer), weight_and_bias(layer.bias), node, dim, LAST_DIM)]


@lowers("rbf")
def _rbf(node: Node, layer: Rbf) -> list[TorchOperation]:
    in_features = channels_argument("in_features", prod(node.inputs[0].shape))
    module = call("RadialBasis", in_features, channels_argument("out_features", layer.units))
    return [*_flatten_if_needed(node), TorchOperation(module, weight_names=("centres",))]


@lowers("scale")
def _scale(node: Node, layer: Scale) -> list[TorchOperation]:
    channels = channels_argument("channels", node.shape[0])
    module = call("Scale", channels, bias=Argument("bias", layer.bias, default=False))
    return [TorchOperation(module, weight_names=weight_and_bias(layer.bias))]


@lowers("unused_weights")
def _unused_weights(node: Node, layer: UnusedWeights) -> list[TorchOperation]:
    buffers = Argument("buffers", layer.buffers, default=0)
    module = call("UnusedWeights", Argument("count", layer.count), buffers=buffers)
    sizes = {"weight": layer.count, "running_mean": layer.buffers}
    return [TorchOperation(module, weight_names=tuple(name for name, size in sizes.items() if size))]


@lowers("class_token")
def _class_token(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(call("ClassToken", channels_argument("channels", node.shape[0])), weight_names=("weight",))]


@lowers("position_embedding")
def _position_embedding(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(call("PositionEmbedding", Argument("shape", node.shape)), weight_names=("weight",))]


@lowers("attention")
def _attention(node: Node, layer: Attention) -> list[TorchOperation]:
    module = call(
        "SelfAttention",
        channels_argument("channels", node.shape[0]),
        Argument("heads", layer.heads),
        head_size=Argument("head_size", layer.head_size, default=None),
        bias=bias_argument(layer.bias),
    )
    weight_names = weight_and_bias(layer.bias, "qkv.") + weight_and_bias(layer.bias, "output.")
    return [TorchOperation(module, weight_names=weight_names)]


@lowers("lstm", "gru", "rnn", "simple_rnn")
def _recurrent(node: Node, layer: Recurrent) -> list[TorchOperation]:
    rnn = call(
        f"nn.{layer.type.removeprefix('simple_').upper()}",
        channels_argument("in_channels", node.inputs[0].shape[0]),
        channels_argument("hidden_size", layer.units),
        num_layers=Argument("num_layers", layer.layers, default=1),
        bias=bias_argument(layer.bias),
        bidirectional=Argument("bidirectional", layer.bidirectional, default=False),
    )
    module = call(
        "Recurrent",
        rnn,
        sequences=Argument("sequences", layer.sequences, default=True),
        one_bias=Argument("one_bias", layer.bias and layer.biases == 1, default=False),
    )
    return [TorchOperation(module, weight_names=_recurrent_weight_names(layer))]


def _recurrent_weight_names(layer: Recurrent) -> tuple[str, ...]:
    kinds = ["weight_ih", "weight_hh"]
    if layer.bias:
        kinds += ["bias_ih", "bias_hh"][: layer.biases]
    directions = ["", "_reverse"] if layer.bidirectional else [""]
    names = []
    for level in range(layer.layers):
        for direction in directions:
            names += [f"rnn.{kind}_l{level}{direction}" for kind in kinds]
    return tuple(names)
