"""The result of the `layer` command."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ..explain.sections import Explanation
from ..report import JSON_FORMAT, Report
from .sharing import SharingRow
from .worked_values import WorkedExample


class LayerAnswer(NamedTuple):
    """One layer, worked out. The last three parts are there only if they were asked for."""

    report: Report
    has_counts: bool  # False if the number of filters was not given, so that only the sizes mean anything
    explanations: Sequence[Explanation]
    solutions: Sequence[dict[str, Any]]  # options that give the wanted size, of which `report` has the first
    sharing_rows: Sequence[SharingRow]
    worked: WorkedExample | None

    @property
    def ok(self) -> bool:
        return self.report.ok

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics to show beside the formulas, which already say which pixels go unread."""
        shown = [diagnostic for diagnostic in self.report.diagnostics if diagnostic.code != Code.UNREAD_PIXELS]
        return [diagnostic.without_lineless_span() for diagnostic in shown]

    def to_dict(self) -> dict[str, Any]:
        document = self.report.to_dict()
        if not self.has_counts:
            document.update(outputs=[], layers=[], totals=None, memory=None)
        statements = []
        for explanation in self.explanations:
            for statement in explanation.statements:
                statements.append({"layer": explanation.name, "label": statement.label, "text": statement.text})
        if statements:
            document["working"] = statements
        if self.solutions:
            document["solutions"] = self.solutions
        if self.sharing_rows:
            document["sharing"] = [row._asdict() for row in self.sharing_rows]
        if self.worked:
            document["values"] = self.worked.to_dict()
        return document


class NoLayerAnswer(NamedTuple):
    """Why there is no layer to show, as when no options give the wanted size."""

    diagnostic: Diagnostic

    @property
    def ok(self) -> bool:
        return False

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [self.diagnostic]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": JSON_FORMAT,
            "ok": False,
            "totals": None,
            "solutions": [],
            "diagnostics": [self.diagnostic.to_dict()],
        }
