"""Operators that rearrange, cut, pad or join tensors. On static tensors they add no layer."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import floor, prod
from typing import TypeVar

from ...core.diagnostics import Fault
from ...core.layer import Layer, with_axis
from ...core.shapes import Shape, format_shape
from ...layers.attention import Tokens
from ...layers.general import Constant, Operation, Parameter, Refold, StridedSlice
from ...layers.joins import Concat
from ...layers.resampling import Upsample
from ...layers.reshaping import ChannelShuffle, Flatten, Pad, Permute, Reshape, Slice
from .recorder import Graph
from .tensors import Tensor, output_of, split_lead, static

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


def likely_lead(graph: Graph, shape: Shape) -> int | None:
    """Any choice gives the same counts. This one gives the shapes that people expect."""
    if len(shape) < 2:
        return 0 if shape == (graph.batch,) else None
    return 1 if len(shape) == 3 and shape[0] != graph.batch == shape[1] else 0


def viewed(graph: Graph, tensor: Tensor, lead: int | None, shape: Shape | None = None) -> Tensor:
    """The same values as the output of a node that leaves out the axis `lead`, perhaps in another `shape`."""
    shape = tensor.shape if shape is None else shape
    inner, fold = split_lead(shape, lead)
    node = tensor.node
    if node is None:
        if not tensor.counts:
            return graph.add(Constant(shape=inner, fold=fold), (), lead)
        values = sum(each.size for each in tensor.stored if each.kind != "constant")
        return graph.add(Parameter(shape=inner, fold=fold, values=values), (), lead, [tensor])
    if (node.shape, node.fold) == (inner, fold):
        return Tensor(shape, node, lead)
    if node.layer.storage == "view" and node.group is graph.scopes[-1].group:
        return viewed(graph, Tensor(shape, node.inputs[0]), lead)  # one reshape does for two in a row
    layer: Layer
    if fold != node.fold or not inner:
        layer = Refold(shape=inner, fold=fold)
    elif len(inner) == 1:
        layer = Flatten()
    else:
        layer = Tokens() if len(inner) == 2 < len(node.shape) and inner[0] == node.shape[0] else Reshape(shape=inner)
    return graph.add(layer, [tensor], lead)


def as_node(graph: Graph, tensor: Tensor, *axes: int) -> Tensor:
    """As the output of a node whose shape has these axes."""
    lead = tensor.lead if tensor.node else likely_lead(graph, tensor.shape)
    if lead in axes:
        return viewed(graph, tensor, None)
    return tensor if tensor.node else viewed(graph, tensor, lead)


def settled(graph: Graph, tensor: Tensor) -> Tensor:
    """Finds the batch axis again after an operator that worked along it."""
    lost = tensor.node and tensor.lead is None and tensor.rank > 1 and tensor.shape[0] == graph.batch
    return viewed(graph, tensor, 0) if lost else tensor


def as_output(graph: Graph, tensor: Tensor) -> Tensor:
    """With a shape that holds all of one sample's values."""
    if tensor.node and tensor.lead is not None and tensor.shape[tensor.lead] == graph.batch:
        return tensor
    lead = likely_lead(graph, tensor.shape)
    return viewed(graph, tensor, lead if lead is not None and tensor.shape[lead] == graph.batch else None)


