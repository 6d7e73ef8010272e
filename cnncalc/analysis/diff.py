"""What a change to a network costs."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.node import Node
from ..core.spans import SourceFile, Span
from .alignment import Entry, Pair, align, entries_of
from .report import Report
from .sweep import figures_of


class Allowance(NamedTuple):
    figure: str
    amount: Fraction
    relative: bool  # a share of the old figure
    text: str


class Change(NamedTuple):
    old: Entry | None
    new: Entry | None
    options: dict[str, tuple[Any, Any]] = {}  # empty where only what reaches the layer has changed

    @property
    def status(self) -> str:
        return "changed" if self.old and self.new else "added" if self.new else "removed"

    @property
    def entry(self) -> Entry:
        entry = self.new or self.old
        assert entry
        return entry

    def increase(self, figure: str) -> int:
        before, after = (getattr(entry.totals, figure) if entry else 0 for entry in (self.old, self.new))
        return int(after - before)


class Diff:
    """Either side is None for a spec that is new or deleted. Such a spec has nothing to exceed."""

    def __init__(
        self, old: Report | None, new: Report | None, allowances: Sequence[Allowance] = (), renamed: bool = False
    ) -> None:
        self.old, self.new = old, new
        self.before, self.after = (figures_of(report) if report else {} for report in (old, new))
        self.changes = list(_changes(old, new)) if old and new and self.before and self.after else []
        # An old side that was over its budget is no reason to refuse the change that mends it.
        errors = {
            (each.line, each.column, each.message): each
            for report in (old, new)
            if report and (report is new or not report.network.complete)
            for each in report.diagnostics
            if each.severity == "error"
        }
        self.diagnostics = list(errors.values())
        self.diagnostics += filter(None, map(self._excess, allowances))
        self.renamed = renamed

    @property
    def status(self) -> str:
        if any(report and not report.network.complete for report in (self.old, self.new)):
            return "broken"
        if not (self.old and self.new):
            return "new" if self.new else "deleted"
        if self.renamed:
            return "renamed"
        return "changed" if self.changes or self.before != self.after else "unchanged"

    @property
    def ok(self) -> bool:
        return not self.diagnostics

    def _excess(self, allowance: Allowance) -> Diagnostic | None:
        if not (self.new and self.before and self.after):
            return None
        before, after = self.before[allowance.figure], self.after[allowance.figure]
        if after - before <= allowance.amount * (before if allowance.relative else 1):
            return None
        share = f" ({(after - before) / before:+.2%})" if before else ""
        growth = f"from {before:,} to {after:,}, by {after - before:,}{share}"
        message = f"{allowance.figure} grows {growth}, where {allowance.text} is allowed"
        return Diagnostic(Code.MAX_INCREASE, message, at=Span(SourceFile(self.new.source)))

    def to_dict(self) -> dict[str, Any]:
        totals = {}
        for figure in self.after or self.before:
            before, after = self.before.get(figure), self.after.get(figure)
            totals[figure] = {
                "old": before,
                "new": after,
                "change": None if before is None or after is None else after - before,
            }
        return {
            "old": self.old and self.old.source,
            "new": self.new and self.new.source,
            "status": self.status,
            "ok": self.ok,
            "totals": totals or None,
            "layers": [
                {"status": change.status, "name": change.entry.name, "old": _side(change.old), "new": _side(change.new)}
                | {"options": {name: list(map(format_setting, values)) for name, values in change.options.items()}}
                for change in self.changes
            ],
            "diagnostics": [each.to_dict() for each in self.diagnostics],
        }


def _side(entry: Entry | None) -> dict[str, object] | None:
    return {"name": entry.name, "type": entry.type, "shape": entry.shape, **entry.totals._asdict()} if entry else None


def format_setting(value: Any) -> str:
    if isinstance(value, tuple) and all(isinstance(each, int) for each in value):
        return "×".join(map(str, value))
    if isinstance(value, tuple):
        return f"[{', '.join(str(list(each)) if isinstance(each, tuple) else str(each) for each in value)}]"
    if isinstance(value, Fraction):
        return f"{float(value):g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _changes(old: Report, new: Report) -> Iterator[Change]:
    by_role = type(old.blueprint) is not type(new.blueprint)
    pairs = align(entries_of(old.network, by_role), entries_of(new.network, by_role))
    places = _places(old, new, pairs)
    for before, after in pairs:
        if not (before and after):
            yield Change(before, after)
            continue
        first, second = (
            {"type": each.type, **each.settings, "frozen": each.totals.trainable < each.totals.params}
            for each in (before, after)
        )
        names = ["type"] if before.type != after.type else {**first, **second}
        options = {name: (first.get(name), second.get(name)) for name in names if first.get(name) != second.get(name)}
        reads = [[places[source] for source in entry.nodes[0].inputs] for entry in (before, after)]
        if reads[0] != reads[1]:
            options["from"] = (_input_names(before), _input_names(after))
        if options or (before.shape, before.totals) != (after.shape, after.totals):
            yield Change(before, after, options)


def _input_names(entry: Entry) -> str:
    return ", ".join(source.name for source in entry.nodes[0].inputs)


def _places(old: Report, new: Report, pairs: list[Pair]) -> dict[Node, object]:
    """Equal for nodes that stand for each other. A layer that only one side has stands for what it reads."""
    places: dict[Node, object] = {
        node: ("input", index) for report in (old, new) for index, node in enumerate(report.network.inputs)
    }
    paired = {
        node: index
        for index, (before, after) in enumerate(pairs)
        if before and after
        for node in before.nodes + after.nodes
    }
    for node in (*old.network.nodes, *new.network.nodes):
        places[node] = paired[node] if node in paired else places[node.inputs[0]] if node.inputs else None
    return places
