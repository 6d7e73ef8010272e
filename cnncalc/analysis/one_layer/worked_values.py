"""A convolution or pooling worked through on numbers, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.node import Node
from ...core.shapes import Shape
from ...layers.convolution import Conv
from ...layers.pooling import MaxPool

Number = int | Fraction
WORKED_TYPES = ("conv", "maxpool", "avgpool")
_MOST_PRODUCTS = 100_000


class Array(NamedTuple):
    shape: Shape
    flat: Sequence[Number]  # with the last axis running fastest

    def at(self, index: Shape) -> Number | None:
        """None outside."""
        offset = 0
        for position, size in zip(index, self.shape):
            if not 0 <= position < size:
                return None
            offset = offset * size + position
        return self.flat[offset]

    def nested(self) -> Any:
        values: list[Any] = [plain_number(value) for value in self.flat]
        for size in reversed(self.shape[1:]):
            values = [values[start : start + size] for start in range(0, len(values), size)]
        return values


class ChannelSum(NamedTuple):
    channel: int
    window: list[Number]
    kernel: list[Number]  # empty for pooling
    result: Number


class OutputValue(NamedTuple):
    """One value of the output."""

    channel: int
    position: Shape
    sums: list[ChannelSum]
    bias: Number | None
    value: Number


class WorkedExample(NamedTuple):
    type: str
    units: list[OutputValue]
    output: Array

    def to_dict(self) -> dict[str, Any]:
        units = [
            {
                "channel": unit.channel,
                "position": unit.position,
                "channels": [
                    {
                        "channel": each.channel,
                        "window": list(map(plain_number, each.window)),
                        "products": [plain_number(value * weight) for value, weight in zip(each.window, each.kernel)],
                        "result": plain_number(each.result),
                    }
                    for each in unit.sums
                ],
                "bias": None if unit.bias is None else plain_number(unit.bias),
                "value": plain_number(unit.value),
            }
            for unit in self.units
        ]
        return {"output": self.output.nested(), "units": units}


def plain_number(value: Number) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def work_through(node: Node, input: Array, kernels: Array | None, biases: Sequence[Number] | None) -> WorkedExample:
    """`kernels` is filters, channels of a group, and then the kernel's axes."""
    if node.connections > _MOST_PRODUCTS:
        raise UsageError(
            Code.USAGE, f"--values works through up to {_MOST_PRODUCTS:,} products, and this has {node.connections:,}"
        )
    units = []
    for channel, *position in product(*map(range, node.shape)):
        taps = list(product(*(window.input_positions(each) for window, each in zip(node.outcome.windows, position))))
        if kernels:
            sums, bias = list(_convolved(node, input, kernels, channel, taps)), biases[channel] if biases else None
        else:
            sums, bias = [_pooled(node, input, channel, taps)], None
        units.append(OutputValue(channel, tuple(position), sums, bias, sum(each.result for each in sums) + (bias or 0)))
    return WorkedExample(node.layer.type, units, Array(node.shape, [unit.value for unit in units]))


def _convolved(node: Node, input: Array, kernels: Array, filter: int, taps: list[Shape]) -> Iterator[ChannelSum]:
    assert isinstance(node.layer, Conv)
    reads, area = kernels.shape[1], prod(kernels.shape[2:])
    first = filter // (node.layer.filters // node.layer.groups) * reads
    for offset in range(reads):
        window = [input.at((first + offset, *tap)) or 0 for tap in taps]
        start = (filter * reads + offset) * area
        kernel = list(kernels.flat[start : start + area])
        yield ChannelSum(first + offset, window, kernel, sum(value * weight for value, weight in zip(window, kernel)))


def _pooled(node: Node, input: Array, channel: int, taps: list[Shape]) -> ChannelSum:
    """A maximum ignores padding. A mean counts it as zeros, as in PyTorch; but not overhang, nor that of `same`."""
    values = [value for tap in taps if (value := input.at((channel, *tap))) is not None]
    if not values:
        raise UsageError(Code.USAGE, "a window lies wholly in the padding, so it has no value", "use less padding")
    if isinstance(node.layer, MaxPool):
        return ChannelSum(channel, values, [], max(values))
    if node.layer.settings().get("padding") != "same":
        ends = [size + window.after for size, window in zip(input.shape[1:], node.outcome.windows)]
        values = [input.at((channel, *tap)) or 0 for tap in taps if all(each < end for each, end in zip(tap, ends))]
    return ChannelSum(channel, values, [], Fraction(sum(values), len(values)))
