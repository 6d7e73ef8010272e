"""Functions that pick positions of a tensor."""

from functools import partial
from typing import Any

from .....core.codes import Code
from .....core.errors import SourceError
from .....core.shapes import with_axis
from ....operators import index_ops, shape_ops
from ....operators.tensors import Tensor, broadcast_shape, constant_tensor
from ....operators.traces import TraceBuilder
from .constants import constant, from_data, values_of
from .table import (
    UnsupportedArguments,
    add_function,
    add_without_macs,
    check_part_count,
    function,
    pytorch_error,
    whole_number,
)

_MASK_DTYPES = ("bool", "uint8")


def _take(builder: TraceBuilder, tensor: Tensor, axis: int, part: int | slice) -> Tensor:
    """Indexes one axis. A part of a constant along its first axis keeps its values."""
    taken = index_ops.slice_axis(builder, tensor, axis, part)
    values = values_of(tensor)
    if not values or builder.axis(tensor, axis) != 0 or taken is tensor:
        return taken
    row_length = len(values) // tensor.size(0)
    rows = [values[start : start + row_length] for start in range(0, len(values), row_length)]
    kept = rows[part] if isinstance(part, slice) else [rows[part]]
    taken.values = constant(taken.shape, [value for row in kept for value in row], tensor.dtype).values
    return taken


def _checked_slice(part: slice) -> slice:
    start, stop, step = [None if bound is None else whole_number(bound) for bound in (part.start, part.stop, part.step)]
    if step is not None and step < 1:
        hint = "torch.flip() reverses an axis"
        raise pytorch_error("the step of a slice must be greater than zero", hint)
    return slice(start, stop, step)


def _index(takes_tensors: bool, builder: TraceBuilder, tensor: Tensor, key: Any) -> Tensor:
    """Computes `tensor[key]` as PyTorch does: one axis after another, and last those that tensors index."""
    parts = list(key) if isinstance(key, tuple) else [key]
    stand_ins = [part if part is None or part is ... else index_ops.WHOLE_AXIS for part in parts]
    written_out = index_ops.without_ellipsis(builder, tensor, stand_ins)
    if ... in stand_ins:
        gap = stand_ins.index(...)
        parts[gap : gap + 1] = [index_ops.WHOLE_AXIS] * (len(written_out) - len(parts) + 1)
    indices: dict[int, Tensor] = {}
    axis = 0
    for part in parts:
        if isinstance(part, bool) or (isinstance(part, list | range | Tensor) and not takes_tensors):
            raise UnsupportedArguments("an index that picks no plain part")
        if part is None:
            tensor = shape_ops.unsqueeze(builder, tensor, [axis])
        elif isinstance(part, slice):
            tensor = _take(builder, tensor, axis, _checked_slice(part))
        elif isinstance(part, list | tuple | range) or (isinstance(part, Tensor) and (part.rank or not part.values)):
            indices[axis] = from_data(builder, part)
        else:
            tensor = _take(builder, tensor, axis, whole_number(part))
            continue
        axis += 1
    return _index_by_tensors(builder, tensor, indices) if indices else tensor


def _index_by_tensors(builder: TraceBuilder, tensor: Tensor, indices: dict[int, Tensor]) -> Tensor:
    for axis, index in indices.items():
        if index.dtype in _MASK_DTYPES:
            raise UnsupportedArguments("a mask, whose values decide the shape")
        if any(not -tensor.size(axis) <= position < tensor.size(axis) for position in index.values or ()):
            raise SourceError(Code.OUT_OF_RANGE, f"an index is past axis {axis} of {builder.describe(tensor)}")
    picked = broadcast_shape(*[index.shape for index in indices.values()])
    shape = [size for axis, size in enumerate(tensor.shape) if axis not in indices]
    are_adjacent = max(indices) - min(indices) + 1 == len(indices)
    start = min(indices) if are_adjacent else 0
    shape[start:start] = picked
    return add_without_macs(builder, "index", [tensor, *indices.values()], shape)


add_function("Tensor.getitem", partial(_index, True), is_method=False, is_view=True, may_leave_gaps=True)
add_function("Tensor.basic_getitem", partial(_index, False), is_method=False, is_view=True, may_leave_gaps=True)


@function("Tensor.put_by_tensors", is_method=False)
def _put_by_tensors(builder: TraceBuilder, tensor: Tensor, key: Any, values: Any) -> Tensor:
    """Computes `tensor[key] = values`, where the key has masks or indices. No shape depends on their values."""
    parts = list(key) if isinstance(key, tuple) else [key]
    parts = [from_data(builder, part) if isinstance(part, list) else part for part in parts]
    indices = [part for part in parts if isinstance(part, Tensor)]
    values = from_data(builder, values)
    if any(index.dtype in _MASK_DTYPES for index in indices):
        _check_masked_write(tensor, parts, values)
    else:
        # Constants of the same shapes give the shape of the part without adding a layer.
        stand_ins = tuple(_as_constant(part) if isinstance(part, Tensor) else part for part in parts)
        picked = _index(True, builder, constant_tensor(tensor.shape), stand_ins)
        if not _stretches_to(values, picked):
            raise UnsupportedArguments("values of another shape than the part")
    return add_without_macs(builder, "index_put", [tensor, *indices, values], tensor.shape)


