"""Finds blocks in a source that states none, such as a flat graph: runs that fork, join and come again."""

from collections import Counter
from collections.abc import Hashable, Iterator

from ...core.network import Network
from .parts import Part, Tree

_LONGEST_BLOCK = 120  # layers


def tree_of(network: Network) -> Part:
    tree = Tree(network)
    root = tree.root
    if any(part.parts for part in root.parts):
        return root
    runs = list(_runs(tree))
    found = Counter(structure for _, structure in runs)
    root.parts = []
    blocks = 0
    for call, structure in runs:
        if structure and found[structure] > 1:
            blocks += 1
            call.name = _common_stem(call.parts) or f"block{blocks}"
            _rename_by_type(call)
            root.parts.append(call)
        else:
            root.parts += call.parts
    return root


def _runs(tree: Tree) -> Iterator[tuple[Part, Hashable]]:
    """Each run is the shortest that has one way in, a join, and one way out; or else one part, with no structure."""
    parts, start = tree.root.parts, 0
    while start < len(parts):
        end = _end_of_block(tree, parts, start)
        call = tree.call("", "block", parts[start : end or start + 1])
        yield call, end and (tuple(part.type for part in call.parts), call.wiring())
        start += len(call.parts)


def _end_of_block(tree: Tree, parts: list[Part], start: int) -> int | None:
    entering = parts[start].inputs
    if len(entering) != 1 or tree.last_read(entering[0]) == start:
        return None
    inside, end = {*entering}, tree.last_read(entering[0])
    for position, part in enumerate(parts[start : start + _LONGEST_BLOCK], start):
        if not inside.issuperset(part.inputs):
            return None
        inside.add(part.node)
        if position >= end:
            after = parts[position + 1] if position + 1 < len(parts) else None
            is_activated = after and after.node.layer.role == "activation" and after.inputs == part.outputs
            return position + 1 + bool(is_activated and tree.last_read(part.node) == position + 1)
        end = max(end, tree.last_read(part.node))
    return None


def _common_stem(parts: list[Part]) -> str:
    """conv2_block1, of conv2_block1_1_conv and conv2_block1_add."""
    names = [part.name for part in parts if part.weighted]
    first, last = min(names, default=""), max(names, default="")
    common = next((index for index, pair in enumerate(zip(first, last)) if pair[0] != pair[1]), len(first))
    stem = first[: max(0, *(first.rfind(separator, 0, common) for separator in "_./"))]
    return stem if any(map(str.isdigit, stem)) else ""


def _rename_by_type(call: Part) -> None:
    counts: Counter[str] = Counter()
    for part in call.parts:
        counts[part.type] += 1
        part.name = f"{call.name}.{part.type}{'_' * part.type[-1].isdigit()}{counts[part.type]}"
