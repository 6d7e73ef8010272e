"""The rows, columns and totals of a report. Every format takes them from here."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..analysis.memory import NOT_COUNTED, Memory, stored_dtype, values_of
from ..analysis.outline import Element
from ..analysis.report import Report
from ..core.codes import Code
from ..core.dtypes import bytes_of
from ..core.errors import UsageError
from ..core.messages import did_you_mean, listed, quoted
from ..core.node import Node
from ..core.quantities import format_bytes, format_share
from ..core.shapes import format_shape
from ..core.window import Window
from .formats import View
from .sheet import Cell, Column, Sheet


def _windows(row: Element) -> tuple[Window, ...]:
    """A folded block has none, unless it is the repeats of one layer."""
    first = row.nodes[0].outcome.windows
    if row.group and (
        row.group.type != row.nodes[0].layer.type or any(n.outcome.windows not in (first, ()) for n in row.nodes)
    ):
        return ()
    return first


def _per_axis(values: Sequence[object]) -> str:
    return str(values[0]) if len(set(values)) == 1 else "×".join(map(str, values))


def _kernel(row: Element) -> str:
    return "×".join(str(window.kernel) for window in _windows(row))


def _stride(row: Element) -> str:
    return _per_axis([window.stride for window in _windows(row)])


def _padding(row: Element) -> str:
    return _per_axis(
        [each.before if each.before == each.after else f"({each.before},{each.after})" for each in _windows(row)]
    )


def _window(row: Element) -> str:
    if not (windows := _windows(row)):
        return ""
    dilation = _per_axis([window.dilation for window in windows])
    groups = getattr(row.nodes[0].layer, "groups", 1)
    extras = (f" d{dilation}" if dilation != "1" else "") + (f" g{groups}" if groups > 1 else "")
    return f"{_kernel(row)} s{_stride(row)} p{_padding(row)}{extras}"


def shape_text(node: Node, report: Report) -> str:
    shape = format_shape(node.shape, report.network.channels_last)
    return f"{node.batch_multiplier} of {shape}" if node.batch_multiplier > 1 else shape


def _field(row: Element, report: Report) -> str:
    field = report.receptive_fields[row.last_node]
    return format_shape(field.size) if field else ""


def _effective_stride(row: Element, report: Report) -> str:
    field = report.receptive_fields[row.last_node]
    return _per_axis(field.stride) if field else ""


def _activations(row: Element, report: Report) -> int:
    return bytes_of(values_of(row.last_node) * report.usage.batch, report.usage.dtype or stored_dtype(report.network))


def _type(row: Element) -> str:
    weighted = [node for node in row.nodes if node.outcome.weight_shapes]
    if weighted and all(row.network.shares_with(node) for node in weighted):
        return f"{row.type} (shared)"
    return f"{row.type} (frozen)" if row.counts.params and not row.counts.trainable else row.type


def _input_names(row: Element, producers: Sequence[Element]) -> str:
    """Rows of the same block go by their short names."""
    prefix = f"{row.parent.name}." if row.parent and row.parent.group else ""
    return ", ".join(producer.name.removeprefix(prefix) for producer in producers)


def _count(key: str, heading: str) -> tuple[Column, "_Cell"]:
    return Column(key, heading, right=True), lambda row, _: getattr(row.counts, key)


def _share(key: str, heading: str, optional: int) -> tuple[Column, "_Cell"]:
    column = Column(f"{key}_share", heading, right=True, optional=optional)
    return column, lambda row, report: format_share(getattr(row.counts, key), getattr(report.totals, key, 0))


_Cell = Callable[[Element, Report], Cell]
_ALL: list[tuple[Column, _Cell]] = [
    (Column("name", "layer"), lambda row, _: row.name),
    (Column("type", "type", detail=True), lambda row, _: _type(row)),
    (Column("window", "window", detail=True), lambda row, _: _window(row)),
    (Column("kernel", "kernel", detail=True), lambda row, _: _kernel(row)),
    (Column("stride", "stride", right=True), lambda row, _: _stride(row)),
    (Column("padding", "padding", right=True), lambda row, _: _padding(row)),
    (Column("from", "from", detail=True), lambda row, _: ""),  # depends on the cut: see layer_sheet
    (Column("output", "output", right=True), lambda row, report: shape_text(row.last_node, report)),
    (Column("receptive_field", "field", right=True, optional=2), _field),
    (Column("effective_stride", "eff. stride", right=True), _effective_stride),
    (Column("activations", "output bytes", right=True), _activations),
    _count("params", "params"),
    _share("params", "% params", optional=1),
    _count("trainable", "trainable"),
    _count("buffers", "buffers"),
    _count("connections", "connections"),
    _count("macs", "MACs"),
    _share("macs", "% MACs", optional=0),
    _count("flops", "FLOPs"),
]
COLUMNS = {column.key: (column, cell) for column, cell in _ALL}
DEFAULT_COLUMNS = "name type window from output receptive_field params params_share connections macs macs_share".split()
_ALIASES = {
    "layer": "name",
    "shape": "output",
    "parameters": "params",
    "share": "macs_share",
    "field": "receptive_field",
}


def column_keys(asked: Sequence[str]) -> dict[str, bool]:
    """With whether each is there only by default. `+name` adds to those."""
    words = [word.strip().lower().replace("-", "_") for each in asked for word in each.split(",") if word.strip()]
    keys = dict.fromkeys(DEFAULT_COLUMNS if not words or words[0].startswith("+") else (), True)
    for word in (word.removeprefix("+") for word in words):
        if (key := _ALIASES.get(word, word)) not in COLUMNS:
            hint = did_you_mean(word, COLUMNS, "") or ""
            raise UsageError(
                Code.USAGE, f"there is no column {quoted(word)}", f"{hint} The columns are {listed(COLUMNS)}".strip()
            )
        keys[key] = False
    return keys


def layer_sheet(report: Report, view: View, producers: Mapping[Element, Sequence[Element]] | None = None) -> Sheet:
    """Unless asked for, a column with nothing in it is left out, and `from` names only what is not the row above."""
    if producers is None:
        producers = report.outline.producers(report.outline.table_rows(view.depth, view.unfold))
    rows = list(producers)
    columns: list[Column] = []
    cells: list[list[Cell]] = []
    for key, usual in column_keys(view.columns).items():
        column, cell = COLUMNS[key]
        values = [cell(row, report) for row in rows]
        if key == "from":
            values = [_input_names(row, producers[row]) for row in rows]
        if key == "from" and usual:
            before = dict(zip(report.network.nodes, [*report.network.inputs[:1], *report.network.nodes]))
            values = [
                "" if [each.last_node for each in producers[row]] == [before[row.nodes[0]]] else text
                for row, text in zip(rows, values)
            ]
        if not usual or any(value != "" for value in values):
            columns.append(column if usual else column._replace(optional=0))
            cells.append(values)
    total = report.totals and [
        "total" if each.key == "name" else getattr(report.totals, each.key, "") for each in columns
    ]
    return Sheet(columns, list(zip(*cells)), total)


class Figure(NamedTuple):
    """A line under the table."""

    label: str
    value: int
    note: str = ""


def heading(report: Report) -> str:
    last = report.network.channels_last
    inputs, outputs = (
        ", ".join(f"{name} " * (len(tensors) > 1) + format_shape(shape, last) for name, shape in tensors)
        for tensors in (report.inputs, report.outputs)
    )
    return f"{inputs} → {outputs or '?'}" if inputs else ""


def summary(report: Report) -> list[Figure]:
    totals, memory = report.totals, report.memory
    if not totals or not memory:
        return []
    about_params = [f"{totals.trainable:,} trainable"] * (totals.trainable != totals.params)
    about_params += [f"plus {totals.buffers:,} buffers"] * bool(totals.buffers)
    alive = list(memory.peak_tensors)
    holding = listed(alive if len(alive) <= 5 else [*alive[:4], f"{len(alive) - 4} more"])
    peak = f"bytes ({format_bytes(memory.peak_activations)}) at batch {memory.batch}, in {memory.peak_layer}: {holding}"
    return [
        Figure("Parameters", totals.params, ", ".join(about_params)),
        Figure("Connections", totals.connections),
        Figure("MACs", totals.macs, f"FLOPs = 2 × MACs = {totals.flops:,}"),
        Figure("Weights", memory.weights, f"bytes ({format_bytes(memory.weights)}) as {memory.dtype}"),
        Figure("Peak activations", memory.peak_activations, peak),
        *(_training(memory) if report.usage.optimizer else ()),
    ]


def _training(memory: Memory) -> list[Figure]:
    training = memory.training
    if not training:
        return []
    parts = ("weights", "gradients", "optimizer_state", "saved_activations")
    return [
        Figure(
            "Training",
            training.total,
            f"bytes ({format_bytes(training.total)}) with {training.optimizer} at batch {memory.batch}",
        ),
        *(
            Figure(f"  {part.replace('_', ' ')}", (size := getattr(training, part)), f"bytes ({format_bytes(size)})")
            for part in parts
        ),
        Figure("Forward MACs", training.forward_macs, "for the batch"),
        Figure("Backward MACs", training.backward_macs, "for the batch"),
    ]


def footnote(report: Report) -> str:
    """What a reader must know to trust the table."""
    if not report.totals:
        if report.network.complete:
            return "This file holds blocks alone, for other specs to include."
        return "No totals: an error leaves the network incomplete."
    if report.usage.optimizer and report.memory:
        if not report.memory.training:
            return f"No training memory: {report.memory.dtype} has no gradients. Train at a float dtype."
        return f"Memory leaves out {NOT_COUNTED}."
    return ""
