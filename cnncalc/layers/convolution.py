"""Convolutions."""

from collections import Counter
from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import Layer, Outcome, SavedForBackward, check_divides, check_stated, per_axis
from ..core.options import ConnectionTable, Padding, PerAxis, option
from ..core.shapes import Shape, axis_names, ceil_div
from ..core.weights import WeightShape
from ..core.window import TransposedWindow, Window
from .sliding import slide, windows_over


class Convolution(Layer):
    role: ClassVar = "weighted"

    filters: int = option("count", "output channels", aliases="out_channels num_output")
    kernel: PerAxis = option("sizes", "size of the window", aliases="kernel_size")
    stride: PerAxis = option("sizes", "step between windows", default=1, aliases="strides")
    padding: Padding = option("padding", "added around the input", default=0)
    dilation: PerAxis = option("sizes", "step between a window's taps", default=1, aliases="dilation_rate")
    groups: int = option("count", "sets of channels that are convolved apart", default=1)
    bias: bool = option("flag", "a bias for each filter", default=True, aliases="use_bias")
    in_channels: int | None = option("count", "checked against the input", default=None)
    padding_mode: str = option(
        "choice",
        "what the padding holds",
        default="zeros",
        choices="zeros reflect replicate circular symmetric",
        synonyms={"constant": "zeros", "edge": "replicate", "wrap": "circular"},
        value_only=True,
    )

    def windows(self, shape: Shape) -> tuple[Window, ...]:
        windows = windows_over(shape, self.kernel, self.stride, self.dilation, self.padding)
        check_stated("in_channels", self.in_channels, shape[0], "channels")
        if self.groups > 1:
            check_divides("groups", self.groups, shape[0], "input channels")
            check_divides("groups", self.groups, self.filters, "filters")
        return windows

    def per_group(self, channels: int) -> int:
        return channels // self.groups if self.groups > 1 else channels


def _kernel(windows: tuple[Window, ...]) -> Shape:
    return tuple([window.kernel for window in windows])


def _sliding_outcome(
    filters: int, sizes: Shape, banks: tuple[WeightShape, ...], windows: tuple[Window, ...]
) -> Outcome:
    """Every bank is applied once at each output position."""
    positions, products, weights = prod(sizes), 0, 0
    for bank in banks:
        products += prod(bank.fan_in) * prod(bank.units)
        weights += bank.size
    return Outcome((filters, *sizes), banks, products * positions, weights * positions, (windows,), windows)


class Conv(Convolution, type="conv"):
    """Convolution over one, two or three spatial axes."""

    table: ConnectionTable | None = option("table", "for each filter, the input channels that it reads", default=None)

    def apply(self, shape: Shape) -> Outcome:
        windows = self.windows(shape)
        return _sliding_outcome(self.filters, slide(shape, windows), self._banks(shape[0], _kernel(windows)), windows)

    def _banks(self, channels: int, kernel: Shape) -> tuple[WeightShape, ...]:
        if self.table is None:
            return (WeightShape("weight", (self.filters,), (*kernel, self.per_group(channels)), int(self.bias)),)
        self._check_table(self.table, channels)
        area = +prod(kernel)  # the plus makes the working show one number, as LeCun's paper does
        return tuple(
            WeightShape(f"reading {read}", (filters,), (area, read), int(self.bias))
            for read, filters in sorted(Counter(map(len, self.table)).items())
        )

    def _check_table(self, table: ConnectionTable, channels: int) -> None:
        if self.groups > 1:
            message = "{layer} has both a table and groups"
            raise ShapeError(Code.BAD_VALUE, message, "the table alone says what each filter reads", "table")
        if len(table) != self.filters:
            message = f"{{layer}}'s table has {len(table)} rows for {self.filters} filters"
            raise ShapeError(Code.BAD_VALUE, message, "give one list of input channels for each filter", "table")
        if (highest := max(map(max, table))) >= channels:
            message = f"{{layer}}'s table reads channel {highest}, but {{names[0]}} gives {channels} channels"
            raise ShapeError(Code.OUT_OF_RANGE, message, f"channels count from 0 to {channels - 1}", "table")


