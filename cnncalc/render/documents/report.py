"""The document of `cnncalc show`."""

from collections.abc import Sequence

from ...analysis.report import Report
from ...core.shapes import Shape, format_shape
from ..document import DiagnosticList, Document, Heading, Paragraph, Prose
from .layer_table import TableOptions, layer_table
from .summary import report_summary


def report_document(report: Report, options: TableOptions, with_graphics: bool = False) -> Document:
    """Describes a network: its errors, its layers and its totals.

    `with_graphics` is for a page that is explored on a screen. It adds the description, a figure and bars, and the
    table's rows open. The totals then come first, because that table can be very long.
    """
    heading = report_heading(report)
    diagnostics = report_diagnostics(report)
    summary = report_summary(report)
    if not with_graphics:
        return [heading, diagnostics, layer_table(report, options), summary]

    from .report_graphics import layer_graphics, network_illustration  # slow to import

    description = Prose([Paragraph(line, "faint") for line in report.network.description.splitlines()])
    summary = summary._replace(graphic=network_illustration(report, options))
    return [heading, description, diagnostics, summary, *layer_graphics(report, options)]


def report_heading(report: Report) -> Heading:
    """Names a network, with the shapes that go in and come out."""
    if not report.inputs:
        return Heading(report.name, source=report.source)
    channels_last = report.network.channels_last
    inputs = _shapes_text(report.inputs, channels_last)
    outputs = _shapes_text(report.outputs, channels_last) or "?"
    return Heading(report.name, f"{inputs} → {outputs}", report.source)


def _shapes_text(tensors: Sequence[tuple[str, Shape]], channels_last: bool) -> str:
    """Lists shapes, with their names if there are several."""
    texts = []
    for name, shape in tensors:
        text = format_shape(shape, channels_last)
        texts.append(f"{name} {text}" if len(tensors) > 1 else text)
    return ", ".join(texts)


def report_diagnostics(report: Report) -> DiagnosticList:
    verdict = None if report.ok else Paragraph("This network has errors.", "error")
    return DiagnosticList(report.diagnostics, verdict)
