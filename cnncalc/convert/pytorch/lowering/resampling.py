"""Interpolation and pixel shuffles."""

from fractions import Fraction
from math import floor, inf, nextafter

from ....core.layer import per_axis
from ....core.node import Node
from ....core.options import Ratio
from ....layers.resampling import PixelShuffle, PixelUnshuffle, Upsample
from ...obstacles import Obstacle
from ...structure.patterns import Argument
from ..snippets import TorchOperation, X, call
from .common import derived_spatial_sizes, option_arguments, per_axis_argument, spatial_rank
from .registry import lowers, unsupported, unsupported_option

_LINEAR_MODES = ("linear", "bilinear", "trilinear")  # for one, two and three spatial axes
_MODES_WITHOUT_CORNERS = ("nearest", "nearest-exact", "area")
_MODES_WITH_ANTIALIASING = ("bilinear", "bicubic")


@lowers(PixelShuffle, PixelUnshuffle, value_options="channels_innermost")
def _pixel_shuffle(node: Node, layer: PixelShuffle | PixelUnshuffle) -> list[TorchOperation]:
    factor = Argument("factor", layer.factor)
    grows = isinstance(layer, PixelShuffle)
    if spatial_rank(node) == 2 and not layer.channels_innermost:
        return [TorchOperation(call("nn.PixelShuffle" if grows else "nn.PixelUnshuffle", factor))]
    helper = "depth_to_space" if grows else "space_to_depth"
    return [TorchOperation(expression=call(helper, X, factor, **option_arguments(layer, "channels_innermost")))]


@lowers(Upsample, value_options="align_corners antialias")
def _upsample(node: Node, layer: Upsample) -> list[TorchOperation]:
    mode = _interpolation_mode(node, layer)
    if layer.align_corners and mode in _MODES_WITHOUT_CORNERS:
        raise unsupported_option(node, "align_corners", f"PyTorch's mode {mode} cannot align the corners")
    if layer.antialias and mode not in _MODES_WITH_ANTIALIASING:
        raise unsupported_option(node, "antialias", f"PyTorch's mode {mode} has no antialiasing")
    options = {"mode": Argument("mode", mode, default="nearest"), **option_arguments(layer, "align_corners")}
    antialias = option_arguments(layer, "antialias")
    if sizes := derived_spatial_sizes(node):
        return [TorchOperation(expression=call("F.interpolate", X, sizes, **options, **antialias))]

    has_fixed_size = False
    if layer.scale is None:
        options = {"size": per_axis_argument("size", node.shape[1:]), **options}
    else:
        scales: tuple[Ratio, ...] = per_axis("scale", layer.scale, spatial_rank(node))
        factors = map(_scale_factor, scales, node.inputs[0].shape[1:])
        options = {"scale_factor": per_axis_argument("scale_factor", factors), **options}
        has_fixed_size = any(Fraction(float(scale)) != scale for scale in scales)
    if layer.antialias:
        expression = call("F.interpolate", X, **options, **antialias)
        return [TorchOperation(expression=expression, has_fixed_size=has_fixed_size)]
    return [TorchOperation(call("nn.Upsample", **options), has_fixed_size=has_fixed_size)]


def _scale_factor(scale: Ratio, size: int) -> Ratio | float:
    """A scale such as 0.29 may round down further as a float than it does exactly. The next float does not."""
    if floor(size * float(scale)) == floor(size * scale):
        return scale
    return nextafter(float(scale), inf)


def _interpolation_mode(node: Node, layer: Upsample) -> str:
    rank = spatial_rank(node)
    mode = layer.mode.replace("_", "-")
    if mode in _LINEAR_MODES:
        return _LINEAR_MODES[rank - 1]
    if mode in _MODES_WITHOUT_CORNERS or (mode == "bicubic" and rank == 2):
        return mode
    hint = "PyTorch has that mode only for two spatial axes" if mode == "bicubic" else "nn.Upsample has no such mode"
    raise unsupported(node, Obstacle(f"interpolates by {layer.mode}", hint))
