"""Layers that join several tensors. The first input is the current tensor."""

from itertools import accumulate
from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, SavedForBackward, axis_index
from ..core.options import Axis, option
from ..core.shapes import Shape, axis_names, with_axis
from ..core.window import Window, fixed_at, offset_by


def _mismatch(verb: str, first: int, second: int, reason: str, hint: str) -> ShapeError:
    pair = " and ".join(f"{{{index}}} (from {{names[{index}]}})" for index in (first, second))
    return ShapeError(Code.JOIN_MISMATCH, f"{{layer}} cannot {verb} {pair}: {reason}", hint)


def _axis_mismatch(verb: str, shapes: tuple[Shape, ...], first: int, second: int, axis: int) -> ShapeError:
    name = axis_names(max(map(len, shapes)))[axis]
    reason = f"{name} {shapes[first][axis]} against {shapes[second][axis]}"
    hint = "give both the same number of channels" if axis == 0 else "check the windows along both paths"
    return _mismatch(verb, first, second, reason, hint)


def _rank_mismatch(verb: str, shapes: tuple[Shape, ...], first: int, second: int) -> ShapeError:
    reason = f"{len(shapes[first])} axes against {len(shapes[second])}"
    return _mismatch(verb, first, second, reason, "flatten or reshape one of them first")


def _check_equal(
    verb: str, shapes: tuple[Shape, ...], cropped: tuple[Shape, ...], except_axis: int | None = None
) -> None:
    first = cropped[0]
    for index, shape in enumerate(cropped):
        if len(shape) != len(first):
            raise _rank_mismatch(verb, shapes, 0, index)
        for axis, size in enumerate(shape):
            if axis != except_axis and size != first[axis]:
                raise _axis_mismatch(verb, shapes, 0, index, axis)


class Join(Layer):
    role: ClassVar = "join"


class CroppingJoin(Join):
    crop: bool = option("flag", "centre-crop the other tensors to the current one", default=False)

    def cropped(self, shapes: tuple[Shape, ...], but: int = 0) -> tuple[Shape, ...]:
        if not self.crop:
            return shapes
        first = shapes[0]
        return tuple(
            tuple(size if axis in (0, but) else min(size, first[axis]) for axis, size in enumerate(shape))
            if len(shape) == len(first)
            else shape
            for shape in shapes
        )


def _centred(size: int, cropped: int) -> Window:
    return offset_by((size - cropped) // 2)


class Broadcasting(CroppingJoin):
    storage: ClassVar = "in place"

    broadcast: bool = option("flag", "false needs equal shapes, as Caffe and Darknet do", default=True, internal=True)

    def infer(self, *shapes: Shape) -> Outcome:
        if shapes.count(shapes[0]) == len(shapes):
            return Outcome(shapes[0], axis_maps=POINTWISE)
        cropped = self.cropped(shapes)
        if not self.broadcast:
            _check_equal(self.type, shapes, cropped)
        widest = max(range(len(shapes)), key=lambda index: len(shapes[index]))
        owners = [widest] * len(shapes[widest])  # for each axis, the input that sets its size
        for index, shape in enumerate(cropped):
            if len(shape) not in (1, len(owners)):
                raise _rank_mismatch(self.type, shapes, *sorted((widest, index)))
            for axis, size in enumerate(shape):
                if cropped[owners[axis]][axis] == 1:
                    owners[axis] = index
                elif size not in (1, cropped[owners[axis]][axis]):
                    first, second = sorted((owners[axis], index))
                    raise _axis_mismatch(self.type, shapes, first, second, axis)
        output = tuple(cropped[owner][axis] for axis, owner in enumerate(owners))
        reach = tuple(
            tuple(fixed_at(0) if size < new else _centred(size, new) for size, new in zip(shape[1:], output[1:]))
            for shape in shapes
        )
        return Outcome(output, axis_maps=reach)


class Add(Broadcasting, type="add"):
    """The sum. A vector spreads over positions, and an axis of size 1 broadcasts."""


class Subtract(Broadcasting, type="subtract"):
    """The current tensor minus the others, broadcast as in `add`."""


class Multiply(Broadcasting, type="multiply"):
    """The product, value by value, broadcast as in `add`."""

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(factors=True)


class Concat(CroppingJoin, type="concat"):
    """Lays tensors end to end along one axis."""

    axis: Axis = option("axis", "the axis that grows", default="channels", aliases="dim")

    def infer(self, *shapes: Shape) -> Outcome:
        first = shapes[0]
        along = axis_index(self.axis, first)
        cropped = self.cropped(shapes, but=along)
        for index, shape in enumerate(cropped):
            if len(shape) != len(first):
                raise _rank_mismatch("concatenate", shapes, 0, index)
            for axis, size in enumerate(shape):
                if axis != along and size != first[axis]:
                    raise _axis_mismatch("concatenate", shapes, 0, index, axis)
        lengths = [shape[along] for shape in shapes]
        output = with_axis(first, along, sum(lengths))
        if along == 0 and cropped == shapes:
            return Outcome(output, axis_maps=POINTWISE)
        reach = tuple(
            tuple(
                offset_by(-start) if axis == along else _centred(shape[axis], first[axis])
                for axis in range(1, len(first))
            )
            for shape, start in zip(shapes, accumulate(lengths, initial=0))
        )
        return Outcome(output, axis_maps=reach)


class Matmul(Join, type="matmul"):
    """Multiplies two matrices: height by width for each channel, or channels by length."""

    def infer(self, *shapes: Shape) -> Outcome:
        if len(shapes) != 2:
            message = f"{{layer}} multiplies two matrices, but is given {len(shapes)}"
            raise ShapeError(Code.BAD_VALUE, message, "write a matmul step for each product")
        left, right = shapes
        if len(left) != len(right):
            raise _rank_mismatch("multiply", shapes, 0, 1)
        if len(left) < 2:
            raise _mismatch("multiply", 0, 1, "they are vectors", "reshape them into matrices first")
        for axis, sizes in enumerate(zip(left[:-2], right[:-2])):
            if sizes[0] != sizes[1] and 1 not in sizes:
                raise _axis_mismatch("multiply", shapes, 0, 1, axis)
        if left[-1] != right[-2]:
            reason = f"the first has {left[-1]} columns and the second {right[-2]} rows"
            raise _mismatch("multiply", 0, 1, reason, "permute one of them, so that the inner sizes agree")
        output = (*map(max, left[:-2], right[:-2]), left[-2], right[-1])
        macs = prod(output) * left[-1]
        return Outcome(output, macs=macs, connections=macs)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(factors=True)
