"""How far a figure unfolds its blocks when no depth is asked for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...analysis.rows import Row, fold
from ...core.network import Network
from ...core.node import Node

Run = list[Row]  # drawn as one box
_NUMBERED = re.compile(r"(.*\D|)(\d+)", re.DOTALL)
# They hold layers together, but are no kind of block.
CONTAINERS = ("Sequential", "nn.Sequential", "ModuleList", "ModuleDict")


def read_by(nodes: Sequence[Node]) -> list[Node]:
    """The tensors that come from outside."""
    own = set(nodes)
    return list(dict.fromkeys(source for node in nodes for source in node.inputs if source not in own))


def part_of(network: Network, nodes: Sequence[Node]) -> Network:
    return replace(network, nodes=nodes, inputs=read_by(nodes), outputs={})


def default_runs(network: Network, shallowest: int, comfortable: int) -> list[Run]:
    """The deepest folding that reads as one figure, and that treats all blocks of a type alike."""
    best = _runs(fold(network, shallowest))
    for depth in range(shallowest, shallowest + 8):
        if len(best) > comfortable or not any(run[0].group for run in best):
            break
        rows = list(_opened(fold(network, depth)))
        if any(map(_is_one_layer_repeated, rows)):
            rows = _refolded(rows, [row for run in best for row in run if _is_one_layer_repeated(row)])
        opened = {each.type for row in rows if row.parent for each in row.parent.outwards() if each.repeats == 1}
        uneven = any(row.group and row.group.type in opened for row in rows)
        if len(runs := _runs(rows)) > comfortable or uneven:
            break
        best = runs
    return best


def _is_one_layer_repeated(row: Row) -> bool:
    return bool(row.group and row.group.repeats > 1 and row.group.type == row.nodes[0].layer.type)


def _refolded(rows: Sequence[Row], folded: Sequence[Row]) -> list[Row]:
    holder = {node: row for row in folded for node in row.nodes}
    return list(dict.fromkeys(holder.get(row.output, row) for row in rows))


def _opened(rows: Sequence[Row]) -> Iterator[Row]:
    for row in rows:
        if row.group and row.type in CONTAINERS:
            yield from _opened(fold(part_of(row.network, row.nodes), row.group.depth + 1))
        else:
            yield row


def _runs(rows: Sequence[Row]) -> list[Run]:
    """Numbered blocks of one type in a row become one box, though the source may not say that they repeat."""
    reads = [read_by(row.nodes) for row in rows]
    readers = Counter(tensor for tensors in reads for tensor in tensors)
    runs: list[Run] = []
    for row, tensors in zip(rows, reads):
        if runs and tensors == [runs[-1][-1].output] and readers[tensors[0]] == 1 and _repeats(runs[-1][-1], row):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _repeats(before: Row, row: Row) -> bool:
    if not (before.group and row.group and before.group.repeats == row.group.repeats == 1) or row.type in CONTAINERS:
        return False
    first, second = _NUMBERED.fullmatch(before.name), _NUMBERED.fullmatch(row.name)
    alike = (before.type, before.parent, before.output.shape) == (row.type, row.parent, row.output.shape)
    return bool(alike and first and second and first[1] == second[1])


def name_of(run: Run) -> str:
    parent, last = run[0].parent, _NUMBERED.fullmatch(run[-1].name)
    if parent and parent.repeats == len(run) > 1:
        return parent.name
    return f"{run[0].name}–{last[2]}" if last and len(run) > 1 else run[0].name
