"""The functions of NumPy that make masks, kernels and noise. Only an array's shape and dtype are worked out."""

from collections.abc import Callable
from functools import partial
from typing import cast

from ....operators.tensors import padded_shape
from ..runtime import Runtime
from ..values import Builtin, CannotFollow, Keywords, Value
from .arrays import NumPyArray, dtype_name, is_number, numbers_of


def _sizes(runtime: Runtime, shape: Value) -> list[int]:
    """Reads a shape, which may be one number. Raises `TypeError` if it is not known, which makes the result unknown."""
    numbers = [shape] if is_number(shape) else numbers_of(runtime, shape)
    if not numbers or not all(isinstance(size, int) and size > 0 for size in numbers):
        raise TypeError("not the shape of an array with values")
    return cast(list[int], numbers)


def _array_argument(runtime: Runtime, value: Value) -> NumPyArray:
    array = runtime.changes.current(value)
    if not isinstance(array, NumPyArray):
        raise TypeError("not an array of a known shape")
    return array


def _filled(runtime: Runtime, shape: Value, dtype: Value = None) -> NumPyArray:
    name = "float64" if dtype is None else dtype_name(dtype)
    if name is None:  # a dtype such as `(float, 3)` adds axes
        raise TypeError("not a plain dtype")
    return NumPyArray(_sizes(runtime, shape), dtype=name)


def _filled_like(runtime: Runtime, array: Value) -> NumPyArray:
    like = _array_argument(runtime, array)
    return NumPyArray(like.shape, dtype=like.dtype)


def _identity_matrix(runtime: Runtime, N: Value, M: Value = None, *, dtype: Value = None) -> NumPyArray:
    return _filled(runtime, [N, N if M is None else M], dtype)


def _repeat(runtime: Runtime, array: Value, repeats: Value, axis: Value) -> NumPyArray:
    repeated = _array_argument(runtime, array)
    if type(repeats) is not int or axis not in range(-len(repeated.shape), len(repeated.shape)):
        raise TypeError("not one count for an axis")
    shape = list(repeated.shape)
    shape[axis] *= repeats
    return NumPyArray(_sizes(runtime, shape), dtype=repeated.dtype)


def _tile(runtime: Runtime, array: Value, reps: Value) -> NumPyArray:
    tiled = _array_argument(runtime, array)
    counts = _sizes(runtime, reps)
    rank = max(len(counts), len(tiled.shape))
    pairs = zip(padded_shape(tiled.shape, rank), padded_shape(tuple(counts), rank))
    return NumPyArray([size * count for size, count in pairs], dtype=tiled.dtype)


def _differences(runtime: Runtime, array: Value) -> NumPyArray:
    values = _array_argument(runtime, array)
    *rows, length = values.shape
    return NumPyArray(_sizes(runtime, [*rows, length - 1]), dtype=values.dtype)


def _noise_of_sizes(runtime: Runtime, /, *sizes: Value) -> NumPyArray:
    return _filled(runtime, sizes)


def _noise(runtime: Runtime, first: Value = 0, second: Value = 1, size: Value = None, **bounds: Value) -> NumPyArray:
    """Stands for `normal` and `uniform`, whose two parameters have no bearing on a stated size."""
    return _filled(runtime, size)


def _call(path: str, function: Callable[..., Value], runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
    """Calls a function. With arguments that it was not written for, it is passed over as the rest of NumPy is."""
    try:
        return function(runtime, *args, **kwargs)
    except (TypeError, CannotFollow):
        unread = runtime.unknown(f"cnncalc does not know {path}", is_data=True).but(path=path)
        return runtime.call(unread, args, kwargs)


def _members(module: str, functions: dict[str, Callable[..., Value]]) -> Keywords:
    return {name: Builtin(partial(_call, f"{module}.{name}", function), name) for name, function in functions.items()}


def maker_members() -> Keywords:
    return _members(
        "numpy",
        {
            **dict.fromkeys(("zeros", "ones", "empty"), _filled),
            **dict.fromkeys(("zeros_like", "ones_like"), _filled_like),
            **dict.fromkeys(("eye", "identity"), _identity_matrix),
            "repeat": _repeat,
            "tile": _tile,
            "diff": _differences,
        },
    )


def random_members() -> Keywords:
    functions: dict[str, Callable[..., Value]] = {
        **dict.fromkeys(("rand", "randn"), _noise_of_sizes),
        **dict.fromkeys(("normal", "uniform"), _noise),
    }
    return _members("numpy.random", functions)
