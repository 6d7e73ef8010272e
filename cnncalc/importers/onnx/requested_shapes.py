"""Converts the shapes that a user asks for to those of an ONNX file's inputs, which keep the file's axis order."""

from collections.abc import Sequence

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.request import Request, WrittenShape
from ...core.shapes import Shape, format_shape, to_channels_first, to_channels_last, without_axis
from .inputs import OnnxInput
from .model import DeclaredShape


def in_file_order(request: Request, inputs: Sequence[OnnxInput]) -> Request:
    """Makes the request for exactly the shapes of the input nodes."""
    shapes = dict(request.inputs)
    for position, input in enumerate(inputs):
        for key in (position, input.name):
            if key in request.written:
                shapes[key] = _shape_of_node(input, request.written[key], request.inputs[key])
    return request.with_inputs(shapes)


def _shape_of_node(input: OnnxInput, written: WrittenShape, channels_first: Shape) -> Shape:
    """Reads a shape in the file's order, or in the order that the user states. Fixed sizes may show another."""
    if input.shape is None:
        if written.ambiguity:
            raise written.ambiguity
        return channels_first
    if written.order_is_stated:
        readings = [channels_first, to_channels_last(channels_first)]
        if _likely_has_channels_last(input):
            readings.reverse()
    else:
        sizes = _without_batch_size(input, written.sizes)
        readings = [sizes, to_channels_last(sizes), to_channels_first(sizes)]

    input = input.given(readings[0])
    declared = input.sample_shape or ()
    if len(readings[0]) != len(declared):
        raise _rank_error(input, written.sizes)
    channel_axis = -1 if input.channels_last else 0
    if declared and input.channels_last is not None and readings[0][channel_axis] == declared[channel_axis]:
        return readings[0]
    return max(readings, key=lambda reading: _count_agreeing_sizes(reading, declared))


def _likely_has_channels_last(input: OnnxInput) -> bool:
    """Where the graph does not show it, the channels are at the end whose size is fixed."""
    if input.channels_last is not None:
        return input.channels_last
    shape = input.sample_shape or ()
    return len(shape) > 1 and isinstance(shape[0], str) and isinstance(shape[-1], int)


def _without_batch_size(input: OnnxInput, sizes: Shape) -> Shape:
    """Drops a batch size of 1, or the file's own, from a shape that has a size for every axis."""
    shape = input.shape or ()
    axis = input.batch_axis
    if axis is not None and len(sizes) == len(shape) and sizes[axis] in (1, shape[axis]):
        return without_axis(sizes, axis)
    return sizes


def _count_agreeing_sizes(reading: Shape, declared: DeclaredShape) -> int:
    return len([size for size, declared_size in zip(reading, declared) if size == declared_size])


def _rank_error(input: OnnxInput, sizes: Shape) -> UsageError:
    if not input.sample_shape:
        message = f"the input {input.name} is one value for each sample, but is given {format_shape(sizes)}"
        return UsageError(Code.USAGE, message, "leave it out")
    axes = f"{len(input.sample_shape)} axes, {input.shape_text()}"
    message = f"the input {input.name} has {axes}, but is given {format_shape(sizes)}"
    return UsageError(Code.USAGE, message, "give one sample's shape, without the batch axis")
