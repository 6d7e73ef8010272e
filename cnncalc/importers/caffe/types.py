"""Each type of layer, as the language's layers."""

import re
from collections.abc import Callable
from fractions import Fraction

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import LAYER_TYPES, Layer
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from ...core.weights import WeightShape
from ...layers.activations import Dropout, LeakyRelu, Prelu, Softmax
from ...layers.dense import Dense, Linear
from ...layers.joins import Add, Multiply, Subtract
from ...layers.norm import BatchNorm, Lrn, Scale
from ...layers.reshaping import Reshape
from ...spec.layer_types.spellings import type_key
from ..foreign_layers import foreign_layer_type
from . import reshaping, windows
from .place import Place
from .text_format import Message

Rule = Callable[[Place], list[Node]]
_SCALE_FIELDS = "axis num_axes filler bias_term bias_filler"
BUILT_IN_SCALE = "scale_bias scale_filler bias_filler"  # fields of NVIDIA's BatchNorm


def _decimal(options: Message, name: str) -> Fraction | None:
    """For a value that changes no figure."""
    text = options.text(name).removesuffix("f")
    return Fraction(text) if re.fullmatch(r"-?(?:[0-9]{1,9}\.?|[0-9]{0,9}\.[0-9]{1,20})", text) else None


def inner_product(place: Place) -> list[Node]:
    options = place.options("inner_product", "num_output bias_term axis transpose weight_filler bias_filler")
    units, bias, node = options.number("num_output", least=1), options.flag("bias_term", True), place.bottom
    axis = place.axis(options)
    if axis == 0:
        return [place.add(Dense(units=units, bias=bias))]
    if axis < len(node.shape) - 1:
        node = place.add(Reshape(shape=(*place.shape(node)[:axis], -1)), part="flatten")
    place.bottoms = [node]
    return [place.add(Linear(units=units, bias=bias, axis=place.axis_name(axis)))]


def batch_norm(place: Place) -> list[Node]:
    """It learns nothing, unless a Scale completes it or NVIDIA's fork builds one in."""
    options = place.options("batch_norm", f"use_global_stats moving_average_fraction eps {BUILT_IN_SCALE}")
    if place.scale:
        completing = place.scale.message.message("scale_param", _SCALE_FIELDS)
        return [place.add(BatchNorm(bias=completing.flag("bias_term")))]
    affine = options.flag("scale_bias") or "scale_filler" in options or "bias_filler" in options
    return [place.add(BatchNorm(affine=affine))]


def _learnt_shape(place: Place, options: Message) -> tuple[int, Shape]:
    """Where the blob of a Scale or Bias starts, and its shape."""
    count, shape = options.number("num_axes", 1, least=-1), place.bottom.shape
    axis = place.axis(options) if count else 0
    if axis + count > len(shape):
        message = f"{place.name}'s num_axes of {count} runs past the last axis of {format_shape(shape)}"
        raise SourceError(Code.RANK, message, at=options.place("num_axes"))
    axes = range(axis, len(shape) if count == -1 else axis + count)
    return axis, tuple(place.shape(place.bottom, each)[each] for each in axes)


def _broadcast(place: Place, options: Message, join: Layer) -> Node:
    """The second bottom must match the axes of the first that start at `axis`, the batch axis among them."""
    first, second = place.bottoms[:2]
    if place.axis(options, batch=True) != -1 or second.shape != first.shape[: len(second.shape)]:
        shapes = (f"{format_shape(each.shape)} (from {each.name})" for each in (first, second))
        message = f"{place.name} cannot line up {' with '.join(shapes)}"
        hint = "write axis: 0, and give the second bottom the leading axes of the first: flatten one that is C×1×1"
        raise SourceError(Code.JOIN_MISMATCH, message, hint, options.place("axis"))
    if 1 < len(second.shape) < len(first.shape):
        ones = (1,) * (len(first.shape) - len(second.shape))
        second = place.add(Reshape(shape=place.shape(second) + ones), [second], "spread")
    return place.add(join, [first, second])


def scale(place: Place) -> list[Node]:
    place.count_bottoms(1, 2)
    options = place.options("scale", _SCALE_FIELDS)
    bias = options.flag("bias_term")
    if len(place.bottoms) == 2:
        if bias:
            raise place.unsupported("learns a bias for each sample of the batch", options, "bias_term")
        return [_broadcast(place, options, Multiply())]
    axis, shape = _learnt_shape(place, options)
    if axis == 0 and len(shape) == 1:
        return [place.add(Scale(bias=bias))]
    return [
        place.add(
            foreign_layer_type("axis_scale", "weighted")(weights=(WeightShape("weight", shape, biases=int(bias)),))
        )
    ]


def bias(place: Place) -> list[Node]:
    place.count_bottoms(1, 2)
    options = place.options("bias", "axis num_axes filler")
    if len(place.bottoms) == 2:
        return [_broadcast(place, options, Add())]
    return [
        place.add(
            foreign_layer_type("bias", "weighted")(weights=(WeightShape("bias", _learnt_shape(place, options)[1]),))
        )
    ]


