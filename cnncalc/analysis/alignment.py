"""Pairs the rows of two networks, so that one inserted layer leaves the others paired.

This is sequence alignment by dynamic programming, as for two texts, but with a score for how alike two rows are.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..core.layer import axis_index
from ..core.network import Network
from ..core.node import Node
from ..core.options import Option, one_or_per_axis
from ..core.shapes import axis_names
from ..layers.reshaping import Permute
from .outline import Outline

# Past this many cells, the table of scores takes too long to fill, and rows are paired by name.
_MAX_SCORE_CELLS = 1_000_000
_RESTATE_THE_INPUT = ("in_channels", "in_features")


class ComparedRow:
    """A row of the outline, or a piece of one, with the facts about it that are compared."""

    def __init__(self, network: Network, nodes: Sequence[Node]) -> None:
        first = nodes[0]
        self.network = network
        self.nodes = nodes
        self.name = first.name
        self.type = first.layer.type
        self.types = [node.layer.type for node in nodes]
        self.shape = nodes[-1].shape
        self.counts = network.total(nodes)
        self.options = structural_options(first)
        self.own_params = network.counts[first].params  # without its norm's
        self.identity = _identity(first)

    def split(self, position: int) -> tuple["ComparedRow", "ComparedRow"]:
        """Cuts it in two, before the layer at `position`."""
        return ComparedRow(self.network, self.nodes[:position]), ComparedRow(self.network, self.nodes[position:])


class RowPair(NamedTuple):
    """A row as it is in each network. One side is None for a row that was added or removed."""

    old: ComparedRow | None
    new: ComparedRow | None


def structural_options(node: Node) -> dict[str, Any]:
    """The options of a layer that can change a shape or a count.

    The window is given as it was worked out, so that `same` equals the padding that it means.
    """
    layer = node.layer
    windows = node.outcome.windows
    window_options = {}
    if windows:
        window_options = {
            "kernel": tuple(window.kernel for window in windows),
            "stride": tuple(window.stride for window in windows),
            "dilation": tuple(window.dilation for window in windows),
            "padding": tuple(_padding(window.before, window.after) for window in windows),
        }
    options = {}
    for name, declared in layer.options.items():
        if not (declared.value_only or name in _RESTATE_THE_INPUT or name in window_options):
            options[name] = _in_one_form(getattr(layer, name), declared, node)
    return options | window_options


def _in_one_form(value: Any, declared: Option, node: Node) -> Any:
    """Writes an option so that a scale of 2×2 equals one of 2, and an order of numbered axes one of named axes."""
    if not isinstance(value, tuple):
        return value
    if declared.kind in ("sizes", "ratios"):
        return one_or_per_axis(value)
    if isinstance(node.layer, Permute):
        names = axis_names(node.rank)
        return tuple(names[axis_index(axis, node.shape)] for axis in value)
    return value


def _padding(before: int, after: int) -> int | tuple[int, int]:
    return before if before == after else (before, after)


def _identity(node: Node) -> str | None:
    """The name that the user gave a layer, or else its block's. A numbered name shifts when a layer is inserted."""
    if node.named:
        return node.name
    return node.group.name if node.group else None


def align(old_outline: Outline, new_outline: Outline) -> list[RowPair]:
    """Pairs the rows of two outlines, with all their blocks opened."""
    old = [ComparedRow(row.network, row.nodes) for row in old_outline.cut()]
    new = [ComparedRow(row.network, row.nodes) for row in new_outline.cut()]
    # Most changes are small, so the unchanged start and end are set aside before the quadratic search.
    start = _unchanged_pairs(old, new)
    old = old[len(start) :]
    new = new[len(start) :]
    end = _unchanged_pairs(reversed(old), reversed(new))
    old = old[: len(old) - len(end)]
    new = new[: len(new) - len(end)]
    pair_rows = _pair_by_likeness if len(old) * len(new) <= _MAX_SCORE_CELLS else _pair_by_name
    return _pair_detached_layers([*start, *pair_rows(old, new), *reversed(end)])


def _unchanged_pairs(old_rows: Iterable[ComparedRow], new_rows: Iterable[ComparedRow]) -> list[RowPair]:
    """Pairs rows one after the other, up to the first that differ."""
    pairs = []
    for old, new in zip(old_rows, new_rows):
        if _signature(old) != _signature(new):
            break
        pairs.append(RowPair(old, new))
    return pairs


