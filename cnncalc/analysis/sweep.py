"""One row of figures for each combination of variables and inputs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..core.diagnostics import Diagnostic
from ..core.quantities import BYTE_FIGURES, COUNTS
from ..core.shapes import Shape
from .assertions import exceeded_ceilings
from .report import Report

FIGURES = (*COUNTS, *BYTE_FIGURES, "training")


def figures_of(report: Report) -> dict[str, int]:
    """Empty for an incomplete network."""
    totals, memory = report.totals, report.memory
    if not totals or not memory:
        return {}
    figures = {figure: getattr(totals if figure in COUNTS else memory, figure) for figure in (*COUNTS, *BYTE_FIGURES)}
    return figures | ({"training": memory.training.total} if memory.training and report.usage.optimizer else {})


class SweepRow(NamedTuple):
    variables: Mapping[str, str]
    inputs: Sequence[Shape]
    outputs: Sequence[Shape]
    figures: dict[str, int]
    over_budget: list[Diagnostic] | None  # None where there is no budget, or nothing to hold against it
    error: Diagnostic | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "variables": {name: plain_value(text) for name, text in self.variables.items()},
            "inputs": self.inputs,
            "outputs": self.outputs,
            "ok": self.error is None,
            **{figure: self.figures.get(figure) for figure in FIGURES},
            "meets_budget": None if self.over_budget is None else not self.over_budget,
            "reason": self.reason or None,
        }

    @property
    def reason(self) -> str:
        return self.error.message if self.error else "; ".join(each.message for each in self.over_budget or ())


def plain_value(text: str) -> int | float | str:
    digits = text.removeprefix("-").replace(".", "", 1)
    if not (digits.isascii() and digits.isdigit()) or len(digits) > 18:
        return text
    return float(text) if "." in text else int(text)


def sweep_row(report: Report, variables: Mapping[str, str]) -> SweepRow:
    """`expect` plays no part, and no repairs are sought."""
    error = next((each for each in report.network.diagnostics if each.severity == "error"), None)
    over_budget = list(exceeded_ceilings(report, report.budget)) if report.budget and report.totals else None
    inputs, outputs = ([tensor.shape for tensor in tensors] for tensors in (report.inputs, report.outputs))
    return SweepRow(variables, inputs, outputs, figures_of(report), over_budget, error)


def sort_rows(rows: list[SweepRow], key: str, descending: bool) -> list[SweepRow]:
    """By a figure, a variable or `input`. Broken rows go last."""

    def value(row: SweepRow) -> Any:
        if key in row.variables:
            plain = plain_value(row.variables[key])
            return isinstance(plain, str), plain
        return list(row.inputs) if key == "input" else row.figures.get(key, 0)

    return sorted(sorted(rows, key=value, reverse=descending), key=lambda row: row.error is not None)
