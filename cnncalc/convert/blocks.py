"""The tree of a network, with blocks found where the source states none: runs that fork, join and come again."""

from collections import Counter
from collections.abc import Hashable, Iterator

from ..core.network import Network
from ..core.node import Node
from .parts import Part, Tree

_LONGEST_BLOCK = 60  # parts


def tree_of(network: Network) -> Part:
    tree = Tree(network)
    _hoist_concatenations(tree, tree.root)
    grouped = sum(len(part.nodes) for part in tree.root.parts if part.parts)
    if 2 * grouped < len(network.nodes):
        tree.root.parts = list(_with_blocks(tree))
    return tree.root


def _hoist_concatenations(tree: Tree, call: Part) -> None:
    """DenseNet's layers each start by concatenating one more tensor. Without that, they are all one block."""
    parts = []
    for part in call.parts:
        _hoist_concatenations(tree, part)
        if len(part.parts) > 1 and part.parts[0].type == "concat" and len(part.inputs) > 1:
            first, rest = part.parts[0], tree.call(part.name, part.type, part.parts[1:])
            if rest.inputs == first.outputs and not part.is_container:
                parts += [first, rest]
                continue
        parts.append(part)
    call.parts = parts


def _with_blocks(tree: Tree) -> Iterator[Part]:
    runs = list(_runs(tree))
    found = Counter(structure for _, structure in runs)
    blocks = 0
    for call, structure in runs:
        if structure and found[structure] > 1:
            blocks += 1
            call.name = _common_stem(call.parts) or f"block{blocks}"
            _rename_by_type(call)
            yield call
        else:
            yield from call.parts


def _runs(tree: Tree) -> Iterator[tuple[Part, Hashable]]:
    """Each run is the shortest that has one way in, a join, and one way out; or else one part, with no structure."""
    parts, start = tree.root.parts, 0
    last_read = {node: position for position, part in enumerate(parts) for node in part.inputs}
    last_read |= dict.fromkeys(tree.root.outputs, len(parts))
    while start < len(parts):
        end = _end_of_block(parts, start, last_read)
        call = tree.call("", "block", parts[start : end or start + 1])
        yield call, end and (tuple(node.layer.type for node in call.nodes), call.wiring())
        start += len(call.parts)


def _end_of_block(parts: list[Part], start: int, last_read: dict[Node, int]) -> int | None:
    entering = parts[start].inputs
    if len(entering) != 1 or last_read[entering[0]] == start:
        return None
    inside, end = {*entering}, last_read[entering[0]]
    for position, part in enumerate(parts[start : start + _LONGEST_BLOCK], start):
        if not inside.issuperset(part.inputs):
            return None
        inside.update(part.outputs)
        if position >= end:
            after = parts[position + 1] if last_read.get(part.node) == position + 1 < len(parts) else None
            return position + 1 + bool(after and not after.parts and after.node.layer.role == "activation")
        end = max(end, *(last_read.get(node, 0) for node in part.outputs))
    return None


def _common_stem(parts: list[Part]) -> str:
    """conv2_block1, of conv2_block1_1_conv and conv2_block1_add."""
    names = [part.name for part in parts if part.weighted]
    first, last = min(names, default=""), max(names, default="")
    common = next((index for index, pair in enumerate(zip(first, last)) if pair[0] != pair[1]), len(first))
    stem = first[: max(0, *(first.rfind(separator, 0, common) for separator in "_./"))]
    return stem if any(map(str.isdigit, stem)) else ""


def _rename_by_type(call: Part) -> None:
    """The source's names tell the calls apart, so none of them suits a block."""
    counts: Counter[str] = Counter()
    for part in call.parts:
        counts[part.type] += 1
        old, new = part.name, f"{call.name}.{numbered(part.type, counts[part.type])}"
        for inner in part.walk():
            inner.name, inner.named = new + inner.name.removeprefix(old), False


def numbered(type: str, number: int) -> str:
    return f"{type}{'_' * type[-1:].isdigit()}{number}"
