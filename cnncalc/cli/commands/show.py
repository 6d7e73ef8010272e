"""`cnncalc show`."""

from typing import Annotated

import typer

from ...analysis.memory import usage_of
from ...analysis.report import Report
from ...render.documents.layer_table import TableOptions
from ...render.documents.report import report_document
from ...render.formats import FORMATS_WITH_GRAPHICS, REPORT_FORMATS
from ...sources.opening import builtin_behind
from .. import options
from ..output import complain, deliver, deliver_document, notify

_COLUMNS_HELP = "Columns, such as `name,output,params`, or `+flops` to add one. A wrong name lists them all."


def command(
    spec: options.Spec,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(REPORT_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    depth: options.Depth = None,
    unfold: Annotated[
        bool, typer.Option("--unfold", help="Give every layer a row, norms and activations too.")
    ] = False,
    columns: Annotated[options.Texts, typer.Option("--columns", metavar="NAMES", help=_COLUMNS_HELP)] = None,
    dtype: options.Dtype = None,
    batch: options.Batch = 1,
    optimizer: options.Optimizer = None,
    budget: options.Budget = None,
    strict: options.Strict = False,
    ignore: options.Ignore = None,
    blocks: options.Blocks = None,
) -> None:
    """Print each layer's output shape, parameters, connections and MACs."""
    format = options.choose_format(REPORT_FORMATS, format, json, output)
    table_options = TableOptions(depth, tuple(columns or ()), unfold)
    usage = usage_of(dtype, batch, optimizer)
    if builtin := builtin_behind(spec):
        notify(f"there is no file {spec} here, so this is the built-in {builtin}")
    blueprint, request = options.load(builtin or spec, input, set, layout, blocks)
    report = Report(blueprint, request, usage, options.codes_of(ignore), options.ceilings_of(budget))
    if format == "json":
        from ...render.json import format_json

        deliver(format_json(report.to_dict()), output, blueprint.paths, not report.ok)
    else:
        document = report_document(report, table_options, with_graphics=format in FORMATS_WITH_GRAPHICS)
        deliver_document(document, format, output, blueprint.paths, not report.ok)
    if format != "json" or output:
        complain(report.diagnostics, after_output=not output)
    raise typer.Exit(0 if report.passes(strict) else 1)
