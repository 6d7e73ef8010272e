"""Reads the shapes of tensors for the code."""

import operator
from collections.abc import Callable
from math import prod

from ..evaluator.operations import checked_size
from ..evaluator.runtime import Runtime
from ..evaluator.values import Builtin, CannotFollow, Instance, Method, Property, Unknown, Value, known
from . import unlisted
from .graph import SymbolicTensor
from .recorder import Recorder
from .replay import BatchSize


class ShapeTensor(tuple[Value, ...]):
    """What `tf.shape` gives. It is read like a tuple, but its arithmetic is on each size."""

    def __getitem__(self, key: Value) -> Value:
        item = super().__getitem__(key)
        return ShapeTensor(item) if isinstance(key, slice) else item

    def _combine(self, function: Callable[[int, int], int], other: Value) -> "ShapeTensor":
        others = other if isinstance(other, list | tuple) else [other] * len(self)
        if len(others) != len(self) or not all(type(size) is int for size in (*self, *others)):
            raise CannotFollow(Unknown("cnncalc does not follow this arithmetic on a tensor's shape"))
        return ShapeTensor(map(function, self, others))

    def __add__(self, other: Value) -> "ShapeTensor":
        return self._combine(operator.add, other)

    def __sub__(self, other: Value) -> "ShapeTensor":
        return self._combine(operator.sub, other)

    def __mul__(self, other: Value) -> "ShapeTensor":
        return self._combine(operator.mul, other)

    def __floordiv__(self, other: Value) -> "ShapeTensor":
        return self._combine(operator.floordiv, other)

    __radd__ = __add__
    __rmul__ = __mul__


def add_shape_methods(recorder: Recorder) -> None:
    """Gives tuples the methods of TensorFlow's shapes, since a shape is a tuple here, as it is in Keras 3."""
    rank = Property(Builtin(lambda runtime, shape: len(shape), "rank"))
    as_list = Method(lambda runtime, shape: list(shape), "as_list", changes_receiver=False)
    dims = Property(Builtin(lambda runtime, shape: list(shape), "dims"))
    num_elements = Method(_num_elements, changes_receiver=False)
    types = recorder.runtime.types
    types[tuple].attributes.update(as_list=as_list, rank=rank, ndims=rank, dims=dims, num_elements=num_elements)
    types[tuple].unlisted = [*(types[tuple].unlisted or ()), *unlisted.OF_SHAPES]
    # In TensorFlow 1, a size is a `Dimension`, which holds its number as `value`.
    types[int].attributes["value"] = Property(Builtin(lambda runtime, size: size, "value"))
    types[type(None)].attributes["value"] = None
    times = recorder.method(_times)
    recorder.batch_size_class.attributes.update(__mul__=times, __rmul__=times)


def _num_elements(runtime: Runtime, shape: tuple[Value, ...]) -> Value:
    return None if None in known(shape) else checked_size(runtime, prod(shape))


def symbolic_shape(recorder: Recorder, tensor: Value) -> tuple[Value, ...]:
    """Stands for `keras.ops.shape`, which gives a real tuple."""
    return tuple(dynamic_shape(recorder, tensor))


def static_shape(recorder: Recorder, tensor: Value) -> tuple[Value, ...]:
    """Stands for `x.shape`, which has None for the batch size."""
    return tuple(None if isinstance(size, BatchSize) else size for size in _sizes(recorder, tensor))


def dynamic_shape(recorder: Recorder, tensor: Value) -> tuple[Value, ...]:
    """Stands for `tf.shape(x)`, whose batch size can be passed on to a reshape."""
    sizes: list[Value] = []
    for size in _sizes(recorder, tensor):
        if isinstance(size, BatchSize):
            sizes.append(Instance(recorder.batch_size_class, size))
        elif size is None:
            sizes.append(recorder.runtime.unknown("the input's sizes are left open; --input settles them"))
        else:
            sizes.append(size)
    return ShapeTensor(sizes)


def rank_of(recorder: Recorder, tensor: Value) -> int:
    return len(_sizes(recorder, tensor))


def is_batch_size(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.state, BatchSize)


def _sizes(recorder: Recorder, tensor: Value) -> tuple[Value, ...]:
    if not isinstance(known(tensor), SymbolicTensor):
        raise recorder.runtime.cannot_follow("the code reads the shape of something that is no tensor")
    return recorder.shapes.shape(tensor)


def _times(recorder: Recorder, batch_size: Instance, factor: Value) -> Instance:
    if type(known(factor)) is not int:
        raise recorder.runtime.cannot_follow("the batch size is not known")
    return Instance(batch_size.cls, BatchSize(batch_size.state * factor))