def _signature(row: ComparedRow) -> object:
    return row.types, row.options, row.shape, row.counts, row.identity


def _likeness(old: ComparedRow, new: ComparedRow) -> int:
    """Scores the evidence that two rows are the same layer. It is 0 if they cannot be."""
    has_same_given_name = old.nodes[0].named and old.name == new.name
    if old.type != new.type and not has_same_given_name:
        return 0
    score = 2
    if has_same_given_name:
        score += 8
    if old.options == new.options:
        score += 3
    if old.identity == new.identity:
        score += 3
    if old.shape == new.shape:
        score += 2
    if old.own_params == new.own_params:
        score += 2
    if old.types == new.types:
        score += 1
    if old.name == new.name:
        score += 1
    return score


def _best_scores(old: Sequence[ComparedRow], new: Sequence[ComparedRow]) -> list[list[int]]:
    """Fills the table in which `[i][j]` is the greatest total likeness of any pairing of `old[i:]` with `new[j:]`."""
    scores = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        here = scores[i]
        below = scores[i + 1]
        for j in reversed(range(len(new))):
            here[j] = max(below[j], here[j + 1], below[j + 1] + _likeness(old[i], new[j]))
    return scores


def _pair_by_likeness(old: Sequence[ComparedRow], new: Sequence[ComparedRow]) -> Iterator[RowPair]:
    """Finds the pairing with the greatest total likeness that keeps both networks in order."""
    scores = _best_scores(old, new)
    i = j = 0
    while i < len(old) and j < len(new):
        likeness = _likeness(old[i], new[j])
        if likeness and scores[i][j] == scores[i + 1][j + 1] + likeness:
            yield RowPair(old[i], new[j])
            i += 1
            j += 1
        elif scores[i][j] == scores[i + 1][j]:
            yield RowPair(old[i], None)
            i += 1
        else:
            yield RowPair(None, new[j])
            j += 1
    yield from (RowPair(row, None) for row in old[i:])
    yield from (RowPair(None, row) for row in new[j:])


def _pair_by_name(old: Sequence[ComparedRow], new: Sequence[ComparedRow]) -> Iterator[RowPair]:
    unpaired = {row.name: row for row in old}
    for row in new:
        yield RowPair(unpaired.pop(row.name, None), row)
    for row in unpaired.values():
        yield RowPair(row, None)


def _pair_detached_layers(pairs: Sequence[RowPair]) -> list[RowPair]:
    """Pairs each norm or activation that is in its layer's row in one network, and in a later row in the other.

    It leaves the row when it gets a name, moves into a block, or has a layer inserted before it. None of these changes
    the norm or activation, so the longer row is split to match.
    """
    in_new = _pair_layers_detached_in_new(pairs)
    return _swapped(_pair_layers_detached_in_new(_swapped(in_new)))


def _swapped(pairs: Sequence[RowPair]) -> list[RowPair]:
    return [RowPair(old=pair.new, new=pair.old) for pair in pairs]


def _pair_layers_detached_in_new(pairs: Sequence[RowPair]) -> list[RowPair]:
    result: list[RowPair] = []
    latest = 0  # the index in `result` of the last pair that has both sides
    for pair in pairs:
        added = None if pair.old else pair.new
        if added and result and (pieces := _split_to_match(result[latest], added)):
            result[latest] = pieces[0]
            result += pieces[1:]
        else:
            result.append(pair)
        if result[-1].old and result[-1].new:
            latest = len(result) - 1
    return result


def _split_to_match(pair: RowPair, added: ComparedRow) -> list[RowPair] | None:
    """If `added` holds the layers that `pair` has lost from its end, returns the pairs that replace the two."""
    old, new = pair
    if not (old and new):
        return None
    kept = len(new.nodes)
    has_lost_layers = len(old.nodes) > kept and old.types[:kept] == new.types
    if not has_lost_layers or old.types[kept] not in added.types:
        return None
    old_start, old_end = old.split(kept)
    position = added.types.index(old_end.type)
    if position == 0:
        return [RowPair(old_start, new), RowPair(old_end, added)]
    inserted, new_end = added.split(position)
    return [RowPair(old_start, new), RowPair(None, inserted), RowPair(old_end, new_end)]
