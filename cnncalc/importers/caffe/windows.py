"""Rules for convolution and pooling."""

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.options import one_or_per_axis
from ...core.window import Window
from ...layers.convolution import Conv, ConvTranspose
from ...layers.pooling import AvgPool, GlobalAvgPool, GlobalMaxPool, MaxPool
from ..operators.tensors import Tensor
from ..windows import pad_for_truncation, padding_of
from .context import CaffeLayerContext, describe_bottom, node_of
from .messages import ProtoMessage
from .wording import JOIN_HINT

# Each field of a window, and the only value that it may have in global pooling, which allows no kernel at all.
_WINDOW_FIELDS = {
    **dict.fromkeys(("kernel_size", "kernel_h", "kernel_w"), None),
    **dict.fromkeys(("stride", "stride_h", "stride_w"), 1),
    **dict.fromkeys(("pad", "pad_h", "pad_w"), 0),
}
_CONVOLUTION_FIELDS = [
    "num_output",
    *_WINDOW_FIELDS,
    *"dilation group bias_term axis weight_filler bias_filler force_nd_im2col".split(),
]
_POOLING_FIELDS = ["pool", *_WINDOW_FIELDS, "global_pooling", "round_mode", "ceil_mode"]


def convolution(context: CaffeLayerContext) -> list[Tensor]:
    """Adds any kind of convolution. The same filters may serve several bottoms, with a top for each."""
    context.check_bottoms_at_least(1)
    layer = _convolution_layer(context, context.options("convolution_param", _CONVOLUTION_FIELDS))
    _check_same_shapes(context)
    builder = context.builder
    tops = [builder.add_layer(layer, [bottom]) for bottom in context.bottoms]
    for top in tops[1:]:
        for own, shared in zip(node_of(top).weights, node_of(tops[0]).weights):
            builder.replace_weight(own, shared)
    return tops


def _convolution_layer(context: CaffeLayerContext, options: ProtoMessage) -> Layer:
    if options.integer("axis", 1) != 1:
        raise context.unsupported("has its channels on another axis than 1", options.span_of("axis"))
    bottom = context.bottoms[0]
    filters = options.integer("num_output", minimum=1)
    windows = _windows(context, options)
    is_depthwise = "depthwise" in context.layer.type_key
    is_transposed = context.layer.type_key == "deconvolution"
    if not is_transposed:
        windows = pad_for_truncation(node_of(bottom), windows)
    layer_type = ConvTranspose if is_transposed else Conv
    return layer_type(
        filters=filters,
        kernel=one_or_per_axis(window.kernel for window in windows),
        stride=one_or_per_axis(window.stride for window in windows),
        padding=padding_of(windows),
        dilation=one_or_per_axis(window.dilation for window in windows),
        groups=bottom.size(1) if is_depthwise else options.integer("group", 1, minimum=1),
        bias=options.flag("bias_term", True),
    )


def _check_same_shapes(context: CaffeLayerContext) -> None:
    """Checks the bottoms of a convolution, which never meet in a join that could check them."""
    first, *others = context.bottoms
    for other in others:
        if other.shape != first.shape:
            bottoms = f"{describe_bottom(first)} and {describe_bottom(other)}"
            message = f"{context.name} needs bottoms of one shape, but has {bottoms}"
            raise SourceError(Code.JOIN_MISMATCH, message, JOIN_HINT)


def pooling(context: CaffeLayerContext) -> list[Tensor]:
    bottom = context.only_bottom()
    options = context.options("pooling_param", _POOLING_FIELDS)
    method = options.choice("pool", ("MAX", "AVE", "STOCHASTIC"), default="MAX")
    takes_maximum = method == "MAX"
    if options.flag("global_pooling"):
        layer = _global_pooling_layer(context, options, takes_maximum)
    else:
        layer = _window_pooling_layer(context, options, takes_maximum)
    if method == "STOCHASTIC":  # it has the figures of an average, but not its values
        layer = layer.replace(not_understood=(("pool", method),))
    top = context.builder.add_layer(layer, [bottom])
    if takes_maximum and len(context.layer.tops) == 2:
        return [top, top]  # the second holds the position of each maximum
    return [top]


