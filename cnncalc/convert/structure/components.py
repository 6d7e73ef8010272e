"""The outline as a tree that can be regrouped. A component never changes: each rewrite makes a new tree."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...analysis.outline import Block, Element, Outline
from ...core.network import Network
from ...core.node import Node

_CALL_NUMBER = re.compile(r"#\d+")  # tells the calls of one module apart
_CONTAINER_TYPES = ("Sequential", "ModuleList", "ModuleDict", "")
_UNKNOWN_TYPE = "module"  # where an ONNX file names a module, but not its class


@dataclass(frozen=True, eq=False, repr=False)
class Component:
    """Consecutive nodes that are written as one: a layer, or a call that has children. The root is a call too."""

    network: Network
    name: str  # dotted, from the top
    type: str
    nodes: Sequence[Node]
    inputs: list[Node]
    outputs: list[Node]  # the tensors that are read after it
    children: Sequence["Component"] = ()
    named: bool = False  # by the user
    is_container: bool = False  # it only holds others, as the repeats of a step or a Sequential do

    @property
    def is_call(self) -> bool:
        return bool(self.children)

    @property
    def last_node(self) -> Node:
        return self.nodes[-1]

    @property
    def weighted_nodes(self) -> list[Node]:
        return [node for node in self.nodes if node.outcome.weight_shapes]

    @property
    def is_frozen(self) -> bool:
        """Whether it has parameters, and all of them are frozen."""
        parameters = [tensor for node in self.nodes for tensor in node.weights if tensor.kind == "parameter"]
        return bool(parameters) and all(tensor.frozen for tensor in parameters)

    def walk(self) -> Iterator["Component"]:
        """Yields it and everything inside it, each call after its children."""
        for child in self.children:
            yield from child.walk()
        yield self

    def layers(self) -> list["Component"]:
        """Lists the leaves inside it."""
        return [component for component in self.walk() if component is not self and not component.is_call]

    def local_name(self, child: "Component") -> str:
        """The name of a child without this call's name before it."""
        if not self.name:
            return child.name
        child_name = _CALL_NUMBER.sub("", child.name)
        own_name = _CALL_NUMBER.sub("", self.name)
        if child_name == own_name:
            return child.type
        return child_name.removeprefix(f"{own_name}.")

    def read_counts(self) -> Counter[Node]:
        """Counts how often each tensor is read by a child, or is an output of this call."""
        counts = Counter(self.outputs)
        for child in self.children:
            counts.update(child.inputs)
        return counts

    def bypass(self, child: "Component") -> Node:
        """The tensor that stands for a child's output when the child is left out.

        It is the output of the child before, if the child reads that, and otherwise the child's first input.
        """
        position = self.children.index(child)
        if position > 0:
            for input in child.inputs:
                if input in self.children[position - 1].outputs:
                    return input
        return child.inputs[0]

    def wiring(self, reused: Mapping["Component", "Component"] = {}) -> Hashable:
        """Describes by numbers which tensor goes where, and which child has the weights of which."""
        tensors = list(self.inputs)
        for child in self.children:
            tensors += child.outputs
        tensor_numbers = {node: number for number, node in enumerate(tensors)}
        positions = {child: position for position, child in enumerate(self.children)}
        connections = []
        for child in self.children:
            inputs = tuple(tensor_numbers.get(node) for node in child.inputs)
            reused_position = positions[reused[child]] if child in reused else None
            connections.append((inputs, reused_position))
        return tuple(connections), tuple(tensor_numbers.get(node) for node in self.outputs)

    def is_chain(self) -> bool:
        """Whether each child reads the one before it and nothing else."""
        previous = self.inputs[:1]
        for child in self.children:
            if not previous or child.inputs != previous or len(child.outputs) != 1:
                return False
            previous = child.outputs
        return self.outputs == previous


def root_component(network: Network) -> Component:
    """Copies the network's outline, with a leaf for each node."""
    outline = Outline(network)
    children = _children_of(outline)
    return Component(network, "", network.name, network.nodes, list(outline.inputs), list(outline.outputs), children)


def make_call(name: str, type: str, children: Sequence[Component]) -> Component:
    """Groups consecutive components in a call."""
    network = children[0].network
    nodes = [node for child in children for node in child.nodes]
    element = Element(network, name, nodes, parent=None)
    outputs = list(element.outputs) or nodes[-1:]
    return Component(network, name, type, nodes, list(element.inputs), outputs, children)


def _children_of(element: Element) -> list[Component]:
    children = []
    for child in element.children:
        if isinstance(child, Block):
            children.append(_call_of(child))
        else:
            children += [_leaf_of(element.network, node) for node in child.nodes]
    return children


def _leaf_of(network: Network, node: Node) -> Component:
    return Component(network, node.name, node.layer.type, [node], list(node.inputs), [node], named=node.named)


def _call_of(block: Block) -> Component:
    group = block.group
    is_type_unknown = group.type == _UNKNOWN_TYPE
    call = make_call(block.name, "block" if is_type_unknown else group.type, _children_of(block))
    is_list = is_type_unknown and all(call.local_name(child).isdigit() for child in call.children)
    return replace(call, is_container=block.is_repeat or group.type in _CONTAINER_TYPES or is_list)


def rewrite_calls(root: Component, rewrite: Callable[[Component], Sequence[Component]]) -> Component:
    """Replaces each call below the root by what `rewrite` makes of it, from the inside outwards."""
    children: list[Component] = []
    for child in root.children:
        if child.is_call:
            children += rewrite(rewrite_calls(child, rewrite))
        else:
            children.append(child)
    return replace(root, children=children)


def inline_where(root: Component, should_inline: Callable[[Component], bool]) -> Component:
    """Puts the children of some calls in their place. A call is judged after those inside it have been inlined."""
    return rewrite_calls(root, lambda call: call.children if should_inline(call) else [call])


def inline_calls(root: Component, calls: Collection[Component]) -> Component:
    """Puts the children of the given calls in their place."""
    children: list[Component] = []
    for child in root.children:
        if child in calls:
            children += inline_calls(child, calls).children
        else:
            children.append(inline_calls(child, calls))
    return replace(root, children=children)
