"""Lists the rows that differ between two networks, and says how each differs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..core.node import Node
from .alignment import ComparedRow, RowPair, align, structural_options
from .outline import Outline

# The old and the new value of each option that differs.
ChangedOptions = dict[str, tuple[Any, Any]]
_OptionReader = Callable[[Node], dict[str, Any]]
_COMMUTATIVE_TYPES = ("add", "multiply")


class Change(NamedTuple):
    """A row that was added, removed or changed."""

    old: ComparedRow | None
    new: ComparedRow | None
    options: ChangedOptions = {}  # empty where only the row's input has changed

    @property
    def status(self) -> str:
        if self.old and self.new:
            return "changed"
        return "added" if self.new else "removed"

    @property
    def row(self) -> ComparedRow:
        """The new row, or the old one if it was removed."""
        row = self.new or self.old
        assert row
        return row

    def increase(self, figure: str) -> int:
        """How much one of the row's counts has grown."""
        before = getattr(self.old.counts, figure) if self.old else 0
        after = getattr(self.new.counts, figure) if self.new else 0
        return after - before


def find_changes(old_outline: Outline, new_outline: Outline, compare_value_only: bool) -> list[Change]:
    """Lists the changes in running order. `compare_value_only` includes options such as `eps` that change no figure."""
    options_of = _all_options if compare_value_only else structural_options
    pairs = align(old_outline, new_outline)
    tensor_keys = _tensor_keys(old_outline, new_outline, pairs)
    changes = []
    for old, new in pairs:
        if not (old and new):
            changes.append(Change(old, new))
            continue
        options = _changed_options(old, new, options_of) | _changed_inputs(old, new, tensor_keys)
        if options or old.shape != new.shape or old.counts != new.counts:
            changes.append(Change(old, new, options))
    return changes


def _all_options(node: Node) -> dict[str, Any]:
    layer = node.layer
    value_only = {name: getattr(layer, name) for name, declared in layer.options.items() if declared.value_only}
    return structural_options(node) | value_only


def _changed_options(old: ComparedRow, new: ComparedRow, options_of: _OptionReader) -> ChangedOptions:
    if old.type != new.type:
        return {"type": (old.type, new.type)}
    changed = _differences(options_of(old.nodes[0]), options_of(new.nodes[0]))
    changed |= _changed_norm_and_activation(old, new, options_of)
    changed |= _differences({"frozen": _frozen(old)}, {"frozen": _frozen(new)})
    return changed


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> ChangedOptions:
    return {name: (old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name)}


def _changed_norm_and_activation(old: ComparedRow, new: ComparedRow, options_of: _OptionReader) -> ChangedOptions:
    """Compares the layers after the first: as `norm` and `activation`, with options such as `activation.slope`."""
    changed: ChangedOptions = {}
    for role in ("norm", "activation"):
        old_nodes = [node for node in old.nodes[1:] if node.layer.role == role]
        new_nodes = [node for node in new.nodes[1:] if node.layer.role == role]
        if _joined_types(old_nodes) != _joined_types(new_nodes):
            changed[role] = (_joined_types(old_nodes), _joined_types(new_nodes))
            continue
        for old_node, new_node in zip(old_nodes, new_nodes):
            for name, values in _differences(options_of(old_node), options_of(new_node)).items():
                changed[f"{role}.{name}"] = values
    if old.types != new.types and sorted(old.types) == sorted(new.types):
        changed["order"] = (_joined_types(old.nodes), _joined_types(new.nodes))
    return changed


def _joined_types(nodes: Sequence[Node]) -> str | None:
    return "+".join(node.layer.type for node in nodes) or None


def _frozen(row: ComparedRow) -> bool | str:
    if row.counts.trainable == row.counts.params:
        return False
    return "partly" if row.counts.trainable else True


def _changed_inputs(old: ComparedRow, new: ComparedRow, tensor_keys: Mapping[Node, object]) -> ChangedOptions:
    old_inputs = old.nodes[0].inputs
    new_inputs = new.nodes[0].inputs
    old_keys = [tensor_keys[node] for node in old_inputs]
    new_keys = [tensor_keys[node] for node in new_inputs]
    if old_keys == new_keys:
        return {}
    if new.type in _COMMUTATIVE_TYPES and Counter(old_keys) == Counter(new_keys):
        return {}
    return {"from": (", ".join(node.name for node in old_inputs), ", ".join(node.name for node in new_inputs))}


def _tensor_keys(old: Outline, new: Outline, pairs: Sequence[RowPair]) -> dict[Node, object]:
    """Gives every node a key, which is equal for the nodes of the two networks that stand for each other.

    A layer that only one network has takes the key of its input, so inserting it does not change what the next reads.
    """
    keys: dict[Node, object] = {}
    for outline in (old, new):
        for index, node in enumerate(outline.inputs):
            keys[node] = ("input", index)
    for index, pair in enumerate(pairs):
        if pair.old and pair.new:
            keys.update(dict.fromkeys([*pair.old.nodes, *pair.new.nodes], index))
    for node in (*old.nodes, *new.nodes):
        if node not in keys:
            keys[node] = keys[node.inputs[0]] if node.inputs else None
    return keys