def _global_pooling_layer(context: CaffeLayerContext, options: ProtoMessage, takes_maximum: bool) -> Layer:
    for name, allowed in _WINDOW_FIELDS.items():
        if name in options and options.integer(name) != allowed:
            message = f"{context.name} pools globally, so Caffe allows it no {name}"
            raise SourceError(Code.BAD_VALUE, message, f"remove {name}", options.span_of(name))
    layer_type = GlobalMaxPool if takes_maximum else GlobalAvgPool
    return layer_type(keepdims=True)


def _window_pooling_layer(context: CaffeLayerContext, options: ProtoMessage, takes_maximum: bool) -> Layer:
    windows = _pooling_windows(context, options)
    rounds_up = options.choice("round_mode", ("CEIL", "FLOOR"), "CEIL") == "CEIL" and options.flag("ceil_mode", True)
    is_padded = any(window.before for window in windows)
    has_gaps = any(window.kernel < window.stride for window in windows)
    if rounds_up and has_gaps and not is_padded:
        # Caffe then keeps even a last window that starts beyond the input, which `ceil` would drop.
        windows = [window._replace(after=window.stride - 1) for window in windows]
        rounds_up = False
    layer_type = MaxPool if takes_maximum else AvgPool
    layer = layer_type(
        kernel=one_or_per_axis(window.kernel for window in windows),
        stride=one_or_per_axis(window.stride for window in windows),
        padding=padding_of(windows),
        ceil=rounds_up and any(window.stride > 1 for window in windows),
    )
    if takes_maximum:
        return layer
    return layer.replace(count_include_pad=is_padded)  # only the file's own padding counts in the mean


def _pooling_windows(context: CaffeLayerContext, options: ProtoMessage) -> list[Window]:
    at = options.span_of("pad", "pad_h", "pad_w")
    if ("pad_h" in options) != ("pad_w" in options):
        message = f"{context.name} has only one of pad_h and pad_w, but Caffe's pooling needs both"
        raise SourceError(Code.MISSING_OPTION, message, "add the other, with 0", options.span_of("pad_h", "pad_w"))
    windows = _windows(context, options)
    for window in windows:
        if window.before >= window.kernel:
            message = f"{context.name}'s pad of {window.before} is not below its kernel of {window.kernel}"
            raise SourceError(Code.BAD_VALUE, message, "a window would hold padding alone", at)
    return windows


def _windows(context: CaffeLayerContext, options: ProtoMessage) -> list[Window]:
    """Reads the window of each spatial axis."""
    node = node_of(context.bottoms[0])
    rank = node.rank - 1
    if rank == 0:
        message = f"{context.name} needs spatial axes, but {node.name} gives a vector of {node.shape_text()}"
        raise SourceError(Code.RANK, message, "put a Reshape before it")
    kernels = _per_axis(options, "kernel_size", rank, default=None)
    strides = _per_axis(options, "stride", rank, default=1)
    dilations = _per_axis(options, "dilation", rank, default=1)
    pads = _per_axis(options, "pad", rank, default=0)
    return [
        Window(kernel, stride, dilation, pad, pad)
        for kernel, stride, dilation, pad in zip(kernels, strides, dilations, pads)
    ]


def _per_axis(options: ProtoMessage, name: str, rank: int, default: int | None) -> list[int]:
    """Reads a field that is given once, once for each of `rank` spatial axes, or as a pair with `_h` and `_w`."""
    is_padding = name == "pad"
    minimum = 0 if is_padding else 1
    stem = name.removesuffix("_size")
    pair = (f"{stem}_h", f"{stem}_w")
    if any(field in options for field in pair):
        if name in options:
            message = f"{options.name} has both {name} and {pair[0]} or {pair[1]}"
            raise SourceError(Code.DUPLICATE_KEY, message, "keep one form", options.span_of(*pair))
        default_in_pair = 0 if is_padding else None
        values = [options.integer(field, default_in_pair, minimum) for field in pair]
    else:
        values = options.integers(name, minimum) or [options.integer(name, default)]
    if len(values) == 1:
        return values * rank
    if len(values) != rank:
        message = f"{name} has {len(values)} values, but the input has {rank} spatial axes"
        raise SourceError(Code.RANK, message, "give one, or one for each axis", options.span_of(name, *pair))
    return values
