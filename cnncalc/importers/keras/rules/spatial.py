"""Rules for convolutions, pooling, padding and resizing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....core.layer import Layer
from ....core.options import option
from ....layers.resampling import PixelShuffle, PixelUnshuffle, Upsample
from ....layers.reshaping import Crop, Pad
from ...operators.spatial_ops import apply_to_maps, pad
from ...operators.tensors import Tensor
from ...operators.views import with_channels_last
from ..call import KerasRule, LayerCall
from .activations import with_activation

_MASKED_IMPLEMENTATION = 2  # of LocallyConnected


def _apply_in_data_format(call: LayerCall, make_layer: Callable[[Tensor], Layer]) -> Tensor:
    """Adds a layer that has the channels where its `data_format` says. `make_layer` gets the input in that order."""
    channels_last = call.wants_channels_last
    maps = with_channels_last(call.builder, call.input, channels_last)
    return apply_to_maps(call.builder, make_layer(maps), maps, channels_last=channels_last)


def _as_spelled(call: LayerCall) -> Tensor:
    return _apply_in_data_format(call, partial(call.spelled_layer, call.class_name))


def _convolution(call: LayerCall) -> Tensor:
    if call.config.get("implementation") == _MASKED_IMPLEMENTATION:
        raise call.unsupported("keeps its local kernels in one masked matrix")
    return with_activation(call, _as_spelled(call))


def _pooling_operation(layer_type: str, call: LayerCall) -> Tensor:
    if "pool_size" not in call.config:
        raise call.unsupported("is TensorFlow's pooling")
    return _apply_in_data_format(call, partial(call.spelled_layer, layer_type))


def _resize(call: LayerCall, default_mode: str, **target: Any) -> Tensor:
    """Resizes to a `size` or by a `scale`."""
    config = call.config
    mode_key = config.first_key("interpolation", "method")
    mode = config.check(mode_key, Upsample.options["mode"], config.get(mode_key) or default_mode)
    not_understood = config.not_understood("crop_to_aspect_ratio", "pad_to_aspect_ratio")
    if mode == "bicubic":
        not_understood += ((mode_key, "bicubic, whose kernel differs between Keras's backends"),)
    if mode == "nearest" and "size" in target:
        mode = "nearest_exact"  # Keras takes the pixel under each output pixel's centre
    layer = Upsample(
        mode=mode,
        antialias=bool(config.get("antialias")),
        not_understood=not_understood,
        **target,
    )
    call.check_rank(call.input, 2, 4)
    return _apply_in_data_format(call, lambda _: layer)


def _up_sampling(call: LayerCall) -> Tensor:
    return _resize(call, "nearest", scale=call.config.read("size", "sizes", 2))


def _resizing(call: LayerCall) -> Tensor:
    return _resize(call, "bilinear", size=_height_and_width(call))


def _resize_operation(call: LayerCall) -> Tensor:
    return _resize(call, "bilinear", size=call.config.read("size", "sizes"))


def _height_and_width(call: LayerCall) -> tuple[int, int]:
    return call.config.read("height", "count"), call.config.read("width", "count")


def _crop(call: LayerCall) -> Tensor:
    """Keras resizes an image that is smaller than the crop."""
    size = _height_and_width(call)
    call.check_rank(call.input, 3)

    def make_layer(maps: Tensor) -> Layer:
        spatial_axes = maps.order.axes(maps.rank)[1:]
        if all(wanted <= maps.size(axis) for wanted, axis in zip(size, spatial_axes)):
            return Crop(size=size)
        return Upsample(size=size, mode="bilinear", not_understood=(("size", "larger than its input"),))

    return _apply_in_data_format(call, make_layer)


def _pad(call: LayerCall) -> Tensor:
    tensor = call.input
    config = call.config
    last_argument = call.arguments[-1] if call.arguments else None
    saved = config.get(config.first_key("pad_width", "paddings"), last_argument)
    widths = config.check("pad_width", option("margins", ""), saved)
    if not isinstance(widths, tuple) or len(widths) != tensor.rank or widths[0] != (0, 0):
        raise call.unsupported("pads the batch axis")
    pairs = [width if isinstance(width, tuple) else (width, width) for width in widths]
    return pad(call.builder, tensor, pairs, **config.value_options(Pad, mode="mode", value="constant_values"))


def _rearrange_blocks(layer_type: type[PixelShuffle | PixelUnshuffle], call: LayerCall) -> Tensor:
    """The rule for TensorFlow's depth_to_space and space_to_depth, whose data format is NHWC or NCHW."""
    layer = layer_type(factor=call.config.read("block_size", "count"), channels_innermost=True)
    channels_last = not str(call.config.get("data_format")).startswith("NC")
    return apply_to_maps(call.builder, layer, call.input, channels_last=channels_last)


def _in_each_rank(names: str) -> list[str]:
    """Expands `Conv#D` to `Conv1D`, `Conv2D` and `Conv3D`."""
    return [name.replace("#", rank) for name in names.split() for rank in "123"]


_CONVOLUTIONS = "Conv#D Conv#DTranspose DepthwiseConv#D SeparableConv#D LocallyConnected#D"
_POOLING_AND_PADDING = """MaxPooling#D AveragePooling#D GlobalMaxPooling#D GlobalAveragePooling#D AdaptiveMaxPooling#D
    AdaptiveAveragePooling#D ZeroPadding#D Cropping#D"""

LAYERS: dict[str, KerasRule] = {
    **dict.fromkeys(_in_each_rank(_CONVOLUTIONS), _convolution),
    **dict.fromkeys(_in_each_rank(_POOLING_AND_PADDING), _as_spelled),
    **dict.fromkeys(_in_each_rank("UpSampling#D"), _up_sampling),
    "Resizing": _resizing,
    "CenterCrop": _crop,
    "RandomCrop": _crop,
}
OPERATIONS: dict[str, KerasRule] = {
    "max_pool": partial(_pooling_operation, "maxpool"),
    "average_pool": partial(_pooling_operation, "avgpool"),
    "resize": _resize_operation,
    "pad": _pad,
    "depth_to_space": partial(_rearrange_blocks, PixelShuffle),
    "space_to_depth": partial(_rearrange_blocks, PixelUnshuffle),
}
