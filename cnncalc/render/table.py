"""The report as a table for a terminal."""

from ..analysis.report import Report
from .columns import footnote, heading, layer_sheet, summary
from .diagnostics import diagnostic_lines
from .formats import View
from .sheet import printable
from .terminal import Line, paragraph, plain, table


def title(report: Report) -> Line:
    return [
        (printable(report.name), "bold"),
        (f"  {printable(heading(report))}".rstrip(), ""),
        (f"  ({printable(report.source)})", "dim"),
    ]


def lines(report: Report, view: View, width: int | None) -> list[Line]:
    page = [title(report), []]
    if report.network.nodes:
        page += [*table(layer_sheet(report, view), width), []]
    figures = summary(report)
    labels = max((len(figure.label) for figure in figures), default=0)
    values = max((len(f"{figure.value:,}") for figure in figures), default=0)
    for label, value, note in figures:
        page += paragraph(
            note, width, "dim", [(f"{label:<{labels}}  ", ""), (f"{value:>{values},}", "bold"), ("  ", "")]
        )
    return page + (paragraph(note, width, "yellow") if (note := footnote(report)) else [])


def with_diagnostics(report: Report, width: int | None) -> list[Line]:
    return lines(report, View(), width) + diagnostic_lines(report.diagnostics, width)


def render(report: Report, view: View) -> str:
    return plain(lines(report, view, None))
