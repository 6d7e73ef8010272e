"""`cnncalc schema`."""

import json
from typing import Annotated

import typer

from ...render.report_schema import report_schema
from ...spec.schema import spec_schema
from .. import options
from ..output import deliver


def command(
    report: Annotated[bool, typer.Option("--report", help="The schema of the JSON report instead.")] = False,
    output: options.Output = None,
) -> None:
    """Print the JSON Schema of a spec, for editors."""
    deliver(json.dumps(report_schema() if report else spec_schema(), indent=1) + "\n", output)