def reshape(graph: Graph, tensor: Tensor, sizes: Sequence[int]) -> Tensor:
    """One size may be -1."""
    shape, stated = tuple(sizes), prod([size for size in sizes if size != -1])
    if -1 in shape and stated and tensor.size % stated == 0:
        shape = with_axis(shape, shape.index(-1), tensor.size // stated)
    if prod(shape) != tensor.size or min(shape, default=0) < 0:
        if tensor.lead == 0 and len(shape) > 1 and shape[0] in (tensor.shape[0], -1) and stated > 0:
            return graph.add(Reshape(shape=shape[1:]), [tensor], 0)  # which says what is wrong
        message = (
            f"{graph.name_for('reshape')} cannot make {format_shape(shape)} of the {tensor.size} values of {tensor}"
        )
        raise Fault("reshape-mismatch", message)
    if tensor.node is None:
        return static(shape, [tensor])
    if shuffled := _channel_shuffle(graph, tensor, shape):
        return shuffled
    lead = likely_lead(graph, shape)
    if tensor.lead is not None:
        before, fold = prod(tensor.shape[: tensor.lead]), tensor.shape[tensor.lead]
        same = (axis for axis, size in enumerate(shape) if size == fold and prod(shape[:axis]) == before)
        if fold == graph.batch or (lead is not None and shape[lead] != graph.batch):
            lead = next(same, lead)
    return viewed(graph, tensor, lead, shape)


def _channel_shuffle(graph: Graph, tensor: Tensor, shape: Shape) -> Tensor | None:
    """Where a reshape to `shape` ends one that is written out. As one layer, it keeps the receptive field."""
    swap = tensor.node
    if not swap or not isinstance(swap.layer, Permute) or swap.layer.order != (1, 0, *range(2, len(swap.shape))):
        return None
    grouped = swap.inputs[0]
    if not isinstance(grouped.layer, Reshape) or tensor.lead != 0 or len(shape) < 3 or grouped.shape[2:] != shape[2:]:
        return None
    source = output_of(grouped.inputs[0], 0)
    return graph.add(ChannelShuffle(groups=grouped.shape[0]), [source], 0) if source.shape == shape else None


def permute(graph: Graph, tensor: Tensor, axes: Sequence[int]) -> Tensor:
    axes = [tensor.axis(axis) for axis in axes]
    if sorted(axes) != list(range(tensor.rank)):
        raise Fault("rank", f"{graph.name_for('permute')}'s order {tuple(axes)} does not suit {tensor}")
    node = tensor.node
    if node is None:
        return static([tensor.shape[axis] for axis in axes], [tensor])
    lead = None if tensor.lead is None else axes.index(tensor.lead)
    order = tuple([tensor.inner(axis) for axis in axes if axis != tensor.lead])
    unmoved = tuple(range(len(order)))
    if order == unmoved:
        return output_of(node, lead)
    if isinstance(node.layer, Permute) and tuple([node.layer.order[axis] for axis in order]) == unmoved:
        return output_of(node.inputs[0], lead)
    return graph.add(Permute(order=order), [tensor], lead)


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
    options = {"axis": tensor.inner(axis), "start": kept.start, "stop": kept[-1] + 1}
    layer = Slice(**options) if kept.step == 1 else StridedSlice(**options, step=kept.step)
    return settled(graph, graph.add(layer, [tensor], tensor.lead))


def select(graph: Graph, tensor: Tensor, axis: int, position: int) -> Tensor:
    axis = tensor.axis(axis)
    if not -tensor.shape[axis] <= position < tensor.shape[axis]:
        raise Fault("out-of-range", f"there is no position {position} along axis {axis} of {tensor}")
    part = cut(graph, tensor, axis, slice(position, position + 1 or None))
    return reshape(graph, part, split_lead(tensor.shape, axis)[0])


def split(graph: Graph, tensor: Tensor, axis: int, sizes: int | Sequence[int]) -> list[Tensor]:
    """Into parts of these sizes, or of one size and a rest."""
    whole = tensor.shape[tensor.axis(axis)]
    if isinstance(sizes, int):
        sizes = [min(sizes, whole - start) for start in range(0, whole, sizes)]
    if sum(sizes) != whole:
        raise Fault("out-of-range", f"parts of {sum(sizes)} in all do not make up axis {axis} of {tensor}")
    return [cut(graph, tensor, axis, slice(stop - size, stop)) for size, stop in zip(sizes, accumulate(sizes))]


def aligned(graph: Graph, tensors: Sequence[Tensor], *axes: int, broadcasts: bool = True) -> list[Tensor]:
    """With as many axes each, as nodes that all leave out the same one, which is none of `axes`."""
    rank = max([each.rank for each in tensors])
    shapes = [(1,) * (rank - each.rank) + each.shape for each in tensors]
    leads = [each.lead + rank - each.rank for each in tensors if each.lead is not None]
    lead = min(leads, default=None)
    if lead is not None:
        folds = {shape[lead] for shape in shapes}
        if lead in axes or len(folds - {1} if broadcasts else folds) > 1:
            lead = None
    return [viewed(graph, each, lead, shape) for each, shape in zip(tensors, shapes)]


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
    return settled(graph, graph.add(Concat(axis=inner or "channels"), tensors, tensors[0].lead))


def stack(graph: Graph, tensors: Sequence[Tensor], axis: int) -> Tensor:
    axis = tensors[0].axis(axis, 1)
    parts = [reshape(graph, each, (*each.shape[:axis], 1, *each.shape[axis:])) for each in tensors]
    return concat(graph, parts, axis)


def pad(graph: Graph, tensor: Tensor, pairs: Sequence[tuple[int, int]]) -> Tensor:
    """`pairs` are before and after, for every axis."""
    if not any(map(any, pairs)):
        return tensor
    if tensor.lead == 0 and not any(map(any, pairs[:2])):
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
        raise Fault("empty-output", f"{graph.name_for(function)} would give {format_shape(shape)}")
    first = next((each for each in tensors if each.node), None)
    if not macs and (first is None or 0 in shape):
        return static(shape, tensors)
    lead = likely_lead(graph, shape)
    if first and first.lead is not None and first.rank == len(shape) and shape[first.lead] == first.shape[first.lead]:
        lead = first.lead
    inner, fold = split_lead(shape, lead)
    layer = Operation(function=function, shape=inner, fold=fold, macs=macs // fold)
    return graph.add(layer, [as_node(graph, each) for each in tensors if each.counts], lead)
