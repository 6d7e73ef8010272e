"""Functions that reshape, reorder, join, cut or repeat tensors."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

from .....core.codes import Code
from .....core.errors import SourceError
from .....core.messages import listed
from .....core.open_sizes import is_open
from .....core.shapes import ceil_div, format_shape, with_axis
from ....operators import index_ops, join_ops, shape_ops, stated_ops
from ....operators.tensors import Tensor
from ....operators.traces import TraceBuilder
from ..tensor_state import can_view
from .constants import constant, values_of
from .table import (
    Permuted,
    UnsupportedArguments,
    add_function,
    check_part_count,
    function,
    pytorch_error,
    tensor_argument,
    whole_number,
    whole_numbers,
)

_KEEP = -1  # as a size in `expand`


def _check_view(tensor: Tensor, memory_order: Sequence[int], result: Tensor) -> None:
    if not can_view(tensor.shape, memory_order, result.shape):
        hint = "use reshape(), or call contiguous() first"
        raise pytorch_error("view() cannot merge axes that permute() or transpose() has put out of order", hint)


@function("Tensor.view", is_view=True, checks_view=_check_view)
@function("reshape", is_view=True)
def _reshape(builder: TraceBuilder, input: Tensor, *sizes: Any, shape: Any = (), size: Any = ()) -> Tensor:
    new_sizes = whole_numbers(sizes or shape or size)
    if new_sizes.count(shape_ops.THE_REST) > 1:
        raise pytorch_error("only one size of a reshape can be -1")
    return shape_ops.reshape(builder, input, new_sizes)


@function("Tensor.view_as", is_view=True, checks_view=_check_view)
@function("Tensor.reshape_as", is_view=True)
def _reshape_as(builder: TraceBuilder, input: Tensor, other: Tensor) -> Tensor:
    return shape_ops.reshape(builder, input, other.shape)


@function("flatten", is_view=True, hands_on_input=True)
def _flatten(builder: TraceBuilder, input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    return shape_ops.flatten(builder, input, whole_number(start_dim), whole_number(end_dim))


@function("unflatten", is_view=True)
def _unflatten(builder: TraceBuilder, input: Tensor, dim: int, sizes: Any) -> Tensor:
    axis = builder.axis(input, dim)
    return _reshape(builder, input, *input.shape[:axis], *sizes, *input.shape[axis + 1 :])


@function("squeeze", is_view=True)
def _squeeze(builder: TraceBuilder, input: Tensor, dim: Any = None) -> Tensor:
    axes = range(input.rank) if dim is None else [builder.axis(input, axis) for axis in whole_numbers(dim)]
    return shape_ops.squeeze(builder, input, [axis for axis in axes if input.rank and input.size(axis) == 1])


@function("unsqueeze", is_view=True)
def _unsqueeze(builder: TraceBuilder, input: Tensor, dim: int) -> Tensor:
    return shape_ops.unsqueeze(builder, input, [whole_number(dim)])


@function("permute", is_view=True)
def _permute(builder: TraceBuilder, input: Tensor, *axes: Any, dims: Any = ()) -> Permuted:
    order = [builder.axis(input, axis) for axis in whole_numbers(axes or dims)]
    return Permuted(shape_ops.permute(builder, input, order), order)


@function("transpose swapaxes swapdims", is_view=True)
def _transpose(builder: TraceBuilder, input: Tensor, dim0: int, dim1: int) -> Permuted:
    return _permute(builder, input, shape_ops.swapped_order(builder, input, dim0, dim1))


@function("Tensor.reversed_axes", is_method=False, is_view=True)
def _reverse_axes(builder: TraceBuilder, input: Tensor) -> Permuted:
    return _permute(builder, input, list(reversed(range(input.rank))))


@function("t", is_view=True)
def _transpose_matrix(builder: TraceBuilder, input: Tensor) -> Permuted:
    if input.rank > 2:
        raise SourceError(Code.RANK, f"t() needs a matrix, but gets {builder.describe(input)}")
    return _reverse_axes(builder, input)


@function("movedim moveaxis", is_view=True, may_leave_gaps=True)
def _move_axes(builder: TraceBuilder, input: Tensor, source: Any, destination: Any) -> Tensor:
    return shape_ops.move_axes(builder, input, whole_numbers(source), whole_numbers(destination))


# Joining and cutting


def _join(is_stack: bool, builder: TraceBuilder, tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Stacks or concatenates. Static tensors get no layer that would check them, and may keep their values."""
    if not tensors:
        raise pytorch_error("there are no tensors to join")
    tensors = [tensor_argument(tensor) for tensor in tensors]
    join = join_ops.stack if is_stack else join_ops.concat
    joined = join(builder, tensors, whole_number(dim))
    if not joined.is_static:
        return joined
    filled = [tensor for tensor in tensors if not tensor.is_empty]
    others = [tensor.shape if is_stack else with_axis(tensor.shape, dim % tensor.rank, 0) for tensor in filled]
    if any(shape != others[0] for shape in others):
        shapes = listed([builder.describe(tensor) for tensor in tensors])
        raise SourceError(Code.JOIN_MISMATCH, f"tensors of {shapes} cannot be joined along axis {dim}")
    if dim == 0 and all(tensor.values is not None and not tensor.weights for tensor in tensors):
        return constant(joined.shape, [value for tensor in tensors for value in values_of(tensor) or ()], joined.dtype)
    return joined