def _channels_or_one(place: Place, options: Message, shared: bool) -> int:
    return 1 if options.flag("channel_shared", shared) else place.shape(place.bottom, 0)[0]


def prelu(place: Place) -> list[Node]:
    return [place.add(Prelu(slopes=_channels_or_one(place, place.options("prelu", "filler channel_shared"), False)))]


def normalize(place: Place) -> list[Node]:
    options = place.options("norm", "across_spatial scale_filler channel_shared eps")
    weights = WeightShape("weight", (_channels_or_one(place, options, True),))
    return [place.add(foreign_layer_type("l2norm", "weighted")(weights=(weights,)))]


def eltwise(place: Place) -> list[Node]:
    place.count_bottoms(2)
    options = place.options("eltwise", "operation coeff stable_prod_grad")
    operation = options.choice("operation", "PROD SUM MAX", "SUM")
    signs = [text.rstrip("0").rstrip(".") if "." in text else text for text in options.texts("coeff")]
    if signs and len(signs) != len(place.bottoms):
        message = f"{place.name} has {len(signs)} coeff for {len(place.bottoms)} bottoms"
        raise SourceError(Code.BAD_VALUE, message, "give one for each, or none", options.place("coeff"))
    join = {
        "PROD": Multiply,
        "SUM": Subtract if signs == ["1", "-1"] else Add,
        "MAX": foreign_layer_type("maximum", "join"),
    }
    # Where the language's join fails too, its error says more.
    if operation == "MAX":
        place.check_same_shapes()
        for bottom in place.bottoms:
            place.shape(bottom)
    node = place.add(join[operation](), place.bottoms)
    place.check_same_shapes()
    return [node]


def axpy(place: Place) -> list[Node]:
    place.count_bottoms(3, 3)
    factor, maps, residual = place.bottoms
    return [place.add(Add(), [place.add(Multiply(), [maps, factor], "scale"), residual])]


def relu(place: Place) -> list[Node]:
    slope = _decimal(place.entry.message.message("relu_param"), "negative_slope")
    return [place.add(LeakyRelu(slope=slope) if slope else LAYER_TYPES["relu"]())]


def softmax(place: Place) -> list[Node]:
    place.count_bottoms(1, 1)
    return [place.add(Softmax(axis=place.axis_name(place.axis(place.options("softmax", "axis")))))]


def dropout(place: Place) -> list[Node]:
    rate = _decimal(place.entry.message.message("dropout_param"), "dropout_ratio")
    return [place.add(Dropout(rate=rate if rate is not None and 0 <= rate <= 1 else None))]


def lrn(place: Place) -> list[Node]:
    options = place.entry.message.message("lrn_param")
    size = options.number("local_size", 5, least=1)
    if size % 2 == 0:
        raise SourceError(
            Code.BAD_VALUE, f"Caffe needs an odd local_size, but it is {size}", at=options.place("local_size")
        )
    return [place.add(Lrn(size=size))]


def mvn(place: Place) -> list[Node]:
    """Its top always has four axes."""
    node = place.bottom
    if len(node.shape) < 3:
        node = place.add(Reshape(shape=(*place.shape(node), 1, 1)[:3]), part="image")
    return [place.add(foreign_layer_type("mvn")(), [node])]


def _plain(name: str) -> Rule:
    return lambda place: [place.add(LAYER_TYPES[name]() if name in LAYER_TYPES else foreign_layer_type(name)())]


_PLAIN = {"AbsVal": "abs", "BNLL": "softplus", "Swish": "silu"} | {
    name: name.lower() for name in ("Sigmoid", "TanH", "ELU", "Exp", "ReLU6", "Power", "Log", "Threshold", "Clip")
}
TYPES: dict[str, Rule] = {
    **dict.fromkeys(
        ("Convolution", "Deconvolution", "ConvolutionDepthwise", "DepthwiseConvolution"), windows.convolution
    ),
    "Pooling": windows.pooling,
    "InnerProduct": inner_product,
    "BatchNorm": batch_norm,
    "Scale": scale,
    "Bias": bias,
    "Normalize": normalize,
    "LRN": lrn,
    "MVN": mvn,
    "ReLU": relu,
    "PReLU": prelu,
    "Softmax": softmax,
    "Dropout": dropout,
    **{name: _plain(ours) for name, ours in _PLAIN.items()},
    "Eltwise": eltwise,
    "Axpy": axpy,
    "Concat": reshaping.concat,
    "Tile": reshaping.tile,
    "Slice": reshaping.slice_,
    "Crop": reshaping.crop,
    "Flatten": reshaping.flatten,
    "Reshape": reshaping.reshape,
    "Permute": reshaping.permute,
    "ShuffleChannel": reshaping.shuffle_channel,
    "Split": lambda place: [place.bottom] * len(place.entry.tops),
}
RULES = {type_key(name): rule for name, rule in TYPES.items()}
