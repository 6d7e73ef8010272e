"""The window formula for one axis, its transpose, and resampling: which positions a position reads."""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple, Protocol

from .shapes import ceil_div


class AxisMap(Protocol):
    """How one axis of a layer's output reads the same axis of an input, borders ignored."""

    @property
    def period(self) -> tuple[int, int]:
        """Moving the first number of output positions moves what is read by the second."""

    def input_positions(self, position: int) -> Sequence[int]:
        """The input positions that an output position reads, in order."""


class Window(NamedTuple):
    kernel: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def extent(self) -> int:
        return self.kernel if self.dilation == 1 else self.dilation * (self.kernel - 1) + 1

    @property
    def padding(self) -> int:
        return 2 * self.before if self.before == self.after else self.before + self.after

    def output(self, size: int, ceil: bool = False) -> int:
        """How many windows fit; below 1 when none does."""
        room = size + self.padding - self.extent
        if not ceil:
            return room // self.stride + 1
        # PyTorch's rule: a window may overhang, but must start inside the input or its leading padding.
        return min(ceil_div(room, self.stride) + 1, ceil_div(size + self.before, self.stride))

    def transposed_output(self, size: int) -> int:
        return (size - 1) * self.stride - self.padding + self.extent

    @property
    def period(self) -> tuple[int, int]:
        return 1, self.stride

    def input_positions(self, position: int) -> range:
        start = position * self.stride - self.before
        return range(start, start + self.extent, self.dilation)


def padded_window(kernel: int, stride: int, dilation: int, padding: int | str | tuple[int, int], size: int) -> Window:
    """The window with its padding spelt out. `same` depends on the size that it slides over."""
    if isinstance(padding, int):
        return Window(kernel, stride, dilation, padding, padding)
    if isinstance(padding, tuple):
        return Window(kernel, stride, dilation, *padding)
    extent = Window(kernel, stride, dilation).extent
    if padding == "same":
        total = max((ceil_div(size, stride) - 1) * stride + extent - size, 0)
        return Window(kernel, stride, dilation, total // 2, total - total // 2)
    before = 0 if padding == "valid" else extent - 1
    return Window(kernel, stride, dilation, before, before if padding == "full" else 0)


def shifted(offset: int) -> Window:
    """Output position 0 reads input position `offset`."""
    return Window(before=-offset)


def pinned(position: int) -> Window:
    """Every output position reads this one input position."""
    return Window(stride=0, before=-position)


class TransposedWindow(NamedTuple):
    """A window run backwards: each input position writes to the positions that the window would read."""

    window: Window

    @property
    def period(self) -> tuple[int, int]:
        return self.window.stride, 1

    def input_positions(self, position: int) -> range:
        _, stride, dilation, before, _ = self.window
        position += before
        common = gcd(stride, dilation)
        if position % common:
            return range(0)
        # An input position i writes here when i × stride ≡ position (mod dilation).
        step = dilation // common
        residue = position // common * pow(stride // common, -1, step)
        first = ceil_div(position - self.window.extent + 1, stride)
        return range(first + (residue - first) % step, position // stride + 1, step)


class Resample(NamedTuple):
    """`outputs` positions for every `inputs`, each interpolated from `taps` neighbours."""

    outputs: int
    inputs: int
    taps: int = 1

    @property
    def period(self) -> tuple[int, int]:
        common = gcd(self.outputs, self.inputs)
        return self.outputs // common, self.inputs // common

    def input_positions(self, position: int) -> range:
        if self.taps == 1:
            nearest = position * self.inputs // self.outputs
            return range(nearest, nearest + 1)
        # Pixel centres line up; a centre that lands on an input pixel gives its neighbours no weight.
        left, off_centre = divmod((2 * position + 1) * self.inputs - self.outputs, 2 * self.outputs)
        return range(left + 1 - self.taps // 2, left + 1 + self.taps // 2) if off_centre else range(left, left + 1)