class Local(Conv, type="local"):
    """Locally connected: a convolution with its own kernels and biases for each region of output positions."""

    region: PerAxis = option("sizes", "output positions that share a set of kernels", default=1)

    def apply(self, shape: Shape) -> Outcome:
        shared = super().apply(shape)
        sizes = shared.shape[1:]
        regions = per_axis("region", self.region, len(sizes))
        grid = tuple(size if region == 1 else ceil_div(size, region) for size, region in zip(sizes, regions))
        return shared._replace(
            weight_shapes=tuple(bank._replace(units=bank.units + grid) for bank in shared.weight_shapes)
        )


class ConvTranspose(Convolution, type="conv_transpose"):
    """Transposed convolution. `padding: same` gives size × stride."""

    output_padding: PerAxis = option("offsets", "added after the output", default=0)

    def apply(self, shape: Shape) -> Outcome:
        windows = self.windows(shape)
        extras = per_axis("output_padding", self.output_padding, len(windows))
        self._check_output_padding(windows, extras)
        if self.padding == "same":
            windows = tuple(map(_trimmed_to_stride, windows))
        sizes = tuple(
            window.transposed_output(size) + extra if extra else window.transposed_output(size)
            for window, size, extra in zip(windows, shape[1:], extras)
        )
        if min(sizes) < 1:
            axis = axis_names(len(shape))[sizes.index(min(sizes)) + 1]
            message = f"{{layer}}'s padding leaves a {axis} of {min(sizes)} from the input {{0}}"
            raise ShapeError(
                Code.EMPTY_OUTPUT, message, "a transposed convolution's padding trims its output", "padding"
            )
        # A kernel belongs to an input channel, as in PyTorch, so that a decoder can share an encoder's weights.
        kernels = WeightShape("weight", shape[:1], (*_kernel(windows), self.per_group(self.filters)))
        weights = (kernels, WeightShape("bias", (self.filters,))) if self.bias else (kernels,)
        macs = kernels.size * prod(shape[1:])
        connections = macs + self.filters * prod(sizes) if self.bias else macs
        return Outcome(
            (self.filters, *sizes), weights, macs, connections, (tuple(map(TransposedWindow, windows)),), windows
        )

    def _check_output_padding(self, windows: tuple[Window, ...], extras: Shape) -> None:
        if self.padding == "same" and any(extras):
            message = "{layer} has padding: same, which gives size × stride, and an output_padding that would change it"
            raise ShapeError(
                Code.AMBIGUOUS, message, "leave out output_padding, or give padding as a number", "output_padding"
            )
        for window, extra in zip(windows, extras):
            if extra >= max(window.stride, window.dilation):
                message = f"{{layer}}'s output_padding of {extra} is not below its stride of {window.stride}"
                hint = "it only picks among the sizes that a stride rounds together; use a pad layer for more"
                raise ShapeError(Code.BAD_VALUE, message, hint, "output_padding")


def _trimmed_to_stride(window: Window) -> Window:
    total = window.extent - window.stride
    before = max(total, 0) // 2
    return window._replace(before=before, after=total - before)


class SeparableConv(Convolution, type="separable_conv"):
    """A depthwise convolution without bias and then a 1×1 convolution, as one layer, as Keras has it."""

    depth_multiplier: int = option("count", "depthwise kernels for each input channel", default=1)

    def apply(self, shape: Shape) -> Outcome:
        windows = self.windows(shape)
        between = shape[0] * self.depth_multiplier if self.depth_multiplier > 1 else shape[0]
        depthwise = WeightShape("depthwise", (between,), _kernel(windows))
        pointwise = WeightShape("pointwise", (self.filters,), (self.per_group(between),), int(self.bias))
        sizes = slide(shape, windows)
        return _sliding_outcome(self.filters, sizes, (depthwise, pointwise), windows)._replace(
            intermediate_size=between * prod(sizes)
        )

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=True, values=outcome.intermediate_size)
