"""Ways to run cnncalc that many tests share."""

import os
import subprocess
import sys
from pathlib import Path

from cnncalc.api import Report
from cnncalc.core.diagnostics import Fault
from cnncalc.core.source import Source
from cnncalc.sources import Refused, prepare
from cnncalc.spec.blueprint import SpecBlueprint

ROOT = Path(__file__).parent.parent


def blueprint_of(text):
    try:
        return SpecBlueprint.read(Source("net.yaml", text))
    except Fault as fault:
        return Refused("net.yaml", fault)


def report_of(text, input=None, **variables):
    """The report of a spec's text, broken or not."""
    return Report(*prepare(blueprint_of(text), {0: input} if input else {}, variables))


def run(*arguments, cwd=None, stdin=None, **environment):
    """The command line, as a process."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "NO_COLOR")}
    return subprocess.run(
        [sys.executable, "-m", "cnncalc", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        input=stdin,
        env=inherited | {"PYTHONIOENCODING": "utf-8"} | environment,
        timeout=120,
    )


def flow(input, *steps, top=""):
    """A spec with each step on a line of its own, from line 3."""
    return f"input: {input}\nlayers:\n" + "".join(f"  - {step}\n" for step in steps) + top


def good(text, input=None, **variables):
    report = report_of(text, input, **variables)
    assert report.ok, list(map(str, report.diagnostics))
    return report


def errors_of(text):
    return [each for each in report_of(text).diagnostics if each.severity == "error"]


def output_of(text):
    return good(text).outputs[0].shape
