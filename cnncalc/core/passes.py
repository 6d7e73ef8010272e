"""Rewrites. A pass is a function from a network to a new one, and most are a search and a call of `replace_nodes`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from .codes import Code
from .expectations import Expectation
from .network import FailedLayer, Network
from .node import Group, Node
from .weights import WeightTensor

Pass = Callable[[Network], Network]


def replace_nodes(network: Network, replacements: Mapping[Node, Node | None]) -> Network:
    """Makes a copy of the network with some nodes replaced, and everything that referred to them brought up to date.

    A replacement is written in terms of the old network, usually with `dataclasses.replace`. It may be
    - a new node, which takes the old one's place. Any new nodes that it reads are inserted before it
    - an earlier node of the network, which the old one's readers then read instead
    - None, which removes a node that nothing reads any more
    """
    if not replacements:
        return network
    successor: dict[Node, Node] = {}
    ordered: list[Node] = []

    def place(node: Node) -> Node:
        if node not in successor:
            inputs = tuple([place(input) for input in node.inputs])
            successor[node] = node if inputs == node.inputs else node.copy(node.name, inputs, node.group)
            ordered.append(successor[node])
        return successor[node]

    for node in (*network.inputs, *network.nodes):
        replacement = replacements.get(node, node)
        if replacement is not None:
            successor[node] = place(replacement)
    return _with_nodes(network, ordered, successor)


def rename_nodes(network: Network, names: Mapping[Node, str], groups: Mapping[Node, Group | None]) -> Network:
    """Makes a copy of the network with a new name for every node but the inputs, and a new group for some."""
    successor = {node: node for node in network.inputs}
    for node in network.nodes:
        inputs = tuple(map(successor.__getitem__, node.inputs))
        successor[node] = node.copy(names[node], inputs, groups.get(node, node.group))
    return _with_nodes(network, list(successor.values()), successor)


def _with_nodes(network: Network, ordered: list[Node], successor: Mapping[Node, Node]) -> Network:
    """Gives a network other nodes, the inputs first. `successor` says which has taken each old one's place."""
    return replace(
        network,
        inputs=ordered[: len(network.inputs)],
        nodes=ordered[len(network.inputs) :],
        outputs={name: successor[node] for name, node in network.outputs.items()},
        failures=[_moved_failure(failure, successor) for failure in network.failures],
        expectations=[_moved_expectation(expectation, successor) for expectation in network.expectations],
        ignore_at=_moved_ignores(network, successor),
        size_dependencies=_moved_size_dependencies(network, successor),
    )


def _moved_failure(failure: FailedLayer, successor: Mapping[Node, Node]) -> FailedLayer:
    return failure._replace(inputs=tuple(successor[node] for node in failure.inputs))


def _moved_expectation(expectation: Expectation, successor: Mapping[Node, Node]) -> Expectation:
    nodes = [successor[node] for node in expectation.nodes if node in successor]
    return expectation._replace(nodes=nodes, output=expectation.output and successor[expectation.output])


def _moved_ignores(network: Network, successor: Mapping[Node, Node]) -> dict[Node, frozenset[Code]]:
    moved: dict[Node, frozenset[Code]] = {}
    for old, codes in network.ignore_at.items():
        if new := successor.get(old):
            moved[new] = codes.union(moved.get(new, ()))
    return moved


def _moved_size_dependencies(network: Network, successor: Mapping[Node, Node]) -> frozenset[tuple[Node, int]] | None:
    """Carries the size dependencies over. One on a removed node becomes one on every axis of that node's inputs."""
    if network.size_dependencies is None:
        return None
    moved: set[tuple[Node, int]] = set()
    removed: set[Node] = set()
    for old, axis in network.size_dependencies:
        new = successor.get(old)
        if new is None:
            removed.add(old)
        elif new.shape == old.shape:
            moved.add((new, axis))
        else:
            moved.update((new, other) for other in range(new.rank))
    for node in reversed(network.nodes):
        if node not in removed:
            continue
        for input in node.inputs:
            if new := successor.get(input):
                moved.update((new, axis) for axis in range(new.rank))
            else:
                removed.add(input)
    return frozenset(moved)


def replace_weights(network: Network, replacements: Mapping[WeightTensor, WeightTensor]) -> Network:
    """Makes a copy of the network with some weight tensors replaced, wherever they or slices of them are used."""
    if not replacements:
        return network

    def replaced(tensor: WeightTensor) -> WeightTensor:
        if tensor.part_of is not None and tensor.part_of in replacements:
            return replacements[tensor.part_of].part(tensor.shape)
        return replacements.get(tensor, tensor)

    changed = {}
    for node in network.nodes:
        weights = tuple(map(replaced, node.weights))
        if weights != node.weights:
            changed[node] = replace(node, weights=weights)
    return replace_nodes(network, changed)
