"""States how one layer's receptive field follows from those of its inputs."""

from ...core.messages import listed
from ...core.node import Node
from ...core.shapes import axis_names, format_shape
from ...core.window import Window
from ...layers.reshaping import Flatten
from ..receptive_field import ReceptiveField
from ..report import Report
from ..unread_pixels import slides_windows
from .statements import Statement
from .traced import calculation_of, traced

MAX_INPUTS_SHOWN = 8


def field_statements(report: Report, node: Node) -> list[Statement]:
    """Explains the field of a layer that changes it."""
    field = report.receptive_fields[node]
    input_fields = [report.receptive_fields[input] for input in node.inputs]
    sized_fields = [input_field for input_field in input_fields if input_field.size]
    if not sized_fields:
        return []
    if field.size is None:
        return [Statement("field", note=_why_there_is_none(node, field))]
    statements = []
    is_unchanged = all((field.size, field.stride) == (other.size, other.stride) for other in sized_fields)
    if node.outcome.windows or not is_unchanged:
        statements = _textbook_recurrence(node, sized_fields[0], field) or [_widest_span(field, sized_fields)]
    if field.has_global_path and not all(other.has_global_path for other in sized_fields):
        note = f"{format_shape(field.size)} leaves out a path through a global layer, which also feeds each unit"
        statements.append(Statement("global", note=note))
    return statements


def _why_there_is_none(node: Node, field: ReceptiveField) -> str:
    if field.is_unknown:
        return "unknown: a path into this layer cannot be followed"
    if isinstance(node.layer, Flatten):
        return "none: a flattened vector has no positions"
    return "none from here on: this layer is global"


def _widest_span(field: ReceptiveField, input_fields: list[ReceptiveField]) -> Statement:
    size = format_shape(field.size or ())
    paths = listed(format_shape(input_field.size or ()) for input_field in input_fields[:MAX_INPUTS_SHOWN])
    return Statement("field", note=f"{size}, the widest span that one unit reaches, from {paths}")


def _textbook_recurrence(node: Node, before: ReceptiveField, after: ReceptiveField) -> list[Statement]:
    """States field + (kernel - 1) * effective stride. Empty where that does not hold, as after upsampling."""
    if not slides_windows(node) or before.stride is None or len(before.stride) != len(node.outcome.windows):
        return []
    if not all(isinstance(stride, int) for stride in before.stride):
        return []
    sizes = traced(before.size, "field")
    strides = traced(before.stride, "effective stride")
    windows = [Window(*map(traced, window, Window._fields)) for window in node.outcome.windows]
    new_sizes = [size + (window.extent - 1) * stride for size, window, stride in zip(sizes, windows, strides)]
    new_strides = [stride * window.stride for window, stride in zip(windows, strides)]
    if tuple(new_sizes) != after.size or tuple(new_strides) != after.stride:
        return []
    statements = []
    for axis, size, window, stride in zip(axis_names(node.rank)[1:], new_sizes, windows, new_strides):
        statements.append(Statement(f"{axis}: field", calculation_of(size)))
        if window.stride > 1:
            statements.append(Statement(f"{axis}: effective stride", calculation_of(stride)))
    return statements
