"""Layers that change the resolution without weights."""

from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import Layer, Outcome, per_axis, spatial_axes
from ..core.options import PerAxis, Ratio, option
from ..core.shapes import Shape, axis_names
from ..core.window import Resample, Window

_TAPS = {"nearest": 1, "linear": 2, "bilinear": 2, "trilinear": 2, "bicubic": 4}


class Upsample(Layer, type="upsample"):
    """Interpolates by `scale` or to `size`. A fractional size is rounded down, as in PyTorch."""

    ignored: ClassVar = ("align_corners",)
    alternatives: ClassVar = ("scale", "size")

    scale: Ratio | tuple[Ratio, ...] | None = option(
        "ratios", "output size over input size", default=None, aliases="scale_factor"
    )
    size: PerAxis | None = option("sizes", "the output's spatial axes", default=None)
    mode: str = option(
        "choice", "how to interpolate", default="nearest", aliases="interpolation", choices=" ".join(_TAPS)
    )

    def apply(self, shape: Shape) -> Outcome:
        old, taps = spatial_axes(shape), _TAPS[self.mode]
        if self.size is not None and self.scale is None:
            new = per_axis("size", self.size, len(old))
            return Outcome((shape[0], *new), axis_maps=(tuple(Resample(*sizes, taps) for sizes in zip(new, old)),))
        if self.scale is None or self.size is not None:
            raise ShapeError(
                Code.BAD_VALUE, "{layer} needs either scale or size", "write upsample: 2, or upsample: {{size: 56}}"
            )
        scales: tuple[Ratio, ...] = per_axis("scale", self.scale, len(old))
        new = tuple(
            size * scale if isinstance(scale, int) else size * scale.numerator // scale.denominator
            for size, scale in zip(old, scales)
        )
        if min(new) < 1:
            raise ShapeError(
                Code.EMPTY_OUTPUT, "{layer} scales {0} down to nothing", "use a larger scale or input", "scale"
            )
        return Outcome(
            (shape[0], *new), axis_maps=(tuple(Resample(*scale.as_integer_ratio(), taps) for scale in scales),)
        )


class PixelShuffle(Layer, type="pixel_shuffle"):
    """Moves channels into the spatial axes, which grow by `factor`."""

    factor: int = option("count", "growth of each spatial axis", aliases="upscale_factor")

    def apply(self, shape: Shape) -> Outcome:
        old = spatial_axes(shape)
        block = self.factor ** len(old)
        if shape[0] % block:
            message = f"{{layer}} needs a multiple of {block} channels; {{names[0]}} gives {shape[0]}"
            raise ShapeError(Code.NOT_DIVISIBLE, message, f"give it {block} channels for each output channel", "factor")
        reach = (Resample(self.factor, 1),) * len(old)
        return Outcome((shape[0] // block, *[size * self.factor for size in old]), axis_maps=(reach,))


class PixelUnshuffle(Layer, type="pixel_unshuffle"):
    """Moves blocks of positions into the channels, so the spatial axes shrink by `factor`."""

    factor: int = option("count", "shrinkage of each spatial axis", aliases="downscale_factor")

    def apply(self, shape: Shape) -> Outcome:
        old = spatial_axes(shape)
        for name, size in zip(axis_names(len(shape))[1:], old):
            if size % self.factor:
                message = f"{{layer}}'s factor of {self.factor} does not divide the {name} of {size} in {{0}}"
                raise ShapeError(Code.NOT_DIVISIBLE, message, "pad or crop it to a multiple first", "factor")
        reach = (Window(self.factor, self.factor),) * len(old)
        return Outcome((shape[0] * self.factor ** len(old), *[size // self.factor for size in old]), axis_maps=(reach,))
