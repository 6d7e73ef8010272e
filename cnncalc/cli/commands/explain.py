"""`cnncalc explain`."""

from typing import Annotated

import typer

from ...commands.explain import explain
from ...commands.options import ReportOptions
from ...render.documents.explain import explain_document
from ...render.formats import formats_named
from ..formats import choose_format, format_option
from ..options import (
    BlocksOption,
    InputOption,
    LayoutOption,
    OutputOption,
    RunOption,
    SpecArgument,
    Texts,
    VariablesOption,
    parse_inputs,
    parse_variables,
)
from ..output import exit_with, output_document, print_diagnostics_after

_FORMATS = formats_named("text", "markdown", "latex")


def command(
    spec: SpecArgument,
    layers: Annotated[Texts, typer.Argument(metavar="[LAYER]...", help="Layers or blocks; by default all.")] = None,
    inputs: InputOption = None,
    variables: VariablesOption = None,
    layout: LayoutOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
    blocks: BlocksOption = None,
    run: RunOption = False,
) -> None:
    """Show each layer's formulas, with its numbers put in."""
    format = choose_format(_FORMATS, format, output)
    options = ReportOptions(
        inputs=parse_inputs(inputs), variables=parse_variables(variables), layout=layout, blocks=blocks or (), run=run
    )
    report, explanations = explain(spec, options, layers=layers or ())
    output_document(explain_document(report, explanations), format, output, report.blueprint.paths, report.ok)
    print_diagnostics_after(report.diagnostics, format, output)
    exit_with(report.ok)
