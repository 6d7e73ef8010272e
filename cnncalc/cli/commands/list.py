"""`cnncalc list`."""

from typing import Annotated

import typer

from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, quoted
from ...core.request import Request
from ...core.shapes import format_shape
from ...render.json import dumps
from ...render.sheet import Column, Sheet
from ...render.terminal import table
from ...sources.opening import open_builtin
from ...spec.builtins import builtin_names, builtin_path
from ..output import show, write

_COLUMNS = (
    Column("name", "name"),
    Column("network", "network", detail=True),
    *(Column(key, key, right=True) for key in ("input", "params", "MACs")),
)


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Print this one's source.", autocompletion=builtin_names)
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the built-in networks, or print one's source to start from."""
    if name:
        if not (path := builtin_path(name)):
            hint = did_you_mean(name, builtin_names(), "cnncalc list shows them", count=3)
            raise UsageError(Code.USAGE, f"there is no built-in {quoted(name)}", hint)
        write(path.read_text(encoding="utf-8"))
        return
    reports = {each: Report(open_builtin(each), Request()) for each in builtin_names()}
    networks = [(key, report, report.totals) for key, report in reports.items() if report.totals]
    if json:
        about = [
            {
                "name": key,
                "title": report.name,
                "description": report.network.description,
                "source": report.network.citation,
            }
            | {"input": report.inputs[0].shape, "totals": totals._asdict()}
            for key, report, totals in networks
        ]
        write(dumps({"builtins": about}))
    else:
        rows = [
            (key, report.name, format_shape(report.inputs[0].shape), totals.params, totals.macs)
            for key, report, totals in networks
        ]
        show(lambda width: table(Sheet(_COLUMNS, rows), width))
