"""`cnncalc convert`."""

from typing import Annotated

import typer

from ...analysis.report import Report
from ...convert.parts import Inexpressible
from ...convert.targets import TARGETS, convert_network
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import listed
from ...sources.opening import builtin_behind
from .. import options
from ..output import complain, deliver, notify

_TO_HELP = "`pytorch` for an `nn.Module`, or `spec`. The extension of `--output` can say it instead."


def command(
    spec: options.Spec,
    to: Annotated[
        str | None, typer.Option("--to", metavar="TARGET", help=_TO_HELP, autocompletion=lambda: list(TARGETS))
    ] = None,
    output: options.Output = None,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    blocks: options.Blocks = None,
) -> None:
    """Write a network as PyTorch code or as a spec."""
    if not to and not (output and any(output.suffix.lower() in suffixes for suffixes in TARGETS.values())):
        raise UsageError(Code.USAGE, "convert needs to know what to write", f"add --to {listed(TARGETS, 'or --to')}")
    target = options.choose_format(TARGETS, to, False, output)
    if builtin := builtin_behind(spec):
        notify(f"there is no file {spec} here, so this is the built-in {builtin}")
    blueprint, request = options.load(builtin or spec, input, set, layout, blocks)
    report = Report(blueprint, request)
    if not report.ok:
        complain(report.diagnostics)
        raise typer.Exit(1)
    try:
        text = convert_network(report.network, target)
    except Inexpressible as refusal:
        complain(refusal.diagnostics)
        raise typer.Exit(1) from None
    deliver(text, output, blueprint.paths)
    complain([each for each in report.diagnostics if each.code != Code.EXPECT_SKIPPED], after_output=not output)
