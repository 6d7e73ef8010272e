"""`cnncalc list`."""

from typing import Annotated

import typer

from ...analysis.report import Report
from ...analysis.results import BuiltinSummary
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, quoted
from ...core.request import Request
from ...render.documents.builtins import builtins_document
from ...render.json import format_json
from ...sources.opening import open_builtin
from ...spec.builtins import builtin_names, builtin_path
from ..output import deliver_document, write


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
    builtins = [
        BuiltinSummary(
            key, report.name, report.network.description, report.network.citation, report.inputs[0].shape, report.totals
        )
        for key, report in reports.items()
        if report.totals
    ]
    if json:
        write(format_json({"builtins": [builtin.to_dict() for builtin in builtins]}))
    else:
        deliver_document(builtins_document(builtins), "table", output=None)
