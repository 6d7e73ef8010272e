"""A sweep as a table."""

from collections.abc import Sequence

from ..analysis.sweep import SweepRow
from ..core.shapes import Shape, format_shape
from . import formats
from .sheet import Cell, Column, Sheet

FORMATS = {name: suffixes for name, suffixes in formats.FORMATS.items() if name != "html"}
_FIGURES = {
    "params": "params",
    "macs": "MACs",
    "weights": "weight bytes",
    "peak_activations": "peak bytes",
    "training": "training bytes",
}

_KEYS = ("name", "from", "type", "output", "budget", "reason", *_FIGURES)  # that a variable must not be taken for


def sweep_sheet(rows: Sequence[SweepRow], channels_last: bool) -> Sheet:
    def shapes(each: Sequence[Shape]) -> str:
        return ", ".join(format_shape(shape, channels_last) for shape in each)

    columns: dict[Column, list[Cell]] = {
        Column(f"{name} (set)" if name in _KEYS else name, name, right=True): [row.variables[name] for row in rows]
        for name in rows[0].variables
    }
    columns[Column("input", "input", right=True)] = [shapes(row.inputs) for row in rows]
    columns[Column("output", "output", right=True, optional=1)] = [shapes(row.outputs) for row in rows]
    for figure, heading in _FIGURES.items():
        columns[Column(figure, heading, right=True)] = [row.figures.get(figure, "") for row in rows]
    columns[Column("budget", "budget")] = [
        "" if row.over_budget is None else "over" if row.over_budget else "met" for row in rows
    ]
    columns[Column("reason", "reason", detail=True)] = [row.reason for row in rows]
    filled = {column: cells for column, cells in columns.items() if any(cell != "" for cell in cells)}
    return Sheet(list(filled), list(zip(*filled.values())))
