"""`cnncalc draw`."""

from typing import Annotated

import typer

from ...commands.draw import draw
from ...commands.options import ReportOptions
from ...core.codes import Code
from ...core.errors import UsageError
from ...render.figure import STYLES
from ..formats import choose_format, format_option
from ..options import (
    BlocksOption,
    DepthOption,
    InputOption,
    LayoutOption,
    OutputOption,
    RunOption,
    SpecArgument,
    VariablesOption,
    parse_inputs,
    parse_variables,
)
from ..output import exit_with, output_text, print_diagnostics_after

_MARKDOWN_SUFFIXES = (".md", ".markdown")
_FORMATS = {"svg": (".svg",), "mermaid": (".mmd", ".mermaid", *_MARKDOWN_SUFFIXES)}
_OTHER_IMAGE_SUFFIXES = (".png", ".pdf", ".jpg", ".jpeg", ".eps", ".gif", ".webp", ".tif", ".tiff", ".bmp", ".emf")
_STYLE_HELP = "`maps` draws feature maps to scale, and `graph` boxes and arrows. By default, whichever suits."
_STYLE = typer.Option("--style", metavar="STYLE", help=_STYLE_HELP, autocompletion=lambda: list(STYLES))


def command(
    spec: SpecArgument,
    inputs: InputOption = None,
    variables: VariablesOption = None,
    layout: LayoutOption = None,
    style: Annotated[str | None, _STYLE] = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
    depth: DepthOption = None,
    title: Annotated[bool, typer.Option("--title/--no-title", help="Head the SVG with the name and totals.")] = True,
    blocks: BlocksOption = None,
    run: RunOption = False,
) -> None:
    """Draw the network, as SVG or Mermaid."""
    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_IMAGE_SUFFIXES:
        hint = "write an .svg file; a browser, Inkscape or rsvg-convert turns that into other formats"
        raise UsageError(Code.USAGE, f"cnncalc does not write {suffix} files", hint)
    format = choose_format(_FORMATS, format, output)
    options = ReportOptions(
        inputs=parse_inputs(inputs), variables=parse_variables(variables), layout=layout, blocks=blocks or (), run=run
    )
    report, text = draw(spec, options, mermaid=format == "mermaid", style=style, depth=depth, title=title)
    if format == "mermaid" and suffix in _MARKDOWN_SUFFIXES:
        text = f"```mermaid\n{text}```\n"
    output_text(text, output, report.blueprint.paths, report.ok)
    print_diagnostics_after(report.diagnostics, format, output)
    exit_with(report.ok)
