"""Memory for the weights, for running the network, and for training it."""

from itertools import accumulate, count
from math import prod
from typing import NamedTuple

from ..core import limits
from ..core.codes import Code
from ..core.counts import Counts
from ..core.dtypes import DEFAULT_DTYPE, SELECTABLE_DTYPES, bytes_of
from ..core.errors import UsageError
from ..core.layer import SavedForBackward
from ..core.messages import listed, quoted
from ..core.network import Network
from ..core.node import Node

OPTIMIZER_STATES = {"sgd": 0, "momentum": 1, "adam": 2}  # values kept for each trainable weight
NOT_COUNTED = "a framework's workspace, its allocator's overhead, and gradients of activations in flight"


class Usage(NamedTuple):
    """How the network is run."""

    dtype: str | None = None  # None for what the source stores
    batch: int = 1
    optimizer: str | None = None  # None for Adam, in reports that always show training


def usage_of(dtype: str | None, batch: int, optimizer: str | None) -> Usage:
    for name, value, known in (("dtype", dtype, SELECTABLE_DTYPES), ("optimizer", optimizer, OPTIMIZER_STATES)):
        if value is not None and str(value).lower() not in known:
            raise UsageError(Code.USAGE, f"there is no {name} {quoted(value)}", f"choose {listed(known, 'or')}")
    if type(batch) is not int or not 1 <= batch <= limits.NUMBER:
        raise UsageError(Code.USAGE, "batch must be a whole number from 1 to 10^18")
    return Usage(dtype and dtype.lower(), batch, optimizer and optimizer.lower())


class Training(NamedTuple):
    """In bytes, but for the MACs of one step on the whole batch."""

    optimizer: str
    weights: int
    gradients: int
    optimizer_state: int
    saved_activations: int
    total: int
    forward_macs: int
    backward_macs: int


class Memory(NamedTuple):
    dtype: str
    batch: int
    weights: int
    peak_activations: int
    peak_layer: str
    peak_tensors: dict[str, int]  # alive at that layer, with their bytes
    training: Training | None  # None for integer dtypes, which have no gradients


def stored_dtype(network: Network) -> str:
    values = network.weights_by_dtype()
    return max(values, key=values.__getitem__, default=DEFAULT_DTYPE)


def values_of(node: Node) -> int:
    return prod(node.shape) * node.batch_multiplier


def memory_of(network: Network, totals: Counts, usage: Usage) -> Memory:
    dtype, batch = usage.dtype or stored_dtype(network), usage.batch
    weights = bytes_of(totals.params + totals.buffers, dtype)
    storage = _storages(network)
    values = {node: values_of(node) for node in storage}
    lives = _lifetimes(network, storage, values)
    timeline = _timeline(network, lives, values)
    when = timeline.index(max(timeline)) if timeline else 0
    peak = (network.nodes or network.inputs)[when // 2]
    alive = {node.name: values[node] for node, (first, last) in lives.items() if first <= when <= last}
    alive |= (
        {f"{peak.name}.depthwise": peak.outcome.intermediate_size * peak.batch_multiplier}
        if peak.outcome.intermediate_size
        else {}
    )
    tensors = {name: bytes_of(size * batch, dtype) for name, size in alive.items()}
    training = None
    if "float" in dtype:
        optimizer = usage.optimizer or "adam"
        kept, indices, backward_macs = _backward_pass(network, storage, values)
        gradients = bytes_of(totals.trainable, dtype)
        parts = (
            weights,
            gradients,
            gradients * OPTIMIZER_STATES[optimizer],
            (bytes_of(kept, dtype) + 8 * indices) * batch,
        )
        training = Training(optimizer, *parts, sum(parts), totals.macs * batch, backward_macs * batch)
    return Memory(dtype, batch, weights, sum(tensors.values()), peak.name, tensors, training)


def _storages(network: Network) -> dict[Node, Node]:
    """For each tensor, the one whose memory it uses."""
    storage = {node: node for node in network.inputs}
    for node in network.nodes:
        storage[node] = storage[node.inputs[0]] if node.layer.storage == "view" else node
    return storage


def values_alive(network: Network) -> list[int]:
    """For each layer, how many values of one sample are in memory while it runs."""
    storage = _storages(network)
    values = {node: values_of(node) for node in storage}
    timeline = _timeline(network, _lifetimes(network, storage, values), values)
    return list(map(max, timeline[::2], timeline[1::2]))


def _lifetimes(network: Network, storage: dict[Node, Node], values: dict[Node, int]) -> dict[Node, list[int]]:
    """For each tensor with memory of its own, the first and the last tick during which it is alive.

    A layer takes two ticks. One that is two in one reads in the first and writes in the second.
    """
    lives = {node: [0, 0] for node in network.inputs}
    for tick, node in zip(count(0, 2), network.nodes):
        halved = node.outcome.intermediate_size > 0
        if storage[node] is node:
            lives[node] = [tick + halved, tick + 1]
        for source in node.inputs:
            lives[storage[source]][1] = tick + 1 - halved
    for node in network.outputs.values():
        lives[storage[node]][1] = 2 * len(network.nodes)
    for tick, node in zip(count(0, 2), network.nodes):
        for source in node.inputs if node.layer.storage == "in place" else ():
            if lives[storage[source]][1] == tick + 1 and values[storage[source]] == values[node]:
                lives[storage[source]][1] = tick - 1  # its memory now goes under the new name
                break
    return lives


def _timeline(network: Network, lives: dict[Node, list[int]], values: dict[Node, int]) -> list[int]:
    changes = [0] * (2 * len(network.nodes) + 2)
    for tick, node in zip(count(0, 2), network.nodes):
        if between := node.outcome.intermediate_size * node.batch_multiplier:
            changes[tick] += between
            changes[tick + 2] -= between
    for node, (first, last) in lives.items():
        changes[first] += values[node]
        changes[last + 1] -= values[node]
    return list(accumulate(changes[:-2]))


def _backward_pass(network: Network, storage: dict[Node, Node], values: dict[Node, int]) -> tuple[int, int, int]:
    """The values and indices that autograd keeps, each storage once, and the MACs. No input needs a gradient."""
    needs_gradient: set[Node] = set()
    kept: set[Node] = set()
    known: dict[tuple[int, bool, int], tuple[SavedForBackward, int]] = {}  # the repeats of a layer have one outcome
    own_values = indices = macs = 0
    for node in network.nodes:
        learns = any(tensor.trainable for tensor in node.weights)
        upstream = sum(map(needs_gradient.__contains__, node.inputs))
        if not (learns or upstream):
            continue
        needs_gradient.add(node)
        if (key := (id(node.outcome), learns, upstream)) not in known:
            keeps = node.layer.saved_for_backward(node.inputs[0].shape if node.inputs else (), node.outcome)
            known[key] = keeps, node.layer.backward_macs(node.outcome, learns, upstream)
        keeps, own_macs = known[key]
        if keeps.inputs:
            kept.update(node.inputs)
        elif keeps.factors:
            gradients = learns + upstream  # a factor is kept unless the only one is its own
            kept.update(source for source in node.inputs if gradients > 1 or source not in needs_gradient)
        if keeps.output:
            kept.add(node)
        macs += own_macs * node.batch_multiplier
        own_values += keeps.values * node.batch_multiplier
        indices += keeps.indices * node.batch_multiplier
    return sum([values[node] for node in {storage[node] for node in kept}]) + own_values, indices, macs
