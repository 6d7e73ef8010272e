"""`cnncalc show`."""

from typing import Annotated

import typer

from ...analysis.memory import usage_of
from ...analysis.report import Report
from ...render.formats import FORMATS, View, render
from ...sources.opening import builtin_behind
from .. import options
from ..output import complain, deliver, notify

_COLUMNS_HELP = "Columns, such as `name,output,params`, or `+flops` to add one. A wrong name lists them all."


def command(
    spec: options.Spec,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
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
    format = options.choose_format(FORMATS, format, json, output)
    view, usage = View(depth, tuple(columns or ()), unfold), usage_of(dtype, batch, optimizer)
    if builtin := builtin_behind(spec):
        notify(f"there is no file {spec} here, so this is the built-in {builtin}")
    blueprint, request = options.load(builtin or spec, input, set, layout, blocks)
    report = Report(blueprint, request, usage, options.codes_of(ignore), options.ceilings_of(budget))
    if format == "table":
        from ...render.table import lines

        deliver(lambda width: lines(report, view, width), output, blueprint.paths, not report.ok)
    else:
        deliver(render(report, format, view), output, blueprint.paths, not report.ok)
    if format != "json" or output:
        complain(report.diagnostics, after_output=not output)
    raise typer.Exit(0 if report.passes(strict) else 1)
