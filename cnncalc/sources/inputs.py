"""Reads the inputs and variables that a user gives in place of a source's own."""

from collections.abc import Mapping

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.request import Request
from ..core.shapes import Shape
from ..core.spans import SourceFile, Span
from ..spec.expressions.compiler import ExpressionCompiler
from ..spec.expressions.scope import Scope
from ..spec.expressions.work import WorkMeter
from ..spec.layout import InputShape, Layout, read_layout
from ..spec.parsing.document import parse_value
from .broken import BrokenBlueprint


def with_overrides(
    blueprint: Blueprint, inputs: Mapping[str | int, object], variables: Mapping[str, object], layout: str | None = None
) -> tuple[Blueprint, Request]:
    """Makes the request for these inputs and variables, and returns it with the blueprint to build.

    An input with two readings is an error of the network, as it is in a spec. The blueprint is then a broken one.
    """
    if layout and not inputs:
        message = "--layout is the axis order of --input, which is not given"
        raise UsageError(Code.USAGE, message, f"in a spec, write layout: {layout}")
    if not inputs:
        return blueprint, Request({}, variables)
    try:
        shapes = read_inputs(inputs, layout or blueprint.layout)
    except UsageError:
        raise
    except SourceError as error:
        error.at = Span(SourceFile("--input"))
        return BrokenBlueprint(blueprint.source, error, blueprint.paths), Request()
    return blueprint, Request(shapes, variables)


def read_inputs(inputs: Mapping[str | int, object], layout: str | None) -> dict[str | int, Shape]:
    """Converts shapes as users write them to channels-first tuples.

    Raises a plain `SourceError` for a shape that has two readings, and a `UsageError` for one that has none.
    """
    try:
        axis_order = read_layout(layout) if layout else Layout()
        return {key: _read_shape(written, axis_order) for key, written in inputs.items()}
    except SourceError as error:
        if error.code == Code.AMBIGUOUS:
            raise SourceError(error.code, error.message, error.hint) from None
        hint = error.hint
        if error.code in (Code.UNKNOWN_NAME, Code.BAD_EXPRESSION):
            hint = "write it as 3x224x224"
        raise UsageError(Code.USAGE, f"cannot read the input: {error.message}", hint) from None


def _read_shape(written: object, layout: Layout) -> Shape:
    meter = WorkMeter()
    compiler = ExpressionCompiler(meter, layout.channels_last)
    shape = InputShape(parse_value(written, "--input"), layout, compiler, where_layout_goes="with --layout")
    return shape.evaluate(Scope({}, meter))
