"""Functions that make tensors, and the values of small constants, with which some models work out their sizes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import ceil, prod
from typing import Any

from .....core.dtypes import DEFAULT_DTYPE, is_floating_point, rounded_to_float32
from .....core.open_sizes import is_open
from .....core.shapes import nested_lists
from ....operators.casts import round_for_cast
from ....operators.tensors import Tensor, constant_tensor
from ....operators.traces import TraceBuilder
from ....pytorch import gradients
from ....pytorch.conventions import MOST_KEPT_VALUES, is_view_of_input
from .table import (
    ArrayArgument,
    DType,
    UnsupportedArguments,
    add_function,
    apply_rule,
    check_part_count,
    function,
    pytorch_error,
    whole_number,
    whole_numbers,
)

_ROUNDED_IN_OTHER_WAYS = ("float16", "bfloat16", "int8", "uint8", "int16")  # their values are not worked out
_FILL_VALUES = {"zeros": 0, "ones": 1, "empty": None, "rand": None, "randn": None}


def constant(shape: Sequence[int], values: Iterable[Any] | None, dtype: str) -> Tensor:
    """Makes a constant, which keeps its values if they are few. They are rounded as the dtype rounds them."""
    if any(size < 0 for size in shape):
        raise pytorch_error(f"a tensor cannot have the negative size {min(shape)}")
    is_long = is_open(prod(shape)) or prod(shape) > MOST_KEPT_VALUES
    if values is None or is_long or dtype in _ROUNDED_IN_OTHER_WAYS:
        return constant_tensor(shape, dtype=dtype)
    values = list(values)
    if any(map(is_open, values)):
        return constant_tensor(shape, dtype=dtype)
    return constant_tensor(shape, [_rounded(value, dtype) for value in values], dtype)


def _positions(count: int) -> Iterator[int]:
    """Counts as `range` does, but only when asked, since the values of an open number of positions are not kept."""
    yield from range(count)


def _rounded(value: Any, dtype: str) -> Any:
    if dtype == "float32":
        return rounded_to_float32(float(value))
    if dtype == "bool":
        return 1 if value else 0
    return float(value) if is_floating_point(dtype) else int(value)


def values_of(tensor: Tensor) -> list[Any] | None:
    """Gives a constant's values as the Python numbers that `item` would give."""
    if tensor.values is None:
        return None
    if tensor.dtype == "bool":
        return [bool(value) for value in tensor.values]
    return [_rounded(value, tensor.dtype) for value in tensor.values]


def nested_values(tensor: Tensor) -> Any:
    """Gives a constant's values as `tolist` does, or None if they are not known."""
    values = values_of(tensor)
    return nested_lists(values, tensor.shape) if values else None


def _dtype_of_numbers(numbers: Sequence[Any]) -> str:
    if numbers and all(isinstance(number, bool) for number in numbers):
        return "bool"
    if numbers and all(isinstance(number, int) for number in numbers):
        return "int64"
    return DEFAULT_DTYPE


def _name_of(dtype: DType | None, default: str = DEFAULT_DTYPE) -> str:
    return default if dtype is None else dtype.name


def _shape_and_values(data: Any) -> tuple[tuple[int, ...], list[Any]]:
    """Reads a number, or nested lists of them."""
    if isinstance(data, int | float):
        return (), [data]
    if not isinstance(data, list | tuple | range):
        raise TypeError("not numbers")
    check_part_count(len(data))
    rows = [_shape_and_values(row) for row in data]
    shapes = {shape for shape, _ in rows} or {()}
    if len(shapes) > 1:
        raise pytorch_error("the rows of a tensor differ in length")
    return (len(rows), *shapes.pop()), [value for _, values in rows for value in values]


@function("tensor", is_method=False, is_literal=True)
@function("as_tensor", is_method=False, is_literal=True, hands_on_input=True)
def from_data(builder: TraceBuilder, data: Any, dtype: DType | None = None) -> Tensor:
    if isinstance(data, Tensor):
        return _cast(builder, data, _name_of(dtype, data.dtype))
    if isinstance(data, ArrayArgument):
        dtype_name = data.dtype if dtype is None else dtype.name
        if dtype_name is None:
            raise UnsupportedArguments("a NumPy array whose dtype is not known")
        return constant(data.shape, None, dtype_name)
    shape, values = _shape_and_values(data)
    return constant(shape, values, _name_of(dtype, _dtype_of_numbers(values)))


@function("Tensor.legacy_constructor", is_method=False, is_literal=True)
def _legacy_constructor(builder: TraceBuilder, dtype: str, *args: Any) -> Tensor:
    """Stands for a class such as `torch.FloatTensor`, which takes either values or sizes."""
    if len(args) == 1 and not isinstance(args[0], int | float):
        return from_data(builder, args[0], DType(dtype))
    return constant(whole_numbers(args or 0), None, dtype)


@function("Tensor.new_tensor")
def _new_tensor(builder: TraceBuilder, like: Tensor, data: Any, dtype: DType | None = None) -> Tensor:
    return from_data(builder, data, dtype or DType(like.dtype))


@function("Tensor.cast", is_method=False, keeps_memory_order=True)
def _cast(builder: TraceBuilder, tensor: Tensor, dtype: str) -> Tensor:
    if tensor.values is not None and not tensor.weights:
        return constant(tensor.shape, values_of(tensor), dtype)
    if dtype == tensor.dtype or is_view_of_input(tensor.node):
        return tensor.cast(dtype)
    return round_for_cast(builder, tensor, dtype).cast(dtype)


