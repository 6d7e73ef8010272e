"""Activations and joins in PyTorch."""

from itertools import combinations
from math import prod
from typing import Any

from ...core.node import Node
from ..templates import Slot
from .code import Expression, Operation, call
from .lowering import IDENTITY, dimension, learnt, lowers, width

_ACTIVATIONS = "ReLU ReLU6 ELU SELU CELU GELU SiLU Mish Hardswish Hardsigmoid Hardtanh Softplus Softsign LogSigmoid"
_FUNCTIONS = {
    **{name.lower().replace("log", "log_"): (f"nn.{name}", f"F.{name.lower()}") for name in _ACTIVATIONS.split()},
    **{name: (f"nn.{name.title()}", f"torch.{name}") for name in ("tanh", "sigmoid")},
    **{name: (None, f"torch.{name}") for name in ("abs", "exp")},
}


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
    dim, module = f"dim={dimension(node)}", layer.type.title().replace("_", "")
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
    return [IDENTITY]


def _operands(node: Node, layer: Any, keep: int = 1) -> list[Expression]:
    first, rank = node.inputs[0].shape, len(node.shape)
    operands: list[Expression] = []
    for index, shape in enumerate(source.shape for source in node.inputs):
        larger = [axis for axis in range(1, len(shape)) if len(shape) == len(first) and shape[axis] > first[axis]]
        if len(shape) == 1 < rank:
            operands.append((index, f"[:, :{', None' * (rank - 1)}]"))
        elif layer.crop and set(larger) - {keep - 1}:
            operands.append(call("centre_crop", index, 0, keep=Slot("keep", keep, 1)))
        else:
            operands.append((index,))
    return operands


def _between(separator: str, operands: list[Expression]) -> Expression:
    return tuple(piece for operand in operands for piece in (separator, *operand))[1:]


@lowers("add subtract multiply")
def _arithmetic(node: Node, layer: Any) -> list[Operation]:
    if len(node.inputs) == 1:
        return [IDENTITY]
    sign = {"add": " + ", "subtract": " - ", "multiply": " * "}[layer.type]
    return [Operation(expression=_between(sign, _operands(node, layer)))]


@lowers("concat")
def _concat(node: Node, layer: Any) -> list[Operation]:
    operands = _between(", ", _operands(node, layer, keep=dimension(node)))
    return [Operation(expression=call("torch.cat", ("[", *operands, "]"), f"dim={dimension(node)}"))]


@lowers("matmul")
def _matmul(node: Node, layer: Any) -> list[Operation]:
    return [Operation(expression=(0, " @ ", 1))]
