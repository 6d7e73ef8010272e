"""Says which operations an imported operator is made of, where no layer of the spec language stands for it."""

from typing import NamedTuple

from ...core.shapes import Shape, to_channels_last
from ...core.window import Interpolation, Window, offset_by
from ...layers.imported.functions import Function
from ...layers.imported.stated import StatedOperation
from .paths import BATCH, CHANNELS, FIRST_SPATIAL_AXIS, Paths, axes_with_batch
from .patterns import UnknownField

_BATCH_OF_IMAGES_RANK = 4
_REDUCTIONS = (
    *(Function.SUM, Function.MEAN, Function.MAX, Function.MIN, Function.PROD, Function.VAR, Function.STD),
    *(Function.NORM, Function.LOGSUMEXP, Function.MEDIAN, Function.ANY, Function.ALL, Function.ARGMAX, Function.ARGMIN),
)


def apply_operation(paths: Paths, layer: StatedOperation, index: int, shape: Shape) -> None:
    """Applies an imported operator. One whose reader left out what it needs stays unknown."""
    axes = axes_with_batch(layer.axes)
    if layer.argument("equation"):
        _apply_einsum(paths, layer, index, shape)
    elif layer.function is Function.EXPAND and len(paths.shape) == len(shape):
        paths.contract(range(len(shape)), range(len(shape)), shape)
    elif layer.function is Function.UNFOLD:
        _unfold(paths, layer, shape)
    elif layer.function is Function.IM2COL:
        _im2col(paths, layer, shape)
    elif not axes or index > 0:
        raise UnknownField
    elif layer.function in _REDUCTIONS:
        _reduce(paths, axes, shape, layer.channels_last)
    elif len(paths.shape) != len(shape):
        raise UnknownField
    else:
        for position, axis in enumerate(axes):
            _apply_along_axis(paths, layer, position, axis, shape[axis])


def _reduce(paths: Paths, axes: list[int], shape: Shape, channels_last: bool) -> None:
    """Reduces axes where the reader then chose the result's batch axis, which only the sizes can confirm."""
    paths.mix(axes, (1,) * len(paths.shape))
    if not any(paths.parts):
        paths.shape = shape
    elif _long_axes(paths.shape, channels_last) == _long_axes(shape, channels_last):
        paths.reshape_as_source(shape, channels_last)
    else:
        raise UnknownField


def _long_axes(shape: Shape, channels_last: bool) -> list[int]:
    """Lists the sizes above 1, in the source's order."""
    if channels_last:
        shape = (shape[BATCH], *to_channels_last(shape[CHANNELS:]))
    return [size for size in shape if size > 1]


def _unfold(paths: Paths, layer: StatedOperation, shape: Shape) -> None:
    """Cuts one axis into windows, whose positions make a new last axis."""
    if len(shape) != len(paths.shape) + 1 or layer.channels_last:
        raise UnknownField
    axis = layer.argument("dimension") % len(paths.shape)
    _split_into_windows(paths, axis, Window(layer.argument("size"), layer.argument("step")))
    others = [other for other in range(len(shape)) if other != axis + 1]
    paths.permute([*others, axis + 1])


def _im2col(paths: Paths, layer: StatedOperation, shape: Shape) -> None:
    """Lists the windows of a batch of images, each as a column of all its channels and taps."""
    if len(paths.shape) != _BATCH_OF_IMAGES_RANK or len(shape) != _BATCH_OF_IMAGES_RANK - 1:
        raise UnknownField
    options = [layer.argument(name) for name in ("kernel_size", "stride", "dilation", "padding", "padding")]
    vertical, horizontal = map(Window, *options)
    _split_into_windows(paths, FIRST_SPATIAL_AXIS + 1, horizontal)
    _split_into_windows(paths, FIRST_SPATIAL_AXIS, vertical)
    paths.permute([0, 1, 3, 5, 2, 4])  # the taps go before the windows
    paths.reshape(shape)


def _split_into_windows(paths: Paths, axis: int, window: Window) -> None:
    """Makes two axes of one: which window, and which of its taps."""
    shape = paths.shape
    count = window.output(shape[axis])
    paths.slide(axis, _WindowsEndToEnd(window), count * window.kernel)
    paths.reshape((*shape[:axis], count, window.kernel, *shape[axis + 1 :]))


class _WindowsEndToEnd(NamedTuple):
    """The map that lists the taps of one window after those of another."""

    window: Window

    @property
    def period(self) -> tuple[int, int]:
        return self.window.kernel, self.window.stride

    def input_positions(self, position: int) -> range:
        window_index, tap = divmod(position, self.window.kernel)
        return self.window.input_positions(window_index)[tap : tap + 1]


def _apply_along_axis(paths: Paths, layer: StatedOperation, position: int, axis: int, length: int) -> None:
    """Applies an operator along the axis at this `position` among its own, which becomes `length` long."""
    match layer.function:
        case Function.FLIP:
            paths.flip(axis)
        case Function.ROLL if layer.argument("shifts"):
            paths.roll(axis, layer.argument("shifts")[position])
        case Function.TILE:
            paths.tile(axis, length)
        case Function.REPEAT if layer.argument("repeats"):
            paths.slide(axis, Interpolation(outputs=layer.argument("repeats")[position], inputs=1), length)
        case Function.PAD if layer.argument("padding"):
            before, _ = layer.argument("padding")[position]
            paths.slide(axis, offset_by(-before), length)
        case Function.CUMSUM:
            paths.mix([axis], paths.shape)
            if not paths.has_global_path:
                raise UnknownField  # each sum reads only those before it
        case _:
            raise UnknownField


def _apply_einsum(paths: Paths, layer: StatedOperation, index: int, shape: Shape) -> None:
    operands, result = layer.argument("equation").split("->")
    constant_positions = {constant.position for constant in layer.constants}
    terms = [term for position, term in enumerate(operands.split(",")) if position not in constant_positions]
    labels = list(terms[index])
    if len(labels) < len(paths.shape):  # the tensor has no batch axis
        labels.insert(0, "no batch")
    new_labels = list(result)
    if len(new_labels) < len(shape):
        new_labels.insert(0, "no batch")
    paths.contract(labels, new_labels, shape)
