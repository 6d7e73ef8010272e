"""Activations, dropout and the identity."""

from itertools import combinations
from math import prod

from ....core.layer import Layer
from ....core.node import Node
from ....core.shapes import Shape
from ....layers.activations import Dropout, Identity, LeakyRelu, Prelu, Softmax
from ...structure.patterns import Argument
from ..snippets import TorchOperation, X, call
from .common import IDENTITY, channels_argument, dim_of
from .registry import lowers

# For each type, its module if it has one, and its function.
_ACTIVATIONS: dict[str, tuple[str | None, str]] = {
    "relu": ("nn.ReLU", "F.relu"),
    "relu6": ("nn.ReLU6", "F.relu6"),
    "elu": ("nn.ELU", "F.elu"),
    "selu": ("nn.SELU", "F.selu"),
    "celu": ("nn.CELU", "F.celu"),
    "gelu": ("nn.GELU", "F.gelu"),
    "silu": ("nn.SiLU", "F.silu"),
    "mish": ("nn.Mish", "F.mish"),
    "hardswish": ("nn.Hardswish", "F.hardswish"),
    "hardsigmoid": ("nn.Hardsigmoid", "F.hardsigmoid"),
    "hardtanh": ("nn.Hardtanh", "F.hardtanh"),
    "softplus": ("nn.Softplus", "F.softplus"),
    "softsign": ("nn.Softsign", "F.softsign"),
    "log_sigmoid": ("nn.LogSigmoid", "F.logsigmoid"),
    "tanh": ("nn.Tanh", "torch.tanh"),
    "sigmoid": ("nn.Sigmoid", "torch.sigmoid"),
    "abs": (None, "torch.abs"),
    "exp": (None, "torch.exp"),
}
_DEFAULT_DROPOUT_RATE = 0.5


@lowers(*_ACTIVATIONS)
def _activation(node: Node, layer: Layer) -> list[TorchOperation]:
    module, function = _ACTIVATIONS[layer.type]
    return [TorchOperation(call(module) if module else None, call(function, X))]


@lowers("leaky_relu")
def _leaky_relu(node: Node, layer: LeakyRelu) -> list[TorchOperation]:
    arguments = [] if layer.slope is None else [Argument("slope", layer.slope)]
    return [TorchOperation(call("nn.LeakyReLU", *arguments), call("F.leaky_relu", X, *arguments))]


@lowers("softmax", "log_softmax")
def _softmax(node: Node, layer: Softmax) -> list[TorchOperation]:
    module = "nn.Softmax" if layer.type == "softmax" else "nn.LogSoftmax"
    dim = f"dim={dim_of(layer.axis, node)}"
    return [TorchOperation(call(module, dim), call(f"F.{layer.type}", X, dim))]


@lowers("prelu")
def _prelu(node: Node, layer: Prelu) -> list[TorchOperation]:
    if layer.slopes == 1:
        module = call("nn.PReLU")
    elif layer.slopes == node.shape[0]:
        module = call("nn.PReLU", channels_argument("channels", layer.slopes))
    else:
        module = call("ShapedPReLU", Argument("shape", _shape_of_slopes(layer.slopes, node.shape)))
    return [TorchOperation(module, weight_names=("weight",))]


def _shape_of_slopes(count: int, shape: Shape) -> Shape:
    """Finds the most axes that have `count` values together, and sets the others to 1."""
    for axis_count in range(len(shape), 0, -1):
        for axes in combinations(range(len(shape)), axis_count):
            if prod(shape[axis] for axis in axes) == count:
                return tuple(size if axis in axes else 1 for axis, size in enumerate(shape))
    raise AssertionError("the layer has checked that its slopes fit")


@lowers("dropout")
def _dropout(node: Node, layer: Dropout) -> list[TorchOperation]:
    rate = _DEFAULT_DROPOUT_RATE if layer.rate is None else layer.rate
    return [TorchOperation(call("nn.Dropout", Argument("dropout", rate)))]


@lowers("identity")
def _identity(node: Node, layer: Identity) -> list[TorchOperation]:
    return [IDENTITY]
