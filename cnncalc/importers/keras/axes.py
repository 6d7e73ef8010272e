"""Reads `--input` in the order in which a Keras model takes its axes."""

from collections.abc import Mapping

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.request import Request, WrittenShape
from ...core.shapes import Shape, format_shape, to_channels_first, to_channels_last

_IMAGE_RANK = 3
_IMAGE_CHANNELS = (1, 3)


def in_keras_order(shape: Shape, data_format: object) -> Shape:
    return shape if data_format == "channels_first" else to_channels_last(shape)


def settle_axes(request: Request, data_format: object, stated_ranks: Mapping[str | int, int]) -> Request:
    """Puts the shapes that the user typed channels first. `stated_ranks` are those of the inputs in the code."""
    inputs = dict(request.inputs)
    written = dict(request.written)
    for key, shape in request.written.items():
        if shape.order_is_stated:
            continue
        if key not in stated_ranks:
            _check_has_one_reading(shape, data_format)
        elif len(shape.sizes) == stated_ranks[key] + 1 and shape.sizes[0] == 1:
            shape = written[key] = shape._replace(sizes=shape.sizes[1:], has_batch_size=True)
        inputs[key] = shape.sizes if data_format == "channels_first" else to_channels_first(shape.sizes)
    return request._replace(inputs=inputs, written=written)


def _check_has_one_reading(shape: WrittenShape, data_format: object) -> None:
    """Refuses a shape that seems to have a batch size or its channels first, where the code cannot show which."""
    sizes = shape.sizes
    if shape.ambiguity and len(sizes) > _IMAGE_RANK and sizes[0] == 1:
        raise UsageError(Code.AMBIGUOUS, shape.ambiguity.message, shape.ambiguity.hint)
    if data_format == "channels_first" or len(sizes) != _IMAGE_RANK:
        return
    if sizes[0] in _IMAGE_CHANNELS and sizes[1] == sizes[2] > max(_IMAGE_CHANNELS):
        message = f"the model's channels come last, so {format_shape(sizes)} gives it {sizes[-1]}"
        hint = f"write --input {format_shape(to_channels_last(sizes), times='x')}, or state --layout"
        raise UsageError(Code.AMBIGUOUS, message, hint)
