"""The working behind each figure, from the same code that produced it."""

from collections.abc import Iterator, Sequence

from ...core.layer import Layer, Outcome, axis_index
from ...core.messages import listed
from ...core.network import Network
from ...core.node import Node
from ...core.shapes import Shape, axis_names, format_shape
from ...core.window import Window
from ...layers.convolution import Convolution
from ...layers.dense import Linear
from ...layers.pooling import WindowPooling
from ..receptive_field import ReceptiveField
from ..report import Report
from ..warnings import describe_unread
from .statements import Statement, StatementList
from .traced import calculation_of, traced


def traced_layer(layer: Layer, inputs: Sequence[Node]) -> tuple[Layer, list[Shape]]:
    numeric = (name for name, option in layer.options.items() if option.kind not in ("table", "axis", "order"))
    options = {name: traced(getattr(layer, name), name.replace("_", " ")) for name in numeric}
    if isinstance(layer, WindowPooling):
        options["stride"] = traced(layer.stride or layer.kernel, "stride")
    return layer.replace(**options), [tuple(map(traced, node.shape, _axis_words(layer, node.shape))) for node in inputs]


def _axis_words(layer: Layer, shape: Shape) -> tuple[str, ...]:
    """An imported transformer keeps its features last, where the usual names would mislead."""
    if isinstance(layer, Linear) and (mixed := axis_index(layer.axis or 0, shape)):
        return tuple("features" if axis == mixed else "positions" for axis in range(len(shape)))
    return axis_names(len(shape))


def formulas_of(report: Report, node: Node) -> list[Statement]:
    layer, shapes = traced_layer(node.layer, node.inputs)
    outcome, lines = layer.infer(*shapes), StatementList()
    _sizes(lines, node, outcome)
    if isinstance(layer, Convolution) and layer.groups > 1:
        lines.state(
            "groups", layer.per_group(shapes[0][0]), "the channels that each filter reads", "channels of a group"
        )
    _counts(lines, report.network, node, outcome)
    for statement in _receptive_field(report, node):
        lines.add(statement)
    if not lines.statements:
        same = node.inputs and node.shape == node.inputs[0].shape
        return [
            Statement(
                "output", note=f"{'the shape is unchanged' if same else 'nothing to work out'}; no weights, no MACs"
            )
        ]
    return lines.statements


def _sizes(lines: StatementList, node: Node, outcome: Outcome) -> None:
    names = axis_names(len(outcome.shape))
    for name, window in zip(names[1:], outcome.windows):
        before = calculation_of(window.before)
        if before.operator == "floor":
            lines.add(Statement(f"{name}: padding", before.operands[0], "in all, for same; an odd pixel goes after"))
            lines.result_names[before.operands[0]] = "padding in all"
        for end, padding in (("before", window.before), ("after", window.after)):
            if calculation_of(padding).operator:
                lines.state(f"{name}: {end}", padding, name="padding" if window.before == window.after else end)
    for name, size in zip(names, outcome.shape):
        if calculation_of(size).operator:
            lines.state(name, size, name=f"output {name}")
    windows = node.outcome.windows if node.outcome.axis_maps == (node.outcome.windows,) else ()
    slides = zip(names[1:], windows, node.inputs[0].shape[1:] if windows else (), node.shape[1:])
    if unread := [part for name, window, old, new in slides if (part := describe_unread(old, {(window, new)}, name))]:
        lines.add(Statement("unread", note=f"no window of this layer reads {listed(unread)}"))


def _counts(lines: StatementList, network: Network, node: Node, outcome: Outcome) -> None:
    counts = network.counts[node]
    owner = network.shares_with(node)
    for label, counted, is_buffer in (("params", counts.params, False), ("buffers", counts.buffers, True)):
        if size := sum(
            [weight_shape.size for weight_shape in outcome.weight_shapes if weight_shape.buffer == is_buffer]
        ):
            note = "frozen, so not trainable" if not is_buffer and counted and not counts.trainable else ""
            if not (note or is_buffer or outcome.weight_shapes[0].fan_in) and outcome.weight_shapes[0].biases:
                note = "a weight and a bias for each"
            if counted != size:
                where = f"shared with {owner.name}" if owner else "shared in part"
                note = f"{where}, so {counted:,} are counted here"
            lines.state(label, size, note)
    for label, count in (("MACs", outcome.macs), ("connections", outcome.connections)):
        if count:
            lines.state(label, count * traced(node.batch_multiplier, "copies") if node.batch_multiplier > 1 else count)


def _receptive_field(report: Report, node: Node) -> Iterator[Statement]:
    field, before = (
        report.receptive_fields[node],
        [each for source in node.inputs if (each := report.receptive_fields[source])],
    )
    if field is None and before:
        yield Statement("field", note="none from here on: this layer is global or rearranges positions")
    elif field and (node.outcome.windows or any(field != each for each in before)):
        steps = list(_through_windows(node, before[0], field))
        if steps:
            yield from steps
        else:
            paths = listed(format_shape(each.size) for each in before[:8])
            yield Statement(
                "field", note=f"{format_shape(field.size)}, the widest span that one unit reaches, from {paths}"
            )


def _through_windows(node: Node, before: ReceptiveField, field: ReceptiveField) -> Iterator[Statement]:
    """The textbook recurrence, where it holds: after upsampling the field depends on the position."""
    windows = node.outcome.windows
    if node.outcome.axis_maps != (windows,) or not all(isinstance(stride, int) for stride in before.stride):
        return
    sizes, strides = traced(before.size, "field"), traced(before.stride, "effective stride")
    named = [Window(*map(traced, window, Window._fields)) for window in windows]
    grown = [size + (window.extent - 1) * stride for size, window, stride in zip(sizes, named, strides)]
    if tuple(grown) == field.size:
        for name, size, window, stride in zip(axis_names(len(node.shape))[1:], grown, named, strides):
            yield Statement(f"{name}: field", calculation_of(size))
            if window.stride > 1:
                yield Statement(f"{name}: effective stride", calculation_of(stride * window.stride))