def _filled(value: Any, builder: TraceBuilder, *sizes: Any, size: Any = (), dtype: DType | None = None) -> Tensor:
    """Makes a tensor of one value throughout, or of unknown ones if that is None."""
    shape = whole_numbers(sizes or size)
    values = None if value is None else (value for _ in _positions(prod(shape)))
    tensor = constant(shape, values, _name_of(dtype))
    return tensor.as_zeros() if value == 0 else tensor


def _filled_like(value: Any, builder: TraceBuilder, input: Tensor, *, dtype: DType | None = None) -> Tensor:
    known_value = value if input.is_constant or value == 0 else None
    return _filled(known_value, builder, input.shape, dtype=dtype or DType(input.dtype))


def _new_filled(
    value: Any, builder: TraceBuilder, like: Tensor, *sizes: Any, size: Any = (), dtype: DType | None = None
) -> Tensor:
    return _filled(value, builder, *sizes, size=size, dtype=dtype or DType(like.dtype))


for _name, _value in _FILL_VALUES.items():
    add_function(_name, partial(_filled, _value), is_method=False)
    add_function(f"{_name}_like", partial(_filled_like, _value), is_method=False)
add_function("Tensor.new_zeros", partial(_new_filled, 0))
add_function("Tensor.new_ones Tensor.new_empty", partial(_new_filled, None))


@function("Tensor.new", is_method=False)
def _new(builder: TraceBuilder, like: Tensor, *sizes: int) -> Tensor:
    return constant([whole_number(size) for size in sizes or [0]], None, like.dtype)


@function("full", is_method=False)
def _full(builder: TraceBuilder, size: Any, fill_value: float, *, dtype: DType | None = None) -> Tensor:
    return _filled(fill_value, builder, size, dtype=dtype or DType(_dtype_of_numbers([fill_value])))


@function("full_like", is_method=False)
def _full_like(builder: TraceBuilder, input: Tensor, fill_value: float, *, dtype: DType | None = None) -> Tensor:
    return _filled_like(fill_value, builder, input, dtype=dtype)


@function("Tensor.new_full")
def _new_full(builder: TraceBuilder, like: Tensor, size: Any, fill_value: float, dtype: DType | None = None) -> Tensor:
    return _new_filled(None, builder, like, size, dtype=dtype)


@function("randint", is_method=False)
def _random_integers(builder: TraceBuilder, *args: Any, size: Any = None, **options: Any) -> Tensor:
    dtype = options.pop("dtype", DType("int64"))
    if not options.keys() <= {"low", "high"}:
        raise TypeError("an unknown keyword")
    return _filled(None, builder, args[-1] if size is None else size, dtype=dtype)


@function("normal", is_method=False)
def _normal(builder: TraceBuilder, mean: float, std: float, size: Any) -> Tensor:
    return constant(whole_numbers(size), None, DEFAULT_DTYPE)


@function("diff")
def _differences(builder: TraceBuilder, input: Tensor) -> Tensor:
    values = values_of(input)
    if not values or input.rank != 1:
        raise UnsupportedArguments("values that are not known")
    return constant([len(values) - 1], [after - before for before, after in pairwise(values)], input.dtype)


@function("randperm", is_method=False)
def _random_order(builder: TraceBuilder, n: int) -> Tensor:
    return constant([whole_number(n)], None, "int64")


@function("eye", is_method=False)
def _identity_matrix(builder: TraceBuilder, n: int, m: int | None = None, *, dtype: DType | None = None) -> Tensor:
    rows, columns = whole_numbers([n, n if m is None else m])
    values = (row == column for row in range(rows) for column in range(columns))
    return constant((rows, columns), values, _name_of(dtype))


@function("arange", is_method=False)
def _arange(
    builder: TraceBuilder, start: Any = 0, end: Any = None, step: Any = 1, dtype: DType | None = None
) -> Tensor:
    if end is None:
        end = start
        start = 0
    count = ceil((end - start) / step)
    values = (start + position * step for position in _positions(count))
    return constant((count,), values, _name_of(dtype, _dtype_of_numbers([start, end, step])))


@function("linspace", is_method=False)
def _linspace(builder: TraceBuilder, start: float, end: float, steps: int, *, dtype: DType | None = None) -> Tensor:
    # For integers, the last digit of a step would decide how a value is rounded.
    if not is_floating_point(_name_of(dtype)) or any(map(is_open, (start, end, steps))):
        return constant([whole_number(steps)], None, _name_of(dtype))
    step = (end - start) / max(whole_number(steps) - 1, 1)
    return constant((steps,), (start + position * step for position in range(steps)), _name_of(dtype))


@function("hann_window hamming_window blackman_window bartlett_window", is_method=False)
def _window(builder: TraceBuilder, window_length: int, periodic: bool = True, *, dtype: DType | None = None) -> Tensor:
    return constant([whole_number(window_length)], None, _name_of(dtype))


@function("Tensor.zero Tensor.normal Tensor.uniform Tensor.random Tensor.exponential fill", is_only_in_place=True)
@function("bernoulli")
def _overwrite(builder: TraceBuilder, tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Fills a tensor with values that no figure depends on."""
    return constant_tensor(tensor.shape, dtype=tensor.dtype)


@function("Tensor.copy", is_only_in_place=True)
def _copy(builder: TraceBuilder, target: Tensor, src: Tensor) -> Any:
    return apply_rule(builder, "copy", target, src)


add_function("Tensor.relocate", lambda builder, input: input, is_method=False)
add_function("Tensor.alias", lambda builder, input: input, is_method=False, keeps_memory_order=True, is_view=True)
add_function("detach", gradients.detached, keeps_memory_order=True, is_view=True)
add_function("Tensor.require_gradient", gradients.with_required_gradient, is_method=False, is_view=True)
