"""Layers that rearrange, cut or pad a tensor."""

from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, axis_index, check_divides, per_axis, spatial_axes
from ..core.options import Axis, Padding, PerAxis, Real, option
from ..core.shapes import Shape, axis_names, with_axis
from ..core.window import Window, offset_by, padded_window


class Flatten(Layer, type="flatten"):
    """Every value, as one vector."""

    storage: ClassVar = "view"

    def apply(self, shape: Shape) -> Outcome:
        return Outcome((prod(shape),))


class Reshape(Layer, type="reshape"):
    """The same values in another shape."""

    storage: ClassVar = "view"

    shape: Shape = option("shape", "the new shape; one axis may be -1", aliases="target_shape")

    def apply(self, shape: Shape) -> Outcome:
        values, stated = prod(shape), prod([size for size in self.shape if size != -1])
        if -1 in self.shape and values % stated == 0:
            return Outcome(with_axis(self.shape, self.shape.index(-1), values // stated))
        if stated != values:
            needed = f"a multiple of {stated}" if -1 in self.shape else stated
            message = f"{{layer}} needs {needed} values for {{shapes[0]}}; {{names[0]}} gives {values} ({{0}})"
            raise ShapeError(Code.RESHAPE_MISMATCH, message, "an axis of -1 takes what is left", "shape", (self.shape,))
        return Outcome(self.shape)


class Permute(Layer, type="permute"):
    """Reorders the axes. Afterwards they have the usual names again, by position."""

    order: tuple[Axis, ...] = option("order", "the input's axes, in their new order", aliases="dims")

    def apply(self, shape: Shape) -> Outcome:
        order = [axis_index(axis, shape, "order") for axis in self.order]
        if sorted(order) != list(range(len(shape))):
            hint = f"name each of {', '.join(axis_names(len(shape)))} once"
            raise ShapeError(Code.RANK, "{layer}'s order is not an order of the axes of {0}", hint, "order")
        return Outcome(tuple(shape[axis] for axis in order))


def position_in(name: str, position: int, shape: Shape, axis: int, may_be_end: bool = False) -> int:
    """A position from the start of the axis. A negative one counts from its end."""
    size = shape[axis]
    last = size if may_be_end else size - 1
    if not -size <= position <= last:
        message = f"{{layer}}'s {name} of {position} is outside the {axis_names(len(shape))[axis]} of {size} in {{0}}"
        raise ShapeError(Code.OUT_OF_RANGE, message, f"it can be from {-size} to {last}", name)
    return size + position if position < 0 else position


class Slice(Layer, type="slice"):
    """A part of one axis. Negative positions count from the end."""

    start: int = option("position", "the first position that is kept", default=0)
    stop: int | None = option(
        "position", "the first position that is left out; by default the end", default=None, aliases="end"
    )
    axis: Axis = option("axis", "the axis to cut", default="channels", aliases="dim")

    def apply(self, shape: Shape) -> Outcome:
        axis = axis_index(self.axis, shape)
        start = position_in("start", self.start, shape, axis)
        stop = shape[axis] if self.stop is None else position_in("stop", self.stop, shape, axis, may_be_end=True)
        if stop <= start:
            raise ShapeError(
                Code.EMPTY_OUTPUT,
                f"{{layer}} keeps nothing of {{0}}: from {start} to {stop}",
                "stop must be after start",
            )
        reach = tuple(offset_by(start if each == axis else 0) for each in range(1, len(shape)))
        return Outcome(with_axis(shape, axis, stop - start), axis_maps=(reach,) if axis else POINTWISE)


class Pad(Layer, type="pad"):
    """Adds positions around the spatial axes. A negative number trims."""

    padding: Padding = option("margins", "a number, one for each axis, or [[top, bottom], [left, right]]")
    mode: str = option(
        "choice",
        "what the new positions hold",
        default="constant",
        choices="constant reflect replicate circular symmetric",
        synonyms={"zeros": "constant", "edge": "replicate", "wrap": "circular"},
        value_only=True,
    )
    value: Real = option("number", "the constant, which may be inf or -inf", default=0, value_only=True)

    def margins(self, shape: Shape) -> tuple[Window, ...]:
        paddings: tuple[int | str | tuple[int, int], ...] = per_axis("padding", self.padding, len(spatial_axes(shape)))
        return tuple(padded_window(1, 1, 1, padding, size) for padding, size in zip(paddings, shape[1:]))

    def apply(self, shape: Shape) -> Outcome:
        margins = self.margins(shape)
        sizes = tuple(size + margin.padding for size, margin in zip(shape[1:], margins))
        if min(sizes) < 1:
            raise ShapeError(
                Code.EMPTY_OUTPUT, "{layer} trims away all of {0}", "trim less, or use a larger input", "padding"
            )
        return Outcome((shape[0], *sizes), axis_maps=(margins,))


class Crop(Layer, type="crop"):
    """Cuts the spatial axes down to a size."""

    size: PerAxis = option("sizes", "the output's spatial axes")
    offset: PerAxis | None = option("offsets", "where the part starts; by default it is centred", default=None)

    def apply(self, shape: Shape) -> Outcome:
        old = spatial_axes(shape)
        new = per_axis("size", self.size, len(old))
        centred = tuple(max(whole - part, 0) // 2 for whole, part in zip(old, new))
        offsets = per_axis("offset", centred if self.offset is None else self.offset, len(old))
        for name, whole, part, offset in zip(axis_names(len(shape))[1:], old, new, offsets):
            if offset + part > whole:
                message = f"{{layer}} needs a {name} of {offset + part}; {{names[0]}} gives {whole} ({{0}})"
                raise ShapeError(Code.OUT_OF_RANGE, message, "a crop can only shrink; pad grows", "size")
        return Outcome((shape[0], *new), axis_maps=(tuple(map(offset_by, offsets)),))


class ChannelShuffle(Layer, type="channel_shuffle"):
    """Interleaves groups of channels."""

    groups: int = option("count", "how many groups")

    def apply(self, shape: Shape) -> Outcome:
        check_divides("groups", self.groups, shape[0], "channels")
        return Outcome(shape, axis_maps=POINTWISE)
