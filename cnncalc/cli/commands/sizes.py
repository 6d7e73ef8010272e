"""`cnncalc sizes`."""

from typing import Annotated

import typer

from ...analysis.report import Report
from ...analysis.sizes import find_sizes
from ...render.documents.sizes import sizes_document
from ...render.formats import formats_named
from ...render.json import format_json
from .. import options
from ..output import complain, deliver, deliver_document

_FORMATS = formats_named("table", "json")


def command(
    spec: options.Spec,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Find every input size that works, as a rule."""
    format = options.choose_format(_FORMATS, format, json, output)
    report = Report(*options.load(spec, input, set, layout, blocks))
    sizes = find_sizes(report)
    failed = sizes.anchor is None
    if format == "json":
        deliver(format_json(sizes.to_dict()), output, report.blueprint.paths, failed)
    else:
        deliver_document(sizes_document(sizes), format, output, report.blueprint.paths, failed)
    if failed and (format != "json" or output):
        complain(report.network.diagnostics, after_output=not output)
    raise typer.Exit(int(failed))
