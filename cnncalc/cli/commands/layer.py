"""`cnncalc layer`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...analysis.explain.sections import explain
from ...analysis.one_layer.sharing import compare_sharing
from ...analysis.report import JSON_FORMAT, Report
from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError, UsageError
from ...core.request import Request
from ...core.shapes import Shape
from ...render.documents.layer import layer_document, layer_options_document
from ...render.formats import formats_named
from ...render.json import format_json
from ...sources.opening import read_inputs
from .. import options
from ..layer.values import work_file
from ..layer.want import solve_for
from ..layer.words import OneLayer
from ..output import complain, deliver, deliver_document

CONTEXT = {"ignore_unknown_options": True}
_FORMATS = formats_named("text", "json")
_WORDS_HELP = "As in a spec: `--kernel 3` or `-k 3`, `--ceil`, `--no-bias`. The type alone lists them."
_WANT_HELP = "Solve for the kernel, stride and padding left open, to give this size, or `same`."


def command(
    type: Annotated[str, typer.Argument(metavar="TYPE", help="A layer type, such as `conv`.")],
    words: Annotated[options.Texts, typer.Argument(metavar="[--OPTION VALUE]...", help=_WORDS_HELP)] = None,
    input: Annotated[
        options.Texts, typer.Option("--input", "-i", metavar="SHAPE", help="The input; repeat it for a join.")
    ] = None,
    layout: options.Layout = None,
    want: Annotated[str | None, typer.Option("--want", metavar="SIZE", help=_WANT_HELP)] = None,
    sharing: Annotated[
        bool, typer.Option("--sharing", help="Compare fully connected, local and convolutional.")
    ] = False,
    values: Annotated[
        Path | None, typer.Option("--values", metavar="FILE", help="Work through an input and kernels.")
    ] = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
) -> None:
    """Work out one layer, with no file.

    For example: `cnncalc layer conv --input 3x224x224 --filters 64 --kernel 7 --stride 2 --padding 3`
    """
    json = options.choose_format(_FORMATS, format, json, output) == "json"
    layer, read = OneLayer(type, words or ()), [values] if values else []
    if not (input or values or words or want):
        deliver_document(layer_options_document(layer.kind.spelling.layer), "text", output=None)
        return
    shapes = list(read_inputs(Blueprint(), dict(enumerate(input or ())), layout).values())
    if not values and (len(shapes) < 2 if layer.kind.is_join else len(shapes) != 1):
        raise UsageError(
            Code.USAGE,
            f"{type} takes {'two or more' if layer.kind.is_join else 'one'} --input",
            "as in --input 3x32x32",
        )
    if want and values:
        raise UsageError(Code.USAGE, "--want and --values do not go together")
    try:
        answer = _Answer(layer, shapes, layout, want, sharing, values)
    except UsageError:
        raise
    except SourceError as fault:
        diagnostic = _placed(fault.diagnostic())
        if json:
            failure = {"ok": False, "totals": None, "solutions": [], "diagnostics": [diagnostic.to_dict()]}
            deliver(format_json({"format": JSON_FORMAT, **failure}), output, read, failed=True)
        if not json or output:
            complain([diagnostic])
        raise typer.Exit(1) from None
    if json:
        deliver(format_json(answer.to_dict()), output, read, not answer.report.ok)
    else:
        document = layer_document(answer.report, answer.sections, answer.solutions, answer.wirings, answer.worked)
        deliver_document(document, "text", output, read, not answer.report.ok)
    if not json or output:
        # The working already says which pixels go unread.
        complain(
            [_placed(each) for each in answer.report.diagnostics if each.code != Code.UNREAD_PIXELS],
            bool(answer.sections),
        )
    raise typer.Exit(0 if answer.report.ok else 1)


def _placed(diagnostic: Diagnostic) -> Diagnostic:
    return diagnostic if diagnostic.line else diagnostic._replace(at=None)


class _Answer:
    def __init__(
        self,
        layer: OneLayer,
        shapes: list[Shape],
        layout: str | None,
        want: str | None,
        sharing: bool,
        values: Path | None,
    ) -> None:
        self.solutions: list[dict[str, Any]] = []
        self.worked, self.has_counts = None, True
        if values:
            self.report, self.worked = work_file(layer, values, shapes[0] if shapes else None, layout)
        elif want:
            self.report, self.solutions, self.has_counts = solve_for(layer, shapes[0], want, layout)
        else:
            self.has_counts = not layer.lacks_filters
            stand_in = {} if self.has_counts else {"filters": shapes[0][0]}
            self.report = Report(layer.blueprint(shapes, layout, stand_in), Request())
        self.nodes = self.report.network.nodes
        self.wirings = compare_sharing(self.nodes[0]) if sharing and self.nodes and self.has_counts else []
        self.sections = explain(self.report)
        if not self.has_counts and self.sections:
            sizes = [
                each for each in self.sections[0].statements if each.label not in ("params", "MACs", "connections")
            ]
            self.sections = [self.sections[0]._replace(about="(give --filters for its counts)", statements=sizes)]

    def to_dict(self) -> dict[str, Any]:
        document = self.report.to_dict()
        if not self.has_counts:
            document |= {"outputs": [], "layers": [], "totals": None, "memory": None}
        statements = [(section.name, each) for section in self.sections for each in section.statements]
        parts = {
            "working": [{"layer": name, "label": each.label, "text": each.text} for name, each in statements],
            "solutions": self.solutions,
            "sharing": [each._asdict() for each in self.wirings],
            "values": self.worked and self.worked.to_dict(),
        }
        return document | {key: part for key, part in parts.items() if part}
