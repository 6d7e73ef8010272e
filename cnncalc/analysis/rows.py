"""Folds a network's nodes into the rows that people read. Every node is in exactly one row."""

from functools import cached_property

from ..core.counts import Counts
from ..core.layer import TAKES_NORM_AND_ACTIVATION
from ..core.network import Network
from ..core.node import Group, Node

_COMFORTABLE_ROWS = 40


class Row:
    """A layer with its norm and activation, or a folded group."""

    def __init__(self, network: Network, first: Node, group: Group | None) -> None:
        self.network = network
        self.group = group  # if it is folded
        self.nodes = [first]
        self.name = group.name if group else first.name
        self.sources: list[Row] = []  # the rows that it reads; an input has a row of its own for this

    @cached_property
    def totals(self) -> Counts:
        return self.network.total(self.nodes)

    @property
    def output(self) -> Node:
        return self.nodes[-1]

    @property
    def parent(self) -> Group | None:
        return self.group.parent if self.group else self.nodes[0].group

    @property
    def type(self) -> str:
        if self.group:
            return f"{self.group.type} ×{self.group.repeats}" if self.group.repeats > 1 else self.group.type
        return "+".join(
            "bn" if index and node.layer.type == "batchnorm" else node.layer.type
            for index, node in enumerate(self.nodes)
        )


def fold(network: Network, depth: int | None = None, unfold: bool = False) -> list[Row]:
    """Groups `depth` deep become one row each: 1 shows the top-level steps. `unfold` gives every node a row."""
    followers = (
        set()
        if unfold
        else {node for before, node in zip(network.nodes, network.nodes[1:]) if _follows(before, node, network)}
    )
    if depth is None and not unfold:
        depth = _default_depth(network, followers)
    rows: list[Row] = []
    row_of = {node: Row(network, node, None) for node in network.inputs}
    folded: dict[Group | None, Group | None] = {None: None}
    for node in network.nodes:
        if node.group not in folded and node.group:
            folded[node.group] = next((each for each in node.group.outwards() if each.depth == depth), None)
        group = folded[node.group]
        if rows and rows[-1].group is group and (group or (node in followers and _takes_followers(rows[-1]))):
            rows[-1].nodes.append(node)
        else:
            rows.append(Row(network, node, group))
        row = row_of[node] = rows[-1]
        row.sources += [row_of[source] for source in node.inputs if row_of[source] is not row]
    for row in rows:
        if len(row.sources) > 1:
            row.sources = list(dict.fromkeys(row.sources))
    return rows


def _follows(before: Node, node: Node, network: Network) -> bool:
    if node.layer.role not in ("norm", "activation") or node.layer.type == "lrn" or node.named:
        return False
    return node.inputs == (before,) and len(network.readers(before)) == 1 and node.group is before.group


def _takes_followers(row: Row) -> bool:
    return len(row.nodes) < 4 and row.nodes[0].layer.role in TAKES_NORM_AND_ACTIVATION


def _default_depth(network: Network, followers: set[Node]) -> int:
    """The deepest that still reads as one table."""
    groups = {each for group in {node.group for node in network.nodes} if group for each in group.outwards()}
    deepest = max((group.depth for group in groups), default=0) + 1
    loose, folded = [0] * (deepest + 1), [0] * (deepest + 1)
    for node in network.nodes:
        loose[node.group.depth if node.group else 0] += node not in followers
    for group in groups:
        folded[group.depth] += 1
    counts = {depth: sum(loose[:depth]) + folded[depth] for depth in range(1, deepest + 1)}
    return max((depth for depth, count in counts.items() if count <= _COMFORTABLE_ROWS), default=1)
