"""Pairs the layers of two networks, so that one inserted layer leaves the others paired."""

from collections.abc import Iterator
from typing import Any

from ..core.network import Network
from ..core.node import Node

_MOST_CELLS = 1_000_000
# These only restate the input, and the window is compared as worked out, so that `same` equals the number it means.
_NOT_COMPARED = ("in_channels", "in_features", "kernel", "stride", "dilation", "padding")


class Entry:
    """A layer with the norm and activation that its options imply."""

    def __init__(self, network: Network, nodes: list[Node]) -> None:
        first = nodes[0]
        self.nodes = nodes
        self.name, self.type, self.shape = first.name, first.layer.type, nodes[-1].shape
        self.totals = network.total(nodes)
        windows = first.outcome.windows
        self.settings: dict[str, Any] = {
            name: getattr(first.layer, name)
            for name in first.layer.options
            if not (name in _NOT_COMPARED and (windows or "in_" in name))
        }
        if windows:
            self.settings |= {
                name: tuple(getattr(each, name) for each in windows) for name in ("kernel", "stride", "dilation")
            }
            self.settings["padding"] = tuple(each.before if each.before == each.after else each[3:] for each in windows)
        for node in nodes[1:]:
            role = "norm" if node.layer.role == "norm" or node.name.endswith(".norm") else "activation"
            self.settings[role] = "+".join(filter(None, (self.settings.get(role), node.layer.type)))
        # A name that the user gave is an identity. A numbered one shifts when a layer is inserted.
        self.identity = first.name if first.named else first.group.name if first.group else None
        self.signature = (self.type, self.settings, self.shape, self.totals, self.identity)


Pair = tuple[Entry | None, Entry | None]


def entries_of(network: Network, by_role: bool) -> list[Entry]:
    """`by_role` joins every norm and activation to the layer before, for sources that name them differently."""
    runs: list[list[Node]] = []
    for node in network.nodes:
        follows = by_role and runs and node.layer.role in ("norm", "activation") and node.inputs == (runs[-1][-1],)
        if follows or (runs and node.name in (f"{runs[-1][0].name}.norm", f"{runs[-1][0].name}.activation")):
            runs[-1].append(node)
        else:
            runs.append([node])
    return [Entry(network, nodes) for nodes in runs]


def align(old: list[Entry], new: list[Entry]) -> list[Pair]:
    def common(pairs: Iterator[tuple[Entry, Entry]]) -> list[Pair]:
        same: list[Pair] = []
        for before, after in pairs:
            if before.signature != after.signature:
                break
            same.append((before, after))
        return same

    head = common(zip(old, new))
    tail = common(zip(reversed(old[len(head) :]), reversed(new[len(head) :])))
    old, new = old[len(head) : len(old) - len(tail)], new[len(head) : len(new) - len(tail)]
    return [*head, *(_best if len(old) * len(new) <= _MOST_CELLS else _by_name)(old, new), *reversed(tail)]


def _likeness(old: Entry, new: Entry) -> int:
    """0 for layers that cannot be the same one."""
    named_alike = old.nodes[0].named and old.name == new.name
    if old.type != new.type and not named_alike:
        return 0
    figures = (old.shape == new.shape) + (old.totals.params == new.totals.params)
    return (
        2
        + 8 * named_alike
        + 4 * (old.settings == new.settings)
        + 2 * figures
        + 3 * (old.identity == new.identity)
        + (old.name == new.name)
    )


def _best(old: list[Entry], new: list[Entry]) -> Iterator[Pair]:
    """The pairing, in order, with the most likeness in all."""
    scores = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for row in reversed(range(len(old))):
        here, below = scores[row], scores[row + 1]
        for column in reversed(range(len(new))):
            here[column] = max(below[column], here[column + 1], below[column + 1] + _likeness(old[row], new[column]))
    row = column = 0
    while row < len(old) or column < len(new):
        likeness = _likeness(old[row], new[column]) if row < len(old) and column < len(new) else 0
        if likeness and scores[row][column] == scores[row + 1][column + 1] + likeness:
            yield old[row], new[column]
            row, column = row + 1, column + 1
        elif row < len(old) and scores[row][column] == scores[row + 1][column]:
            yield old[row], None
            row += 1
        else:
            yield None, new[column]
            column += 1


def _by_name(old: list[Entry], new: list[Entry]) -> Iterator[Pair]:
    unpaired = {entry.name: entry for entry in old}
    yield from [(unpaired.pop(entry.name, None), entry) for entry in new]
    yield from ((entry, None) for entry in unpaired.values())