add_function("cat concat concatenate", partial(_join, False), is_method=False)
add_function("stack", partial(_join, True), is_method=False)


def _join_along(axis: int, builder: TraceBuilder, tensors: Sequence[Tensor]) -> Tensor:
    """Stands for `vstack`, `hstack` and `dstack`, which treat tensors that lack their axis in ways of their own."""
    if any(tensor.rank < max(axis + 1, 2) for tensor in tensors):
        raise UnsupportedArguments("tensors of so few axes")
    return _join(False, builder, tensors, axis)


for _axis, _name in enumerate(("vstack", "hstack", "dstack")):
    add_function(_name, partial(_join_along, _axis), is_method=False)


@function("split", is_view=True, may_leave_gaps=True)
def _split(builder: TraceBuilder, tensor: Tensor, split_size: Any = None, dim: int = 0, **other_name: Any) -> Any:
    sizes = other_name.pop("split_size_or_sections", split_size)
    if other_name:
        raise TypeError("an unknown keyword")
    sizes = whole_numbers(sizes) if isinstance(sizes, list | tuple) else whole_number(sizes)
    if isinstance(sizes, int):
        check_part_count(tensor.size(builder.axis(tensor, dim)) // sizes)
    parts = index_ops.split(builder, tensor, dim, sizes)
    if tensor.values is not None and builder.axis(tensor, dim) == 0:
        values = iter(tensor.values)
        for part in parts:
            part.values = tuple(islice(values, part.value_count))
    return parts


@function("chunk", is_view=True, may_leave_gaps=True)
def _chunk(builder: TraceBuilder, input: Tensor, chunks: int, dim: int = 0) -> Any:
    size = input.size(builder.axis(input, dim))
    part_size = ceil_div(size, whole_number(chunks))
    if not is_open(size):
        return _split(builder, input, part_size, dim)
    check_part_count(chunks)
    starts = [position * part_size for position in range(chunks) if position * part_size < size]
    return _split(builder, input, [stop - start for start, stop in pairwise([*starts, size])], dim)


# Repeating


@function("Tensor.expand broadcast_to", is_view=True, may_leave_gaps=True)
def _expand(builder: TraceBuilder, input: Tensor, *sizes: Any, size: Any = ()) -> Tensor:
    shape = whole_numbers(sizes or size)
    new_axes = len(shape) - input.rank
    if new_axes < 0 or min(shape[:new_axes], default=0) < 0:
        raise _cannot_expand(builder, input, shape)
    for axis, old_size in enumerate(input.shape, new_axes):
        if shape[axis] == _KEEP:
            shape[axis] = old_size
        if old_size not in (1, shape[axis]):
            raise _cannot_expand(builder, input, shape)
    return stated_ops.expand(builder, input, shape)


def _cannot_expand(builder: TraceBuilder, input: Tensor, shape: list[int]) -> SourceError:
    return SourceError(Code.JOIN_MISMATCH, f"{builder.describe(input)} does not expand to {format_shape(tuple(shape))}")


@function("Tensor.expand_as", is_view=True, may_leave_gaps=True)
def _expand_as(builder: TraceBuilder, input: Tensor, other: Tensor) -> Tensor:
    return _expand(builder, input, other.shape)


@function("Tensor.repeat")
def _repeat(builder: TraceBuilder, input: Tensor, *sizes: Any) -> Tensor:
    repeats = whole_numbers(sizes)
    if len(repeats) < input.rank:
        raise SourceError(Code.RANK, f"repeat() needs a number for each axis of {builder.describe(input)}")
    return stated_ops.tile(builder, input, repeats)


@function("tile")
def _tile(builder: TraceBuilder, input: Tensor, *sizes: Any, dims: Any = ()) -> Tensor:
    return stated_ops.tile(builder, input, whole_numbers(sizes or dims))


@function("repeat_interleave")
def _repeat_each(builder: TraceBuilder, input: Tensor, repeats: int, dim: int) -> Tensor:
    return stated_ops.repeat(builder, input, dim, whole_number(repeats))


@function("flip")
def _flip(builder: TraceBuilder, input: Tensor, *axes: Any, dims: Any = ()) -> Tensor:
    return stated_ops.flip(builder, input, whole_numbers(axes or dims))


@function("roll")
def _roll(builder: TraceBuilder, input: Tensor, shifts: Any, dims: Any = ()) -> Tensor:
    return stated_ops.roll(builder, input, whole_numbers(shifts), whole_numbers(dims))


@function("meshgrid", is_method=False, may_leave_gaps=True)
def _grids(builder: TraceBuilder, *tensors: Any, indexing: str = "ij") -> list[Tensor]:
    vectors = tensors[0] if isinstance(tensors[0], list | tuple) else tensors
    if not all(vector.is_constant and vector.rank == 1 for vector in vectors):
        raise UnsupportedArguments("vectors that depend on the input")
    shape = [vector.size(0) for vector in vectors]
    if indexing == "xy":
        shape[:2] = reversed(shape[:2])
    return [constant(shape, None, vector.dtype) for vector in vectors]
