"""`cnncalc draw`."""

from typing import Annotated

import typer

from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import listed, quoted
from ...render.figure import STYLES, figure
from ...render.figure.mermaid import flowchart
from .. import options
from ..output import complain, deliver

_FORMATS = {"svg": (".svg",), "mermaid": (".mmd", ".mermaid", ".md", ".markdown")}
_OTHER_PICTURES = (".png", ".pdf", ".jpg", ".jpeg", ".eps", ".gif", ".webp", ".tif", ".tiff", ".bmp", ".emf")
_STYLE_HELP = "`maps` draws feature maps to scale, and `graph` boxes and arrows. By default, whichever suits."


def command(
    spec: options.Spec,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    style: Annotated[
        str | None, typer.Option("--style", metavar="STYLE", help=_STYLE_HELP, autocompletion=lambda: list(STYLES))
    ] = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    output: options.Output = None,
    depth: options.Depth = None,
    title: Annotated[bool, typer.Option("--title/--no-title", help="Head the SVG with the name and totals.")] = True,
    blocks: options.Blocks = None,
) -> None:
    """Draw the network, as SVG or Mermaid."""
    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_PICTURES:
        hint = "write an .svg file; a browser, Inkscape or rsvg-convert turns that into other formats"
        raise UsageError(Code.USAGE, f"cnncalc does not write {suffix} files", hint)
    format, style = options.choose_format(_FORMATS, format, False, output), style and style.lower()
    if style is not None and style not in STYLES:
        raise UsageError(Code.USAGE, f"there is no style {quoted(style)}", f"choose {listed(STYLES, 'or')}")
    if format == "mermaid" and style == "maps":
        raise UsageError(Code.USAGE, "Mermaid has only the graph style", "write an .svg file for --style maps")
    blueprint, request = options.load(spec, input, set, layout, blocks)
    report = Report(blueprint, request)
    text = figure(report, style, depth, title) if format == "svg" else flowchart(report, depth)
    if format == "mermaid" and suffix in (".md", ".markdown"):
        text = f"```mermaid\n{text}```\n"
    deliver(text, output, blueprint.paths, not report.ok)
    complain(report.diagnostics, after_output=not output)
    raise typer.Exit(0 if report.ok else 1)
