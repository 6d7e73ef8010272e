"""How far a figure unfolds its blocks when no depth is asked for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...analysis.outline import Element

Run = list[Element]  # drawn as one box
_NUMBERED = re.compile(r"(.*\D|)(\d+)", re.DOTALL)
# They hold layers together, but are no kind of block.
CONTAINERS = ("Sequential", "nn.Sequential", "ModuleList", "ModuleDict")


def default_runs(whole: Element, comfortable: int) -> list[Run]:
    """The deepest folding that reads as one figure, and that treats all blocks of a type alike."""
    shallowest = whole.depth + 1
    best = _runs(whole.cut(shallowest))
    for depth in range(shallowest, shallowest + 8):
        if len(best) > comfortable or not any(run[0].group for run in best):
            break
        rows = list(_opened(whole.cut(depth)))
        if any(map(_is_one_layer_repeated, rows)):
            rows = _refolded(rows, [row for run in best for row in run if _is_one_layer_repeated(row)])
        parents = [row.parent.group for row in rows if row.parent and row.parent.group]
        opened = {group.type for parent in parents for group in parent.outwards() if group.repeats == 1}
        uneven = any(row.group and row.group.type in opened for row in rows)
        if len(runs := _runs(rows)) > comfortable or uneven:
            break
        best = runs
    return best


def _is_one_layer_repeated(row: Element) -> bool:
    return bool(row.group and row.group.repeats > 1 and row.group.type == row.nodes[0].layer.type)


def _refolded(rows: Sequence[Element], folded: Sequence[Element]) -> list[Element]:
    holder = {node: row for row in folded for node in row.nodes}
    return list(dict.fromkeys(holder.get(row.last_node, row) for row in rows))


def _opened(rows: Sequence[Element]) -> Iterator[Element]:
    for row in rows:
        if row.group and row.type in CONTAINERS:
            yield from _opened(row.children)
        else:
            yield row


def _runs(rows: Sequence[Element]) -> list[Run]:
    """Numbered blocks of one type in a row become one box, though the source may not say that they repeat."""
    reads = [row.inputs for row in rows]
    readers = Counter(tensor for tensors in reads for tensor in tensors)
    runs: list[Run] = []
    for row, tensors in zip(rows, reads):
        if runs and tensors == [runs[-1][-1].last_node] and readers[tensors[0]] == 1 and _repeats(runs[-1][-1], row):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _repeats(before: Element, row: Element) -> bool:
    if not (before.group and row.group and before.group.repeats == row.group.repeats == 1) or row.type in CONTAINERS:
        return False
    first, second = _NUMBERED.fullmatch(before.name), _NUMBERED.fullmatch(row.name)
    alike = (before.type, before.parent, before.last_node.shape) == (row.type, row.parent, row.last_node.shape)
    return bool(alike and first and second and first[1] == second[1])


def name_of(run: Run) -> str:
    parent, last = run[0].parent and run[0].parent.group, _NUMBERED.fullmatch(run[-1].name)
    if parent and parent.repeats == len(run) > 1:
        return parent.name
    return f"{run[0].name}–{last[2]}" if last and len(run) > 1 else run[0].name
