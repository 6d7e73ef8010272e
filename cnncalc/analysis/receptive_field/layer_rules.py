"""Says which operations each kind of layer is made of, for a tensor whose axes are not those of the input."""

from collections.abc import Sequence
from math import prod

from ...core.layer import axis_index
from ...core.node import Node
from ...core.shapes import Shape, to_channels_first, to_channels_last
from ...core.window import AdaptiveWindows, Interpolation, Window, offset_by
from ...layers.attention import ClassToken, Select, Tokens
from ...layers.convolution import Conv, Convolution
from ...layers.dense import Linear
from ...layers.imported.arithmetic import Reduce
from ...layers.imported.functions import Function
from ...layers.imported.rearranging import ChannelsLastFlatten, ChannelsLastReshape, StridedSlice
from ...layers.imported.sequences import DotProductAttention
from ...layers.imported.stated import BatchReshape, StatedOperation
from ...layers.joins import Concat, Matmul
from ...layers.norm import BatchNorm, GroupNorm, Lrn
from ...layers.pooling import AdaptivePooling, GlobalPooling
from ...layers.resampling import PixelShuffle, PixelUnshuffle
from ...layers.reshaping import ChannelShuffle, Flatten, Permute, Reshape, Slice, position_from_start
from .mixing import ChannelGroups
from .paths import Paths
from .patterns import UnknownField

_BATCH = 0
_CHANNELS = 1
FIRST_SPATIAL_AXIS = 2

_REDUCTIONS = (
    *(Function.SUM, Function.MEAN, Function.MAX, Function.MIN, Function.PROD, Function.VAR, Function.STD),
    *(Function.NORM, Function.LOGSUMEXP, Function.MEDIAN, Function.ANY, Function.ALL, Function.ARGMAX, Function.ARGMIN),
)
# The labels of the last two axes of each operand, and of the result.
_MATMUL_OPERANDS = (("row", "inner"), ("inner", "column"))
_ATTENTION_OPERANDS = (("row", "feature"), ("key", "feature"), ("key", "column"), ("row", "key"))
_PRODUCT = ("row", "column")


def shape_with_batch(node: Node) -> Shape:
    return node.batch_multiplier, *node.shape


def _with_batch(node_axes: Sequence[int]) -> list[int]:
    """Converts a node's axes, which leave out the batch axis, to those of `shape_with_batch`."""
    return [axis + 1 for axis in node_axes]


