"""The counts of a run of nodes."""

from collections.abc import Iterable
from typing import NamedTuple

from ..core.network import Node


class Totals(NamedTuple):
    params: int
    trainable: int
    buffers: int
    macs: int
    connections: int

    @property
    def flops(self) -> int:
        return 2 * self.macs


def totals_of(nodes: Iterable[Node]) -> Totals:
    params = trainable = buffers = macs = connections = 0
    for node in nodes:
        params += node.params
        trainable += node.trainable
        buffers += node.buffers
        macs += node.macs
        connections += node.connections
    return Totals(params, trainable, buffers, macs, connections)
