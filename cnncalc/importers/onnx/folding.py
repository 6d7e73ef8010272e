"""Shape arithmetic: the values of an operator's result, from those of its inputs."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ..operators.tensors import Tensor
from .values import NUMPY_TYPES, Call, Unknown

_AS_IN_NUMPY = "Abs Add Ceil Floor Round Sqrt Sign Reciprocal Equal Less Greater Where Tile".split()
_BY_VALUE = {
    **{name: getattr(np, name.lower()) for name in _AS_IN_NUMPY},
    **{name: getattr(np, f"logical_{name.lower()}") for name in ("Not", "And", "Or", "Xor")},
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Neg": np.negative,
    "LessOrEqual": np.less_equal,
    "GreaterOrEqual": np.greater_equal,
    "Max": lambda *arrays: reduce(np.maximum, arrays),
    "Min": lambda *arrays: reduce(np.minimum, arrays),
    "Div": lambda top, bottom: top / bottom if top.dtype.kind == "f" else (top - np.fmod(top, bottom)) // bottom,
    "Pow": lambda base, power: np.power(base, power, dtype=float).astype(base.dtype),
    "CastLike": lambda array, like: array.astype(like.dtype),
}
_REDUCTIONS = {"ReduceProd": np.prod, "ReduceSum": np.sum, "ReduceMax": np.max, "ReduceMin": np.min}


def slices(call: Call) -> list[tuple[int, slice]]:
    """Those of a Slice node, each with its axis."""
    starts, ends = call.numbers(1, "starts"), call.numbers(2, "ends")
    axes, steps = call.numbers(3, "axes") or range(len(starts)), call.numbers(4) or [1] * len(starts)
    return [(call.graph.axis(call[0], axis), slice(*part)) for axis, *part in zip(axes, starts, ends, steps)]


def fold(call: Call, results: list[Tensor], position: int) -> Any:
    """The values in order; the operator's rule has given their shape."""
    shape = results[position].shape

    def array(index: int = 0) -> Any:
        return call.value(index).array

    def arrays() -> list[Any]:
        return [each.array for each in call.inputs if each]

    def sliced() -> Any:
        parts = dict(slices(call))
        return array()[tuple(parts.get(axis, slice(None)) for axis in range(len(shape)))]

    def split() -> Any:
        axis = call.get("axis", 0)
        return np.split(array(), np.cumsum([each.shape[axis] for each in results]), axis)[position]

    def clipped() -> Any:
        return np.clip(array(), (call.reals(1, "min") or [None])[0], (call.reals(2, "max") or [None])[0])

    if call.type in _BY_VALUE:
        return _BY_VALUE[call.type](*arrays())
    if call.type in _REDUCTIONS:
        return _REDUCTIONS[call.type](array(), tuple(call.numbers(1, "axes")) or None)
    ways: dict[str, Callable[[], Any]] = {
        **dict.fromkeys(("Identity", "Reshape", "Squeeze", "Unsqueeze", "Flatten"), array),
        "Shape": lambda: np.array(call[0].shape[call.get("start") : call.get("end")], np.int64),
        "Size": lambda: np.int64(call[0].value_count),
        "Cast": lambda: array().astype(NUMPY_TYPES.get(call.get("to"), "<f4")),
        "Concat": lambda: np.concatenate(arrays(), call.get("axis", 0)),
        "Gather": lambda: np.take(array(), array(1), call.get("axis", 0)),
        "Transpose": lambda: np.transpose(array(), call.get("perm")),
        "Expand": lambda: np.broadcast_to(array(), shape),
        "ConstantOfShape": lambda: np.full(shape, call.get("value").array if call.get("value") else np.float32(0)),
        "Range": lambda: array() + np.arange(shape[0], dtype=array().dtype) * array(2),
        "Mod": lambda: (np.fmod if call.get("fmod") else np.mod)(*arrays()),
        "NonZero": lambda: np.nonzero(array()),
        "Slice": sliced,
        "Split": split,
        "Clip": clipped,
    }
    if call.type not in ways:
        raise Unknown(f"cnncalc does not work out the values of {call.type}")
    return ways[call.type]()
