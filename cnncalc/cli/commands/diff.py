"""`cnncalc diff`."""

from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ...analysis.diff import Allowance, Diff
from ...analysis.memory import usage_of
from ...analysis.report import Report
from ...analysis.results import DiffResult
from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import quoted
from ...core.quantities import parse_amount
from ...render.documents.diff import diff_document
from ...render.formats import formats_named
from ...render.json import format_json
from ...sources.opening import open_source, with_overrides
from ...spec.assertions import ceiling
from .. import options
from ..output import complain, deliver, deliver_document

_FORMATS = formats_named("table", "json", "markdown")
_PATHS_HELP = "The old and the new network; or with `--against`, files and folders, by default this one."
_AGAINST = typer.Option("--against", metavar="GIT_REF", help="Compare with the same paths at this commit.")
_MAX_INCREASE = typer.Option(
    "--max-increase", metavar="FIGURE=AMOUNT", help="Exit 1 above this: `macs=5%` or `params=100K`."
)


def command(
    paths: Annotated[
        options.Texts,
        typer.Argument(metavar="OLD NEW | PATH...", help=_PATHS_HELP, autocompletion=options.complete_spec),
    ] = None,
    against: Annotated[str | None, _AGAINST] = None,
    max_increase: Annotated[options.Texts, _MAX_INCREASE] = None,
    exclude: options.Exclude = None,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    dtype: options.Dtype = None,
    batch: options.Batch = 1,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Show the layers that differ between two networks, and what that costs."""
    paths = paths or ["."]
    format = options.choose_format(_FORMATS, format, json, output)
    allowances = [_allowance(*pair) for pair in options.assignments(max_increase, "--max-increase", "macs=5%").items()]
    inputs, variables, usage = options.inputs_of(input), options.variables_of(set), usage_of(dtype, batch, None)

    def report(blueprint: Blueprint | None) -> Report | None:
        return Report(*with_overrides(blueprint, inputs, variables, layout), usage) if blueprint else None

    if against is not None:
        from ...sources.history import versions

        pairs = versions([Path(path) for path in paths], against, exclude or (), blocks or ())
        diffs = [Diff(report(old), report(new), allowances, renamed) for old, new, renamed in pairs]
    elif len(paths) == 2:
        old, new = (report(open_source(path, blocks or ())) for path in paths)
        diffs = [Diff(old, new, allowances)]
    else:
        raise UsageError(
            Code.USAGE, "diff takes two networks, or paths and --against", "as in cnncalc diff net.yaml --against main"
        )
    read = [path for diff in diffs for side in (diff.old, diff.new) if side for path in side.blueprint.paths]
    diffs = [
        diff
        for diff in diffs
        if diff.diagnostics or (diff.before and diff.after) or (against and (diff.before or diff.after))
    ]
    if not diffs:
        raise UsageError(Code.USAGE, f"there is no network to compare in {', '.join(paths)}")
    ok = all(diff.ok for diff in diffs)
    if format == "json":
        deliver(format_json(DiffResult(diffs, read).to_dict()), output, read)
    else:
        deliver_document(diff_document(diffs, totals_first=format == "markdown"), format, output, read)
    if format != "json" or output:
        complain([each for diff in diffs for each in diff.diagnostics], after_output=not output)
    raise typer.Exit(0 if ok else 1)


def _allowance(figure: str, text: str) -> Allowance:
    if not text.endswith("%"):
        limit = ceiling(figure, text)
        return Allowance(limit.figure, Fraction(limit.value), False, text)
    amount = parse_amount(text[:-1])
    if not amount or amount.tolerance:
        raise UsageError(Code.USAGE, f"{quoted(text)} is not a percentage", "as in --max-increase macs=5%")
    return Allowance(ceiling(figure, "0").figure, amount.value / 100, True, text)
