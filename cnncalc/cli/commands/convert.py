"""`cnncalc convert`."""

from typing import Annotated

import typer

from ...analysis.parts import Inexpressible
from ...analysis.report import Report
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError, UsageError
from ...core.messages import listed
from ...core.network import Network
from ...core.request import Request
from ...core.spans import SourceFile
from ...sources.opening import Refused, builtin_behind
from ...spec.blueprint import SpecBlueprint
from .. import options
from ..output import complain, deliver, notify

TARGETS = {"pytorch": (".py",), "spec": (".yaml", ".yml")}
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
        text = converted(report.network, target)
    except Inexpressible as refusal:
        complain(refusal.diagnostics)
        raise typer.Exit(1) from None
    deliver(text, output, blueprint.paths)
    complain([each for each in report.diagnostics if each.code != Code.EXPECT_SKIPPED], after_output=not output)


def converted(network: Network, target: str) -> str:
    """Raises `Inexpressible`. A spec is read back, and refused unless it has the network's figures."""
    if not network.inputs:
        hint = "convert a spec that includes it and has layers"
        raise Inexpressible([Diagnostic(Code.STRUCTURE, f"{network.source} has blocks, but no network", hint)])
    if target == "pytorch":
        from ...convert import pytorch

        return pytorch.render(network)
    from ...convert import spec
    from ...convert.spec.comparison import check_same_figures

    text = spec.render(network)
    try:
        written = SpecBlueprint.read(SourceFile("the written spec", text)).build(Request())
    except SourceError as fault:
        written = Refused("the written spec", fault).build(Request())
    check_same_figures(network, written)
    return text
