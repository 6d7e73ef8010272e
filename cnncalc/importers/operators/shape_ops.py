"""Operators that rearrange, cut, pad or join tensors. On static tensors they add no layer."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import floor, prod
from typing import TypeVar

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.shapes import Shape, format_shape, with_axis
from ...layers.attention import Tokens
from ...layers.general import Constant, Operation, Parameter, Refold, StridedSlice
from ...layers.joins import Concat
from ...layers.resampling import Upsample
from ...layers.reshaping import ChannelShuffle, Flatten, Pad, Permute, Reshape, Slice
from .recorder import Graph
from .tensors import Tensor, output_of, split_batch_axis, static

T = TypeVar("T")


def tidy(values: Sequence[T]) -> T | tuple[T, ...]:
    """An option for each axis as a spec would give it: one number where the axes agree."""
    return values[0] if len(set(values)) == 1 and not isinstance(values[0], tuple) else tuple(values)


def exact(number: float) -> int | Fraction:
    """As it was probably typed."""
    ratio = Fraction(number).limit_denominator(10_000)
    return int(ratio) if ratio.denominator == 1 else ratio


def margins(pairs: Sequence[tuple[int, int]]) -> int | tuple[int, int] | tuple[int | tuple[int, int], ...]:
    return tidy([before if before == after else (before, after) for before, after in pairs])


def guess_batch_axis(graph: Graph, shape: Shape) -> int | None:
    """Any choice gives the same counts. This one gives the shapes that people expect."""
    if len(shape) < 2:
        return 0 if shape == (graph.batch,) else None
    return 1 if len(shape) == 3 and shape[0] != graph.batch == shape[1] else 0


def viewed(graph: Graph, tensor: Tensor, batch_axis: int | None, shape: Shape | None = None) -> Tensor:
    """The same values as the output of a node that leaves out the axis `batch_axis`, perhaps in another `shape`."""
    shape = tensor.shape if shape is None else shape
    inner, fold = split_batch_axis(shape, batch_axis)
    node = tensor.node
    if node is None:
        if not tensor.counts:
            return graph.add(Constant(shape=inner, batch_multiplier=fold), (), batch_axis)
        values = sum(each.size for each in tensor.stored if each.kind != "constant")
        return graph.add(Parameter(shape=inner, batch_multiplier=fold, values=values), (), batch_axis, [tensor])
    if (node.outcome.shape, node.batch_multiplier) == (inner, fold):
        return Tensor(shape, node, batch_axis)
    if node.layer.storage == "view" and node.group is graph.scopes[-1].group:
        return viewed(graph, Tensor(shape, node.inputs[0]), batch_axis)  # one reshape does for two in a row
    layer: Layer
    if fold != node.batch_multiplier or not inner:
        layer = Refold(shape=inner, batch_multiplier=fold)
    elif len(inner) == 1:
        layer = Flatten()
    else:
        layer = (
            Tokens()
            if len(inner) == 2 < len(node.outcome.shape) and inner[0] == node.outcome.shape[0]
            else Reshape(shape=inner)
        )
    return graph.add(layer, [tensor], batch_axis)


def as_node(graph: Graph, tensor: Tensor, *axes: int) -> Tensor:
    """As the output of a node whose shape has these axes."""
    batch_axis = tensor.batch_axis if tensor.node else guess_batch_axis(graph, tensor.shape)
    if batch_axis in axes:
        return viewed(graph, tensor, None)
    return tensor if tensor.node else viewed(graph, tensor, batch_axis)


def settled(graph: Graph, tensor: Tensor) -> Tensor:
    """Finds the batch axis again after an operator that worked along it."""
    lost = tensor.node and tensor.batch_axis is None and tensor.rank > 1 and tensor.shape[0] == graph.batch
    return viewed(graph, tensor, 0) if lost else tensor


def as_output(graph: Graph, tensor: Tensor) -> Tensor:
    """With a shape that holds all of one sample's values."""
    if tensor.node and tensor.batch_axis is not None and tensor.shape[tensor.batch_axis] == graph.batch:
        return tensor
    batch_axis = guess_batch_axis(graph, tensor.shape)
    return viewed(
        graph, tensor, batch_axis if batch_axis is not None and tensor.shape[batch_axis] == graph.batch else None
    )


