"""Makes the tree of components, and finds blocks where the source states none.

Such a block is a stretch of layers that forks and joins again, and that occurs more than once.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix

from ...core.network import Network
from ...core.node import Node
from .components import Component, make_call, rewrite_calls, root_component
from .names import numbered

_LONGEST_BLOCK = 60  # components
_NAME_SEPARATORS = "_./"


def component_tree(network: Network) -> Component:
    """Returns the root. Blocks are looked for if less than half of the nodes are in the source's own."""
    root = rewrite_calls(root_component(network), _move_concat_out)
    nodes_in_calls = sum(len(child.nodes) for child in root.children if child.is_call)
    if 2 * nodes_in_calls < len(network.nodes):
        return _group_repeated_blocks(root)
    return root


def _move_concat_out(call: Component) -> list[Component]:
    """Moves a concatenation of all of a call's inputs before the call.

    DenseNet's layers each start by concatenating one more tensor. Without that, they are all one block.
    """
    first, *others = call.children
    if call.is_container or not others or first.type != "concat" or len(call.inputs) < 2:
        return [call]
    rest = make_call(call.name, call.type, others)
    if rest.inputs != first.outputs:
        return [call]
    return [first, rest]


def _group_repeated_blocks(root: Component) -> Component:
    candidates = {start: make_call("", "block", root.children[start:end]) for start, end in _find_stretches(root)}
    occurrences = Counter(_structure(call) for call in candidates.values())
    blocks = {start: call for start, call in candidates.items() if occurrences[_structure(call)] > 1}
    children: list[Component] = []
    position = 0
    for number, (start, call) in enumerate(blocks.items(), 1):
        children += root.children[position:start]
        children.append(_name_block(call, f"block{number}"))
        position = start + len(call.children)
    children += root.children[position:]
    return replace(root, children=children)


def _find_stretches(root: Component) -> Iterator[tuple[int, int]]:
    """Yields the start and the end of each stretch of the root's children that could be a block."""
    components = root.children
    last_read = {node: position for position, component in enumerate(components) for node in component.inputs}
    last_read |= dict.fromkeys(root.outputs, len(components))
    start = 0
    while start < len(components):
        end = _end_of_block(components, start, last_read)
        if end is None:
            start += 1
        else:
            yield start, end
            start = end


def _structure(call: Component) -> Hashable:
    return tuple(node.layer.type for node in call.nodes), call.wiring()


def _end_of_block(components: Sequence[Component], start: int, last_read: Mapping[Node, int]) -> int | None:
    """Finds the end of the shortest stretch from `start` that has one way in, a join, and one way out."""
    if len(components[start].inputs) != 1:
        return None
    (input,) = components[start].inputs
    if last_read[input] == start:
        return None
    available = {input}
    join_position = last_read[input]
    for position, component in enumerate(components[start : start + _LONGEST_BLOCK], start):
        if not available.issuperset(component.inputs):
            return None
        available.update(component.outputs)
        if position >= join_position:
            return _end_after_activation(components, position, last_read)
        join_position = max(join_position, *(last_read.get(node, 0) for node in component.outputs))
    return None


def _end_after_activation(components: Sequence[Component], join_position: int, last_read: Mapping[Node, int]) -> int:
    """The end of a block, which takes in an activation that directly follows its join."""
    end = join_position + 1
    if end == len(components) or last_read.get(components[join_position].last_node) != end:
        return end
    following = components[end]
    if not following.is_call and following.last_node.layer.role == "activation":
        return end + 1
    return end


def _name_block(call: Component, fallback: str) -> Component:
    """Names a block after its layers, and the layers by type, since the source's names tell the calls apart."""
    name = _common_stem(call.children) or fallback
    type_counts: Counter[str] = Counter()
    children = []
    for child in call.children:
        type_counts[child.type] += 1
        children.append(_rename(child, child.name, f"{name}.{numbered(child.type, type_counts[child.type])}"))
    return replace(call, name=name, children=children)


def _rename(component: Component, old_prefix: str, new_prefix: str) -> Component:
    name = new_prefix + component.name.removeprefix(old_prefix)
    children = [_rename(child, old_prefix, new_prefix) for child in component.children]
    return replace(component, name=name, named=False, children=children)


def _common_stem(components: Sequence[Component]) -> str:
    """Finds conv2_block1 in conv2_block1_1_conv and conv2_block1_3_bn. It is empty unless it has a number."""
    prefix = commonprefix([component.name for component in components if component.weighted_nodes])  # noqa: RUF071
    last_separator = max(prefix.rfind(separator) for separator in _NAME_SEPARATORS)
    stem = prefix[: max(last_separator, 0)]
    return stem if any(character.isdigit() for character in stem) else ""
