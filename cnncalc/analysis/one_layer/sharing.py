"""What sharing weights saves: three ways to get from one shape to another."""

from math import prod
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.node import Node
from ...layers.convolution import Conv, Local
from ...layers.dense import Dense


class SharingRow(NamedTuple):
    layer: str
    params: int
    connections: int


def compare_sharing(node: Node) -> list[SharingRow]:
    if not isinstance(node.layer, Conv):
        raise UsageError(Code.USAGE, "--sharing takes a conv or a local layer")
    options = {name: getattr(node.layer, name) for name in Conv.options}
    layers = {
        "fully connected": Dense(units=prod(node.shape), bias=node.layer.bias),
        "locally connected": node.layer if isinstance(node.layer, Local) else Local(**options),
        "convolutional": Conv(**options),
    }
    outcomes = {name: layer.infer(node.inputs[0].shape) for name, layer in layers.items()}
    return [
        SharingRow(name, sum(bank.size for bank in each.weight_shapes), each.connections)
        for name, each in outcomes.items()
    ]