def reshape(graph: Graph, tensor: Tensor, sizes: Sequence[int]) -> Tensor:
    """One size may be -1."""
    shape, stated = tuple(sizes), prod([size for size in sizes if size != -1])
    if -1 in shape and stated and tensor.size % stated == 0:
        shape = with_axis(shape, shape.index(-1), tensor.size // stated)
    if prod(shape) != tensor.size or min(shape, default=0) < 0:
        if tensor.batch_axis == 0 and len(shape) > 1 and shape[0] in (tensor.shape[0], -1) and stated > 0:
            return graph.add(Reshape(shape=shape[1:]), [tensor], 0)  # which says what is wrong
        message = (
            f"{graph.name_for('reshape')} cannot make {format_shape(shape)} of the {tensor.size} values of {tensor}"
        )
        raise SourceError(Code.RESHAPE_MISMATCH, message)
    if tensor.node is None:
        return static(shape, [tensor])
    if shuffled := _channel_shuffle(graph, tensor, shape):
        return shuffled
    batch_axis = guess_batch_axis(graph, shape)
    if tensor.batch_axis is not None:
        before, fold = prod(tensor.shape[: tensor.batch_axis]), tensor.shape[tensor.batch_axis]
        same = (axis for axis, size in enumerate(shape) if size == fold and prod(shape[:axis]) == before)
        if fold == graph.batch or (batch_axis is not None and shape[batch_axis] != graph.batch):
            batch_axis = next(same, batch_axis)
    return viewed(graph, tensor, batch_axis, shape)


def _channel_shuffle(graph: Graph, tensor: Tensor, shape: Shape) -> Tensor | None:
    """Where a reshape to `shape` ends one that is written out. As one layer, it keeps the receptive field."""
    swap = tensor.node
    if (
        not swap
        or not isinstance(swap.layer, Permute)
        or swap.layer.order != (1, 0, *range(2, len(swap.outcome.shape)))
    ):
        return None
    grouped = swap.inputs[0]
    if (
        not isinstance(grouped.layer, Reshape)
        or tensor.batch_axis != 0
        or len(shape) < 3
        or grouped.outcome.shape[2:] != shape[2:]
    ):
        return None
    source = output_of(grouped.inputs[0], 0)
    return graph.add(ChannelShuffle(groups=grouped.outcome.shape[0]), [source], 0) if source.shape == shape else None


def permute(graph: Graph, tensor: Tensor, axes: Sequence[int]) -> Tensor:
    axes = [tensor.axis(axis) for axis in axes]
    if sorted(axes) != list(range(tensor.rank)):
        raise SourceError(Code.RANK, f"{graph.name_for('permute')}'s order {tuple(axes)} does not suit {tensor}")
    node = tensor.node
    if node is None:
        return static([tensor.shape[axis] for axis in axes], [tensor])
    batch_axis = None if tensor.batch_axis is None else axes.index(tensor.batch_axis)
    order = tuple([tensor.inner(axis) for axis in axes if axis != tensor.batch_axis])
    unmoved = tuple(range(len(order)))
    if order == unmoved:
        return output_of(node, batch_axis)
    if isinstance(node.layer, Permute) and tuple([node.layer.order[axis] for axis in order]) == unmoved:
        return output_of(node.inputs[0], batch_axis)
    return graph.add(Permute(order=order), [tensor], batch_axis)


def transpose(graph: Graph, tensor: Tensor, first: int = -2, second: int = -1) -> Tensor:
    swapped = {tensor.axis(first): second, tensor.axis(second): first}
    return permute(graph, tensor, [swapped.get(axis, axis) for axis in range(tensor.rank)])


def cut(graph: Graph, tensor: Tensor, axis: int, part: slice) -> Tensor:
    axis = tensor.axis(axis)
    kept = range(tensor.shape[axis])[part]
    shape = with_axis(tensor.shape, axis, len(kept))
    if tensor.node is None or not kept:
        return static(shape, [tensor])
    if kept.step < 0:
        return operation(graph, "flip", [tensor], shape)
    if shape == tensor.shape:
        return tensor
    tensor = as_node(graph, tensor, axis)
    inner, stop = tensor.inner(axis), kept[-1] + 1
    layer: Slice | StridedSlice = Slice(axis=inner, start=kept.start, stop=stop)
    if kept.step != 1:
        layer = StridedSlice(axis=inner, start=kept.start, stop=stop, step=kept.step)
    return settled(graph, graph.add(layer, [tensor], tensor.batch_axis))


def select(graph: Graph, tensor: Tensor, axis: int, position: int) -> Tensor:
    axis = tensor.axis(axis)
    if not -tensor.shape[axis] <= position < tensor.shape[axis]:
        raise SourceError(Code.OUT_OF_RANGE, f"there is no position {position} along axis {axis} of {tensor}")
    part = cut(graph, tensor, axis, slice(position, position + 1 or None))
    return reshape(graph, part, split_batch_axis(tensor.shape, axis)[0])


def split(graph: Graph, tensor: Tensor, axis: int, sizes: int | Sequence[int]) -> list[Tensor]:
    """Into parts of these sizes, or of one size and a rest."""
    whole = tensor.shape[tensor.axis(axis)]
    if isinstance(sizes, int):
        sizes = [min(sizes, whole - start) for start in range(0, whole, sizes)]
    if sum(sizes) != whole:
        raise SourceError(Code.OUT_OF_RANGE, f"parts of {sum(sizes)} in all do not make up axis {axis} of {tensor}")
    return [cut(graph, tensor, axis, slice(stop - size, stop)) for size, stop in zip(sizes, accumulate(sizes))]


def aligned(graph: Graph, tensors: Sequence[Tensor], *axes: int, broadcasts: bool = True) -> list[Tensor]:
    """With as many axes each, as nodes that all leave out the same one, which is none of `axes`."""
    rank = max([each.rank for each in tensors])
    shapes = [(1,) * (rank - each.rank) + each.shape for each in tensors]
    leads = [each.batch_axis + rank - each.rank for each in tensors if each.batch_axis is not None]
    batch_axis = min(leads, default=None)
    if batch_axis is not None:
        folds = {shape[batch_axis] for shape in shapes}
        if batch_axis in axes or len(folds - {1} if broadcasts else folds) > 1:
            batch_axis = None
    return [viewed(graph, each, batch_axis, shape) for each, shape in zip(tensors, shapes)]


def concat(graph: Graph, tensors: Sequence[Tensor], axis: int) -> Tensor:
    tensors = [each for each in tensors if each.size] or tensors[:1]
    first = tensors[0]
    if len(tensors) == 1:
        return first
    axis = first.axis(axis)
    if any(each.rank != first.rank for each in tensors):
        return graph.add(Concat(), [viewed(graph, each, None) for each in tensors], None)  # which says what is wrong
    if not any(each.node for each in tensors):
        return static(with_axis(first.shape, axis, sum(each.shape[axis] for each in tensors)), tensors)
    tensors = aligned(graph, tensors, axis, broadcasts=False)
    inner = tensors[0].inner(axis)
    return settled(graph, graph.add(Concat(axis=inner or "channels"), tensors, tensors[0].batch_axis))


def stack(graph: Graph, tensors: Sequence[Tensor], axis: int) -> Tensor:
    axis = tensors[0].axis(axis, 1)
    parts = [reshape(graph, each, (*each.shape[:axis], 1, *each.shape[axis:])) for each in tensors]
    return concat(graph, parts, axis)


def pad(graph: Graph, tensor: Tensor, pairs: Sequence[tuple[int, int]]) -> Tensor:
    """`pairs` are before and after, for every axis."""
    if not any(map(any, pairs)):
        return tensor
    if tensor.batch_axis == 0 and not any(map(any, pairs[:2])):
        return graph.add(Pad(padding=margins(pairs[2:])), [tensor], 0)
    return operation(graph, "pad", [tensor], [size + sum(pair) for size, pair in zip(tensor.shape, pairs)])


def resize(graph: Graph, tensor: Tensor, mode: str, sizes: Sequence[int], scales: Sequence[float] = ()) -> Tensor:
    """The axes after the batch and the channels, to `sizes` or else by `scales`."""
    old = tensor.shape[2:]
    sizes = sizes or [floor(size * scale) for size, scale in zip(old, scales)]
    if tensor.node is None:
        return static((*tensor.shape[:2], *sizes), [tensor])
    ratios = [exact(scale) for scale in scales]
    if ratios and [floor(size * ratio) for size, ratio in zip(old, ratios)] == list(sizes):
        layer = Upsample(scale=tidy(ratios), mode=mode)
    else:
        layer = Upsample(size=tidy(sizes), mode=mode)
    return graph.add(layer, [viewed(graph, tensor, 0)], 0)


def operation(graph: Graph, function: str, tensors: Sequence[Tensor], sizes: Sequence[int], macs: int = 0) -> Tensor:
    """An operator that no other layer stands for, whose output has these sizes."""
    shape = tuple(sizes)
    if min(shape, default=0) < 0:
        raise SourceError(Code.EMPTY_OUTPUT, f"{graph.name_for(function)} would give {format_shape(shape)}")
    first = next((each for each in tensors if each.node), None)
    if not macs and (first is None or 0 in shape):
        return static(shape, tensors)
    batch_axis = guess_batch_axis(graph, shape)
    if (
        first
        and first.batch_axis is not None
        and first.rank == len(shape)
        and shape[first.batch_axis] == first.shape[first.batch_axis]
    ):
        batch_axis = first.batch_axis
    inner, fold = split_batch_axis(shape, batch_axis)
    layer = Operation(function=function, shape=inner, batch_multiplier=fold, macs=macs // fold)
    return graph.add(layer, [as_node(graph, each) for each in tensors if each.counts], batch_axis)
