"""The functions of NumPy with which models work out their sizes. With other arguments, their results are unknown."""

import itertools
import math
import operator
from collections.abc import Callable
from functools import partial

from ..operations import check_length, checked_size
from ..runtime import Runtime
from ..values import Builtin, Instance, Keywords, Unknown, Value
from . import arrays
from .arrays import NumPyArray, array_of, is_number, numbers_of, unknown_array


def _keeping_type(function: Callable[[float], float]) -> Callable[[float], float]:
    """NumPy rounds a float to a float, where Python gives an integer."""
    return lambda number: type(number)(function(number))


_OF_EACH_NUMBER: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sqrt", "log", "log2", "log10", "exp")},
    **dict.fromkeys(("round", "around", "rint"), _keeping_type(round)),
    "ceil": _keeping_type(math.ceil),
    "floor": _keeping_type(math.floor),
    "abs": abs,
}
_OPERATORS = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "power": "pow"}
_LONGEST_RANGE = 1000  # a longer one numbers the samples of a data set
_DTYPES = "int int32 int64 float float32 float64".split()


def _array(runtime: Runtime, values: Value, dtype: Value = None) -> Value:
    numbers = numbers_of(runtime, values)
    if numbers is not None:
        array = array_of(numbers)
    elif shape := _shape_of(runtime, values):
        array = NumPyArray(shape, dtype=_dtype_of(values))
    else:
        return unknown_array(runtime, values)
    return array if dtype is None else arrays.convert(runtime, array, dtype)


def _shape_of(runtime: Runtime, values: Value) -> tuple[int, ...] | None:
    """Gives the shape of an array, or of numbers in nested lists. None for anything else."""
    values = runtime.changes.current(values)
    runtime.spend()
    if isinstance(values, NumPyArray):
        return values.shape
    if not isinstance(values, list | tuple):
        return () if is_number(values) else None
    shapes = {_shape_of(runtime, row) for row in values}
    row_shape = shapes.pop() if len(shapes) == 1 else None
    return None if row_shape is None else (len(values), *row_shape)


def _dtype_of(values: Value) -> str | None:
    """Gives the dtype of an array that is made of values which have a shape. None if it is not known."""
    if isinstance(values, NumPyArray):
        return values.dtype
    if is_number(values):
        return "int64" if type(values) is int else "float64"
    dtypes = set(map(_dtype_of, values))
    if dtypes == {"int64", "float64"}:
        return "float64"
    return dtypes.pop() if len(dtypes) == 1 else None


def _as_array(runtime: Runtime, values: Value, dtype: Value = None) -> Value:
    return values if isinstance(values, NumPyArray) and dtype is None else _array(runtime, values, dtype)


def _linspace(
    runtime: Runtime, start: Value, stop: Value, num: Value = 50, endpoint: Value = True, *, dtype: Value = None
) -> Value:
    """Rounds as NumPy does, which matters where the numbers are cut off to integers."""
    if not (is_number(start) and is_number(stop) and type(num) is int and isinstance(endpoint, bool)):
        return unknown_array(runtime, start, stop, num)
    check_length(runtime, num)
    steps = num - 1 if endpoint else num
    step = (stop - start) / max(steps, 1)
    numbers = [position * step + start for position in range(num)]
    if endpoint and num > 1:
        numbers[-1] = float(stop)
    if dtype is not None and min(numbers, default=0) < 0:  # NumPy's versions round these differently
        return unknown_array(runtime)
    return _array(runtime, numbers, dtype)


def _arange(runtime: Runtime, /, *bounds: Value, dtype: Value = None) -> Value:
    if not all(type(bound) is int for bound in bounds) or range(*bounds)[_LONGEST_RANGE:]:
        return unknown_array(runtime, *bounds)
    return _array(runtime, range(*bounds), dtype)


def _accumulate(function: Callable[[float, float], float], runtime: Runtime, values: Value) -> Value:
    numbers = numbers_of(runtime, values)
    if numbers is None:
        return unknown_array(runtime, values)
    return array_of([checked_size(runtime, number) for number in itertools.accumulate(numbers, function)])


def _expand_dims(runtime: Runtime, array: Value, axis: Value) -> Value:
    if not isinstance(array, NumPyArray) or type(axis) is not int:
        return unknown_array(runtime, array)
    shape = list(array.shape)
    shape.insert(axis % (len(shape) + 1), 1)
    return arrays.reshape(runtime, array, shape)


def _unique(runtime: Runtime, labels: Value) -> Value:
    if not isinstance(labels, NumPyArray) or labels.classes is None:
        return unknown_array(runtime, labels).but(aliases=(), setting=None)  # since `--set` can give no array
    return array_of(range(labels.classes))


def _shape(runtime: Runtime, value: Value) -> Value:
    if isinstance(value, Instance | Unknown):
        return runtime.get_attribute(value, "shape")
    shape = _shape_of(runtime, value)
    return unknown_array(runtime, value) if shape is None else shape


def _to_dtype(name: str, runtime: Runtime, value: Value) -> Value:
    return arrays.convert(runtime, value, name)


def _numpy_function(name: str, function: Callable[..., Value]) -> Builtin:
    """Makes a function whose result is unknown data if it is given arguments that it was not written for."""

    def call(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
        try:
            return arrays.from_numpy(runtime, function(runtime, *args, **kwargs))
        except TypeError:
            if "out" in kwargs:
                runtime.changes.doubt_all([kwargs["out"]], unknown_array(runtime))
            return unknown_array(runtime, *args, **kwargs)

    return Builtin(call, name)


def numpy_members() -> Keywords:
    functions: dict[str, Callable[..., Value]] = {
        **{name: partial(arrays.map_numbers, function) for name, function in _OF_EACH_NUMBER.items()},
        **{name: partial(arrays.apply_operator, method) for name, method in _OPERATORS.items()},
        **{name: partial(arrays.reduce, function) for name, function in arrays.REDUCTIONS.items()},
        **{name: partial(_to_dtype, name) for name in _DTYPES},
        "product": partial(arrays.reduce, math.prod),
        "maximum": partial(arrays.combine, max),
        "minimum": partial(arrays.combine, min),
        "cumsum": partial(_accumulate, operator.add),
        "cumprod": partial(_accumulate, operator.mul),
        "array": _array,
        "asarray": _as_array,
        "linspace": _linspace,
        "arange": _arange,
        "reshape": arrays.reshape,
        "expand_dims": _expand_dims,
        "unique": _unique,
        "shape": _shape,
    }
    members = {name: _numpy_function(name, function) for name, function in functions.items()}
    return {**members, "pi": math.pi, "inf": math.inf, "newaxis": None}
