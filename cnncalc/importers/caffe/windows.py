"""Convolution and pooling."""

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.node import Node
from ...core.options import one_or_per_axis
from ...core.shapes import format_shape
from ...core.window import Window
from ...layers.convolution import Conv, ConvTranspose
from ...layers.pooling import AvgPool, GlobalAvgPool, GlobalMaxPool, MaxPool
from ..windows import pad_for_truncation, padding_of
from .place import Place
from .text_format import Message

_WINDOW = "kernel_size kernel_h kernel_w stride stride_h stride_w pad pad_h pad_w"
_CONVOLUTION = f"num_output {_WINDOW} dilation group bias_term axis weight_filler bias_filler force_nd_im2col"


def _per_axis(options: Message, name: str, default: int | None, rank: int) -> list[int]:
    least, stem = int(default != 0), name.removesuffix("_size")
    pair = (f"{stem}_h", f"{stem}_w")
    if any(each in options for each in pair):
        if name in options:
            message = f"{options.name} has both {name} and {pair[0]} or {pair[1]}"
            raise SourceError(Code.DUPLICATE_KEY, message, "keep one form", options.place(*pair))
        values = [options.number(each, 0 if default == 0 else None, least) for each in pair]
    else:
        values = options.numbers(name, least) or [options.number(name, default)]
    if len(values) not in (1, rank):
        message = f"{name} has {len(values)} values, but the input has {rank} spatial axes"
        raise SourceError(Code.RANK, message, "give one, or one for each axis", options.place(name, *pair))
    return values * rank if len(values) == 1 else values


def _windows(place: Place, options: Message) -> list[Window]:
    rank = len(place.bottoms[0].shape) - 1
    if rank == 0:
        message = f"{place.name} needs spatial axes, but {place.bottoms[0].name} gives a vector"
        raise SourceError(Code.RANK, f"{message} of {format_shape(place.bottoms[0].shape)}", "put a Reshape before it")
    fields = (("kernel_size", None), ("stride", 1), ("dilation", 1), ("pad", 0), ("pad", 0))
    return list(map(Window, *[_per_axis(options, name, default, rank) for name, default in fields]))


def convolution(place: Place) -> list[Node]:
    """One bank of filters may serve several bottoms, with a top for each."""
    place.count_bottoms(1)
    options, key = place.options("convolution", _CONVOLUTION), place.entry.key
    if options.number("axis", 1) != 1:
        raise place.unsupported("has its channels on another axis than 1", options, "axis")
    filters, windows = options.number("num_output", least=1), _windows(place, options)
    groups = place.shape(place.bottoms[0], 0)[0] if "depthwise" in key else options.number("group", 1, least=1)
    transposed, nodes = key == "deconvolution", []
    place.check_same_shapes()
    for bottom in place.bottoms:
        layer = (ConvTranspose if transposed else Conv)(
            filters=filters,
            kernel=one_or_per_axis([window.kernel for window in windows]),
            stride=one_or_per_axis([window.stride for window in windows]),
            padding=padding_of(windows if transposed else pad_for_truncation(bottom, windows)),
            dilation=one_or_per_axis([window.dilation for window in windows]),
            groups=groups,
            bias=options.flag("bias_term", True),
        )
        nodes.append(place.add(layer, [bottom], options=options))
    for node in nodes[1:]:
        for tensor, shared in zip(node.weights, nodes[0].weights):
            place.builder.replace_weight(tensor, shared)
    return nodes


def pooling(place: Place) -> list[Node]:
    place.count_bottoms(1, 1)
    options = place.options("pooling", f"pool {_WINDOW} global_pooling round_mode ceil_mode")
    maximum = options.choice("pool", "MAX AVE STOCHASTIC") == "MAX"
    node = place.add(_pooling_layer(place, options, maximum))
    # A second top holds where each maximum was.
    return [node] * (2 if maximum and len(place.entry.tops) == 2 else 1)


def _pooling_layer(place: Place, options: Message, maximum: bool) -> Layer:
    if options.flag("global_pooling"):
        for name in _WINDOW.split():
            if name in options and options.number(name) != {"p": 0, "s": 1}.get(name[0]):
                message = f"{place.name} pools globally, so Caffe allows it no {name}"
                raise SourceError(Code.BAD_VALUE, message, f"remove {name}", options.place(name))
        return (GlobalMaxPool if maximum else GlobalAvgPool)(keepdims=True)
    if ("pad_h" in options) != ("pad_w" in options):
        message = f"{place.name} has only one of pad_h and pad_w, but Caffe's pooling needs both"
        raise SourceError(Code.MISSING_OPTION, message, "add the other, with 0", options.place("pad_h", "pad_w"))
    windows = _windows(place, options)
    if wide := next((window for window in windows if window.before >= window.kernel), None):
        message = f"{place.name}'s pad of {wide.before} is not below its kernel of {wide.kernel}"
        raise SourceError(
            Code.BAD_VALUE, message, "a window would hold padding alone", options.place("pad", "pad_h", "pad_w")
        )
    ceil = options.choice("round_mode", "CEIL FLOOR") == "CEIL" and options.flag("ceil_mode", True)
    if ceil and not any(window.before for window in windows) and any(each.kernel < each.stride for each in windows):
        # Without padding, Caffe keeps even a last window that starts beyond the input.
        windows, ceil = [window._replace(after=window.stride - 1) for window in windows], False
    return (MaxPool if maximum else AvgPool)(
        kernel=one_or_per_axis([window.kernel for window in windows]),
        stride=one_or_per_axis([window.stride for window in windows]),
        padding=padding_of(windows),
        ceil=ceil and any(window.stride > 1 for window in windows),
    )