def apply_layer(paths: Paths, node: Node, index: int, offset: int) -> None:
    """Carries the paths through one input of a node. `offset` is where that input starts in a concatenation."""
    layer = node.layer
    shape = shape_with_batch(node)
    match layer:
        case Permute():
            paths.permute([_BATCH, *_with_batch([axis_index(axis, node.inputs[0].shape) for axis in layer.order])])
        case BatchReshape():
            before_batch = (layer.input_values_before_batch, layer.values_before_batch)
            _reshape(paths, shape, layer.channels_last, before_batch)
        case Reshape() | Flatten() | Tokens():
            _reshape(paths, shape, isinstance(layer, ChannelsLastReshape | ChannelsLastFlatten))
        case Concat():
            _concatenate(paths, shape, axis_index(layer.axis, node.shape) + 1, offset)
        case ClassToken():
            paths.place(FIRST_SPATIAL_AXIS, 1, shape[FIRST_SPATIAL_AXIS])
        case Select():
            position = position_from_start("position", layer.position, node.inputs[0].shape, axis=1)
            paths.slide(FIRST_SPATIAL_AXIS, offset_by(position), 1)
            paths.reshape(shape)
        case ChannelShuffle():
            paths.reshape((shape[_BATCH], layer.groups, shape[_CHANNELS] // layer.groups, *node.shape[1:]))
            paths.permute([0, 2, 1, *range(3, len(paths.shape))])
            paths.reshape(shape)
        case PixelShuffle():
            _shuffle_pixels(paths, shape, layer)
        case PixelUnshuffle():
            paths.mix([_CHANNELS], shape)  # the channels of a position count together, as on ordinary feature maps
            _slide_windows(paths, node, index)
        case Linear():
            paths.mix(_with_batch([axis_index(layer.axis or 0, node.shape)]), shape)
        case Reduce():
            _reduce(paths, _with_batch(layer.axes), shape)
        case GlobalPooling():
            _reduce(paths, range(FIRST_SPATIAL_AXIS, len(paths.shape)), shape)
        case AdaptivePooling():
            _pool_adaptively(paths, shape)
        case Matmul():
            _multiply_matrices(paths, _MATMUL_OPERANDS[index], shape)
        case DotProductAttention():
            _multiply_matrices(paths, _ATTENTION_OPERANDS[index], shape)
            if layer.causal and index > 0 and not paths.has_global_path:
                raise UnknownField
        case StatedOperation():
            _apply_operation(paths, layer, index, shape)
        case _ if layer.is_global:
            _reduce(paths, range(_CHANNELS, len(paths.shape)), (paths.shape[_BATCH],))
            paths.contract([_BATCH], range(len(shape)), shape)
        case _ if node.outcome.axis_maps is not None:
            _apply_to_feature_maps(paths, node, index)
        case _:
            raise UnknownField


def _reshape(paths: Paths, shape: Shape, channels_last: bool, before_batch: tuple[int, int] = (1, 1)) -> None:
    """Reshapes in the source's own order of values. `before_batch` says where its batch axis is, before and after."""
    if channels_last:
        paths.permute([_BATCH, *to_channels_last(range(1, len(paths.shape)))])
        shape = (shape[_BATCH], *to_channels_last(shape[1:]))
    old_before, new_before = before_batch
    if old_before > 1:
        paths.reshape((paths.shape[_BATCH], old_before, prod(paths.shape[1:]) // old_before))
        paths.permute([1, 0, 2])
    if new_before > 1:
        paths.reshape((new_before, shape[_BATCH], prod(shape[1:]) // new_before))
        paths.permute([1, 0, 2])
    paths.reshape(shape)
    if channels_last:
        paths.permute([_BATCH, *to_channels_first(range(1, len(shape)))])


def _concatenate(paths: Paths, shape: Shape, joined_axis: int, offset: int) -> None:
    paths.broadcast(_BATCH, shape[_BATCH])
    for axis in range(_CHANNELS, len(shape)):
        if axis == joined_axis:
            paths.place(axis, offset, shape[axis])
        elif paths.shape[axis] > shape[axis]:  # it is cropped to the centre
            paths.slide(axis, offset_by((paths.shape[axis] - shape[axis]) // 2), shape[axis])


def _shuffle_pixels(paths: Paths, shape: Shape, layer: PixelShuffle) -> None:
    batch, _, *sizes = paths.shape
    rank = len(sizes)
    block = (layer.factor,) * rank
    if layer.channels_innermost:
        paths.reshape((batch, prod(block), shape[_CHANNELS], *sizes))
        paths.permute([0, 2, 1, *range(3, len(paths.shape))])
    paths.reshape((batch, shape[_CHANNELS], *block, *sizes))
    order = [_BATCH, _CHANNELS]
    for block_axis in range(FIRST_SPATIAL_AXIS, FIRST_SPATIAL_AXIS + rank):
        order += [block_axis + rank, block_axis]
    paths.permute(order)
    paths.reshape(shape)


def _reduce(paths: Paths, axes: Sequence[int], shape: Shape) -> None:
    paths.mix(axes, (1,) * len(paths.shape))
    paths.reshape(shape)


def _pool_adaptively(paths: Paths, shape: Shape) -> None:
    spatial_axes = range(FIRST_SPATIAL_AXIS, len(shape))
    paths.mix([axis for axis in spatial_axes if shape[axis] == 1], shape)
    for axis in spatial_axes:
        paths.slide(axis, AdaptiveWindows(shape[axis], paths.shape[axis]), shape[axis])


def _multiply_matrices(paths: Paths, matrix_labels: tuple[str, str], shape: Shape) -> None:
    stacked_axes = range(len(shape) - 2)
    paths.contract([*stacked_axes, *matrix_labels], [*stacked_axes, *_PRODUCT], shape)


def _apply_to_feature_maps(paths: Paths, node: Node, index: int) -> None:
    """Applies a layer that has axis maps, which describe only what it does along the spatial axes."""
    shape = shape_with_batch(node)
    if len(paths.shape) < len(shape):  # a vector, which a join spreads over the positions
        paths.contract(range(len(paths.shape)), range(len(shape)), shape)
        return
    paths.broadcast(_BATCH, shape[_BATCH])
    if shape[_CHANNELS:]:
        _map_channels(paths, node)
    _slide_windows(paths, node, index)
    if node.outcome.normalised_axes:
        _normalise(paths, node)


def _slide_windows(paths: Paths, node: Node, index: int) -> None:
    if node.outcome.axis_maps:
        for axis, axis_map in enumerate(node.outcome.axis_maps[index], FIRST_SPATIAL_AXIS):
            paths.slide(axis, axis_map, node.shape[axis - 1])


def _map_channels(paths: Paths, node: Node) -> None:
    layer = node.layer
    old_channels = paths.shape[_CHANNELS]
    channels = node.shape[0]
    match layer:
        case Conv() if layer.table and paths.varies_along(_CHANNELS):
            raise UnknownField
        case Convolution() if layer.groups > 1:
            paths.slide(_CHANNELS, ChannelGroups(channels // layer.groups, old_channels // layer.groups), channels)
        case Convolution():
            paths.mix([_CHANNELS], shape_with_batch(node))
        case Slice() if axis_index(layer.axis, node.shape) == 0:
            paths.slide(_CHANNELS, offset_by(layer.start % old_channels), channels)
        case StridedSlice() if layer.axis == 0:
            paths.slide(_CHANNELS, Window(stride=layer.step, before=-layer.start), channels)
        case Lrn() if not layer.within_channel:
            paths.slide(_CHANNELS, layer.neighbours, channels)
        case _:
            paths.broadcast(_CHANNELS, channels)


def _normalise(paths: Paths, node: Node) -> None:
    layer = node.layer
    axes = _with_batch(node.outcome.normalised_axes)
    if isinstance(layer, BatchNorm):
        paths.normalise([_BATCH, *axes])
    elif isinstance(layer, GroupNorm):
        shape = paths.shape
        axis = axis_index(layer.axis, node.shape) + 1
        paths.reshape((*shape[:axis], layer.groups, shape[axis] // layer.groups, *shape[axis + 1 :]))
        paths.normalise([other for other in range(_CHANNELS, len(paths.shape)) if other != axis])
        paths.reshape(shape)
    else:
        paths.normalise(axes)


def _apply_operation(paths: Paths, layer: StatedOperation, index: int, shape: Shape) -> None:
    """Applies an imported operator. One whose reader left out what it needs stays unknown."""
    axes = _with_batch(layer.axes)
    if layer.argument("equation"):
        _apply_einsum(paths, layer, index, shape)
    elif layer.function is Function.EXPAND and len(paths.shape) == len(shape):
        paths.contract(range(len(shape)), range(len(shape)), shape)
    elif not axes or index > 0:
        raise UnknownField
    elif layer.function in _REDUCTIONS:
        _reduce_stated(paths, axes, shape)
    elif len(paths.shape) != len(shape):
        raise UnknownField
    else:
        for position, axis in enumerate(axes):
            _apply_along_axis(paths, layer, position, axis, shape[axis])


def _reduce_stated(paths: Paths, axes: list[int], shape: Shape) -> None:
    """Reduces axes where the reader then chose the result's order of axes, which only its sizes can confirm."""
    paths.mix(axes, (1,) * len(paths.shape))
    if not any(paths.parts):
        paths.shape = shape
    elif [size for size in paths.shape if size > 1] == [size for size in shape if size > 1]:
        paths.reshape(shape)
    else:
        raise UnknownField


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
