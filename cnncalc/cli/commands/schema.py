"""`cnncalc schema`."""

import json
from typing import Annotated

import typer

from ...commands.schema import schema
from ..options import OutputOption
from ..output import output_text


def command(
    report: Annotated[bool, typer.Option("--report", help="The schema of the JSON report instead.")] = False,
    output: OutputOption = None,
) -> None:
    """Print the JSON Schema of a spec, for editors."""
    output_text(json.dumps(schema(of_report=report), indent=1) + "\n", output)
