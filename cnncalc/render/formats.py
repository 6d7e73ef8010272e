"""The formats of a report. Each is a module here with `render(report, view) -> str`."""

from importlib import import_module
from typing import NamedTuple

from ..analysis.report import Report

# With the extensions of `--output` that choose each.
FORMATS = {
    "table": (".txt",),
    "json": (".json",),
    "markdown": (".md", ".markdown"),
    "csv": (".csv",),
    "latex": (".tex",),
    "html": (".html", ".htm"),
}


class View(NamedTuple):
    """Which rows and columns to show."""

    depth: int | None = None
    columns: tuple[str, ...] = ()
    unfold: bool = False


def render(report: Report, format: str, view: View) -> str:
    text: str = import_module(f"{__package__}.{format}").render(report, view)
    return text
