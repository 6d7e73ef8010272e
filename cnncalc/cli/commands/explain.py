"""`cnncalc explain`."""

from typing import Annotated

import typer

from ...analysis.explain.sections import explain
from ...analysis.report import Report
from ...render import explain as working
from ...render.table import title
from .. import options
from ..output import complain, deliver


def command(
    spec: options.Spec,
    layers: Annotated[
        options.Texts, typer.Argument(metavar="[LAYER]...", help="Layers or blocks; by default all.")
    ] = None,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(working.FORMATS)] = None,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Show each layer's formulas, with its numbers put in."""
    format = options.choose_format(working.FORMATS, format, False, output)
    report = Report(*options.load(spec, input, set, layout, blocks))
    sections, paths = explain(report, layers or ()), report.blueprint.paths
    if format == "text":
        deliver(lambda width: [title(report), [], *working.lines(sections, width)], output, paths, not report.ok)
    else:
        errors = [each.message for each in report.diagnostics if each.severity == "error"]
        deliver(getattr(working, format)(report.name, sections, errors), output, paths, not report.ok)
    complain(report.diagnostics, after_output=not output)
    raise typer.Exit(0 if report.ok else 1)