def _as_constant(tensor: Tensor) -> Tensor:
    return constant_tensor(tensor.shape, tensor.values, tensor.dtype)


def _stretches_to(values: Tensor, part: Tensor) -> bool:
    """Whether broadcasting gives values the shape of a part."""
    sizes = zip(reversed(values.shape), reversed(part.shape))
    return values.rank <= part.rank and all(size in (1, whole) for size, whole in sizes)


def _check_masked_write(tensor: Tensor, parts: list[Any], values: Tensor) -> None:
    """Allows one value to be written under one mask, which has only whole axes before it."""
    *whole_axes, mask = parts
    if values.value_count != 1 or any(part != index_ops.WHOLE_AXIS for part in whole_axes):
        raise UnsupportedArguments("a mask, whose values decide the shape")
    if tensor.shape[len(whole_axes) :][: mask.rank] != mask.shape:
        raise UnsupportedArguments("a mask of another shape")


@function("select", is_view=True, may_leave_gaps=True)
def _select(builder: TraceBuilder, input: Tensor, dim: int, index: int) -> Tensor:
    return _take(builder, input, dim, whole_number(index))


@function("narrow", is_view=True, may_leave_gaps=True)
def _narrow(builder: TraceBuilder, input: Tensor, dim: int, start: int, length: int) -> Tensor:
    size = input.size(builder.axis(input, dim))
    start = whole_number(start) + size if start < 0 else whole_number(start)
    if not 0 <= start <= start + whole_number(length) <= size:
        raise SourceError(Code.OUT_OF_RANGE, f"narrow() reaches past axis {dim} of {builder.describe(input)}")
    return _take(builder, input, dim, slice(start, start + length))


@function("unbind", is_view=True, may_leave_gaps=True)
def _unbind(builder: TraceBuilder, input: Tensor, dim: int = 0) -> list[Tensor]:
    count = input.size(builder.axis(input, dim))
    check_part_count(count)
    return [_take(builder, input, dim, position) for position in range(count)]


@function("index_select")
def _index_select(builder: TraceBuilder, input: Tensor, dim: int, index: Tensor) -> Tensor:
    if index.rank > 1:
        raise SourceError(Code.RANK, f"index_select() needs a vector of indices, but gets {builder.describe(index)}")
    shape = with_axis(input.shape, builder.axis(input, dim), index.value_count)
    return add_without_macs(builder, "index_select", [input, index], shape, dim=dim)


def _check_same_rank(builder: TraceBuilder, input: Tensor, dim: int, index: Tensor) -> None:
    axis = builder.axis(input, dim)
    sizes = enumerate(zip(index.shape, input.shape))
    if index.rank != input.rank or any(size > limit for other, (size, limit) in sizes if other != axis):
        raise SourceError(Code.RANK, f"indices of {builder.describe(index)} do not suit {builder.describe(input)}")


@function("gather")
def _gather(builder: TraceBuilder, input: Tensor, dim: int, index: Tensor) -> Tensor:
    _check_same_rank(builder, input, dim, index)
    return add_without_macs(builder, "gather", [input, index], index.shape, dim=dim)


@function("scatter")
def _scatter(builder: TraceBuilder, input: Tensor, dim: int, index: Tensor, src: Any = None, value: Any = None) -> Any:
    _check_same_rank(builder, input, dim, index)
    if isinstance(src, Tensor):
        return add_without_macs(builder, "scatter", [input, index, src], input.shape, dim=dim)
    number = float(value if src is None else src)
    return add_without_macs(builder, "scatter", [input, index], input.shape, dim=dim, value=number)


@function("F.one_hot")
def _one_hot(builder: TraceBuilder, tensor: Tensor, num_classes: int) -> Tensor:
    if whole_number(num_classes) < 1:
        raise UnsupportedArguments("no num_classes, since the values then decide the shape")
    shape = (*tensor.shape, num_classes)
    return add_without_macs(builder, "one_hot", [tensor], shape, dtype="int64", num_classes=num_classes)


def _triangle(name: str, builder: TraceBuilder, input: Tensor, diagonal: int = 0) -> Tensor:
    builder.axis(input, -2)
    options = {"diagonal": diagonal} if diagonal else {}
    return add_without_macs(builder, name, [input], input.shape, **options)


add_function("tril", partial(_triangle, "tril"))
add_function("triu", partial(_triangle, "triu"))


@function("diag diag_embed")
def _diagonal_matrix(builder: TraceBuilder, input: Tensor, diagonal: int = 0) -> Tensor:
    (size,) = input.shape
    if diagonal:
        raise UnsupportedArguments("an offset")
    return add_without_macs(builder, "diag_embed", [input], (size, size))


@function("Tensor.unfold", is_view=True, may_leave_gaps=True)
def _windows(builder: TraceBuilder, input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    axis = builder.axis(input, dimension)
    if whole_number(size) > input.size(axis):
        raise SourceError(
            Code.OUT_OF_RANGE, f"a window of {size} is longer than axis {axis} of {builder.describe(input)}"
        )
    if whole_number(step) < 1:
        raise pytorch_error(f"unfold needs a step from 1, and gets {step}")
    window_count = (input.size(axis) - size) // step + 1
    shape = (*with_axis(input.shape, axis, window_count), size)
    return add_without_macs(builder, "unfold", [input], shape, dimension=dimension, size=size, step=step)
