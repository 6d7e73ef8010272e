"""How a network is run, and the bytes that its tensors then take."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import prod
from typing import NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.dtypes import DTYPE_BITS, SELECTABLE_DTYPES, bytes_of
from ...core.errors import UsageError
from ...core.messages import listed, quoted
from ...core.network import Network
from ...core.node import Node
from ...core.shapes import ceil_div

OPTIMIZER_STATES = {"sgd": 0, "momentum": 1, "adam": 2}  # values kept for each trainable weight


class Usage(NamedTuple):
    """How the network is run."""

    dtype: str | None = None  # of every tensor; None leaves each its own
    batch: int = 1
    optimizer: str | None = None  # None for Adam, in reports that always show training

    def bits_per_value(self, node: Node) -> int:
        return DTYPE_BITS[self.dtype or node.dtype]

    def batch_bytes(self, bits_per_sample: int) -> int:
        """Converts the bits of one sample to the whole bytes of a batch."""
        return ceil_div(bits_per_sample * self.batch, 8)


def usage_of(dtype: str | None, batch: int, optimizer: str | None) -> Usage:
    """Checks the options that a user gave."""
    dtype = _checked_choice("dtype", dtype, SELECTABLE_DTYPES)
    optimizer = _checked_choice("optimizer", optimizer, OPTIMIZER_STATES)
    if type(batch) is not int or not 1 <= batch <= limits.NUMBER:
        raise UsageError(Code.USAGE, "batch must be a whole number from 1 to 10^18")
    return Usage(dtype, batch, optimizer)


def _checked_choice(name: str, value: str | None, choices: Collection[str]) -> str | None:
    if value is None:
        return None
    choice = str(value).lower()
    if choice not in choices:
        raise UsageError(Code.USAGE, f"there is no {name} {quoted(value)}", f"choose {listed(choices, 'or')}")
    return choice


def weight_bytes(network: Network, usage: Usage, nodes: Iterable[Node] | None = None) -> int:
    """The bytes of the parameters and buffers of some nodes, by default all."""
    return sum(weight_bytes_by_dtype(network, usage, nodes).values())


def weight_bytes_by_dtype(network: Network, usage: Usage, nodes: Iterable[Node] | None = None) -> dict[str, int]:
    """Splits `weight_bytes` by dtype. The dtype with the most values comes first."""
    values = network.weights_by_dtype(nodes)
    if usage.dtype and values:
        values = Counter({usage.dtype: values.total()})
    return {dtype: bytes_of(count, dtype) for dtype, count in values.most_common()}


def output_bytes(node: Node, usage: Usage) -> int:
    """The bytes of a node's output, for the whole batch."""
    return usage.batch_bytes(output_bits(node, usage))


def output_bits(node: Node, usage: Usage) -> int:
    """The bits of a node's output, for one sample."""
    return prod(node.shape) * node.batch_multiplier * usage.bits_per_value(node)
