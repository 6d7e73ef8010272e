"""`cnncalc explain`."""

from typing import Annotated

import typer

from ...analysis.explain.sections import explain
from ...analysis.report import Report
from ...render.documents.explain import explain_document
from ...render.formats import formats_named
from .. import options
from ..output import complain, deliver_document

_FORMATS = formats_named("text", "markdown", "latex")


def command(
    spec: options.Spec,
    layers: Annotated[
        options.Texts, typer.Argument(metavar="[LAYER]...", help="Layers or blocks; by default all.")
    ] = None,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Show each layer's formulas, with its numbers put in."""
    format = options.choose_format(_FORMATS, format, False, output)
    report = Report(*options.load(spec, input, set, layout, blocks))
    document = explain_document(report, explain(report, layers or ()))
    deliver_document(document, format, output, report.blueprint.paths, not report.ok)
    complain(report.diagnostics, after_output=not output)
    raise typer.Exit(0 if report.ok else 1)
