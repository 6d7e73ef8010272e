"""The names of layer types, PyTorch's and Keras's too. A framework's spelling gives that framework's result."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.options import Option, option
from ...core.shapes import Shape, format_shape
from ...core.window import Window
from ...layers import LAYER_TYPES
from .value_only import add_not_understood

Options = dict[str, Any]
LayerClass = type[Layer]
# Rewrites the options, given the input's shape and whether the layout is channels last. It may name another type.
Adapt = Callable[[Options, Shape, bool], str | None]


class Spelling(NamedTuple):
    type: str
    adapt: Adapt | None = None
    options: Mapping[str, Option] = {}  # beyond the layer's own, or in their place; the first is the main one
    supplies: tuple[str, ...] = ()  # options that `adapt` fills in
    consults: int = 0  # how many of the input's axes `adapt` reads the size of
    ranks: tuple[int, ...] = ()  # the numbers of spatial axes that it takes, if it says
    family: str = ""  # where its options mean something else than its type's, so that it has defaults of its own

    @property
    def layer(self) -> LayerClass:
        return LAYER_TYPES[self.type]


def _each(value: Any, rank: int) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,) * rank


def _last_axis(options: Options, shape: Shape, channels_last: bool) -> str:
    if len(shape) == 1:
        return "dense"
    if options.get("axis") is None and not (len(shape) == 2 and channels_last):
        last = shape[0] if channels_last else shape[-1]
        message = (
            f"on {format_shape(shape, channels_last)}, Dense and Linear mix only the last axis of {last}, "
            f"where a classifier would connect all {prod(shape)} values"
        )
        raise SourceError(
            Code.AMBIGUOUS, message, "put flatten before it for all the values, or write linear with an axis"
        )
    return "linear"


def _prelu(options: Options, shape: Shape, channels_last: bool) -> None:
    shared = options.pop("shared_axes", None)
    if shared:
        in_layout = shape[1:] + shape[:1] if channels_last else shape
        options["slopes"] = prod(size for axis, size in enumerate(in_layout, 1) if axis not in shared)
    elif channels_last and "slopes" not in options:
        message = f"PReLU has 1 slope in PyTorch, but {prod(shape)} in Keras, one for every value"
        raise SourceError(Code.AMBIGUOUS, message, f"write slopes: 1, slopes: channels or slopes: {prod(shape)}")


def _flatten(options: Options, shape: Shape, channels_last: bool) -> str | None:
    start, end = options.pop("start_dim", 1), options.pop("end_dim", -1)
    if start not in (1, 2) or end not in (-1, len(shape)) or (start == 2 and channels_last):
        raise SourceError(Code.BAD_VALUE, f"flatten cannot merge the axes from {start} to {end}", "use reshape")
    return "tokens" if start == 2 else None


def _depthwise(options: Options, shape: Shape, _: bool) -> None:
    options.update(filters=shape[0] * options.pop("depth_multiplier", 1), groups=shape[0])


def _keras_transposed(options: Options, shape: Shape, _: bool) -> None:
    rank, padding, extra = len(shape) - 1, options.get("padding", "valid"), options.get("output_padding")
    axes = [_each(options.get(name, 1), rank) for name in ("kernel", "stride", "dilation")]
    windows = [Window(*values) for values in zip(*axes)]
    if extra is None:
        gaps = tuple(max(window.stride - window.extent, 0) for window in windows)
        options["output_padding"] = gaps if padding == "valid" and any(gaps) else 0
    elif padding == "same":
        options["padding"] = tuple(window.extent // 2 for window in windows)


def _pooling(options: Options, shape: Shape, _: bool) -> None:
    rank = len(shape) - 1
    for kernel, padding in zip(_each(options.setdefault("kernel", 2), rank), _each(options.get("padding", 0), rank)):
        if isinstance(padding, int) and padding > kernel // 2:
            message = f"PyTorch refuses a padding of {padding} on a pooling kernel of {kernel}: more than half"
            raise SourceError(Code.BAD_VALUE, message, "use less padding, or the plain types maxpool and avgpool")


def _keras_upsampling(options: Options, *_: object) -> None:
    options["scale"] = options.pop("size", None) or options.get("scale", 2)


def _keras_padding(options: Options, shape: Shape, _: bool) -> None:
    padding = options.setdefault("padding", 1)
    if len(shape) == 2 and isinstance(padding, tuple) and [type(end) for end in padding] == [int, int]:
        options["padding"] = (padding,)


def _keras_cropping(options: Options, shape: Shape, channels_last: bool) -> None:
    def negated(value: Any) -> Any:
        return tuple(map(negated, value)) if isinstance(value, tuple) else -value

    options["padding"] = negated(options.pop("cropping"))
    _keras_padding(options, shape, channels_last)


def _torch_padding(options: Options, shape: Shape, _: bool) -> None:
    """PyTorch lists (before, after) from the last axis backwards."""
    ends, rank = options["padding"], len(shape) - 1
    if isinstance(ends, tuple):
        if len(ends) != 2 * rank or not all(isinstance(end, int) for end in ends):
            message = f"PyTorch's padding layer takes one number or {2 * rank}, starting with left and right"
            raise SourceError(Code.AMBIGUOUS, message, "use pad for a number for each axis")
        options["padding"] = tuple(zip(ends[::2], ends[1::2]))[::-1]


def _recurrent(biases: int, keras_by_default: bool) -> Adapt:
    def adapt(options: Options, *_: object) -> None:
        keras = {"return_sequences": "sequences", "use_bias": "bias"}
        is_keras = keras_by_default or "reset_after" in options or any(key in options for key in keras)
        options.update({ours: options.pop(theirs) for theirs, ours in keras.items() if theirs in options})
        if "hidden_size" in options:
            options["units"] = options.pop("hidden_size")
        elif "units" not in options:
            raise SourceError(Code.MISSING_OPTION, "a recurrent layer needs units", "as in lstm: 128")
        elif is_keras:
            options.setdefault("sequences", False)
            options.setdefault("biases", biases if options.get("reset_after", True) else 1)
            if "dropout" in options:
                options.setdefault("input_dropout", options.pop("dropout"))

    return adapt


def _keras_batch_norm(options: Options, *_: object) -> None:
    """Keras's momentum is the share of the old statistics, and PyTorch's that of the new batch."""
    options.setdefault("eps", _KERAS_EPS)
    momentum = options.get("momentum", Fraction("0.99"))
    options["momentum"] = None if momentum is None else 1 - momentum


def _softmax(options: Options, *_: object) -> None:
    dim = options.pop("dim", None)
    if dim and options.setdefault("axis", dim) != dim:
        add_not_understood(options, "dim", dim)


def _torch_pad_spelling(mode: str) -> Spelling:
    def adapt(options: Options, shape: Shape, channels_last: bool) -> None:
        options.setdefault("mode", mode)
        _torch_padding(options, shape, channels_last)

    return Spelling("pad", adapt, family="ZeroPad")


def _fixed(**defaults: object) -> Adapt:
    return lambda options, *_: options.update(defaults | options)


def _own(type: str, *names: str) -> dict[str, Option]:
    return {name: LAYER_TYPES[type].options[name] for name in names}


def _recurrent_spelling(type: str, keras_biases: int, keras_by_default: bool) -> Spelling:
    flags = ("return_sequences", "use_bias", *(["reset_after"] if type == "gru" else []))
    options = _own(type, "units") | {"hidden_size": option("count", "PyTorch's name for units", default=None)}
    options |= {name: option("flag", "Keras's, which selects its figure", default=None) for name in flags}
    return Spelling(type, _recurrent(keras_biases, keras_by_default), options, supplies=("units",))


_ALIASES = {
    "conv": "convolution",
    "conv_transpose": "deconv deconvolution transposedconv",
    "local": "locallyconnected",
    "dense": "fc fullyconnected innerproduct",
    "global_avgpool": "globalaveragepooling globalavgpooling globalaveragepool",
    "global_maxpool": "globalmaxpooling",
    "maxpool": "maxpooling",
    "avgpool": "averagepooling averagepool avgpooling",
    "adaptive_avgpool": "adaptiveaveragepooling",
    "adaptive_maxpool": "adaptivemaxpooling",
    "batchnorm": "syncbatchnorm",
    "lrn": "localresponsenorm",
    "silu": "swish",
    "hardswish": "hswish hardsilu",
    "hardsigmoid": "hsigmoid",
    "exp": "exponential",
    "identity": "rescaling",
    "concat": "concatenate cat",
    "multiply": "mul",
    "attention": "multiheadattention",
}
_POOLING = {name: Spelling(name, _pooling, supplies=("kernel",)) for name in ("maxpool", "avgpool")}
_TORCH_PAD_MODES = {
    "zero": "constant",
    "constant": "constant",
    "reflection": "reflect",
    "replication": "replicate",
    "circular": "circular",
}
_DROPOUT_VARIANTS = {
    "dropout#d": "channels",
    "spatialdropout": "channels",
    "alphadropout": "alpha",
    "droppath": "samples",
    "stochasticdepth": "samples",
}
_KERAS_EPS = Fraction("1e-3")
_SOFTMAX_DIM = {"dim": option("axis", "PyTorch's, which counts the batch axis as 0", default=None, value_only=True)}
_DEPTHWISE_OPTIONS = _own("conv", "kernel") | _own("separable_conv", "depth_multiplier")
_DIMS = {name: option("position", "PyTorch's", default=None) for name in ("start_dim", "end_dim")}
_SLOPES = _own("prelu", "slopes") | {"shared_axes": option("dimensions", "Keras's", default=None)}

# In a key, # is the digit of 1d, 2d or 3d.
SPELLINGS: dict[str, Spelling] = {
    **{name.replace("_", ""): Spelling(name) for name in LAYER_TYPES},
    **{alias: Spelling(name) for name, aliases in _ALIASES.items() for alias in aliases.split()},
    "prelu": Spelling("prelu", _prelu, _SLOPES, consults=4),
    "flatten": Spelling("flatten", _flatten, _DIMS),
    "lstm": _recurrent_spelling("lstm", 1, keras_by_default=False),
    "gru": _recurrent_spelling("gru", 2, keras_by_default=False),
    "groupnormalization": Spelling("groupnorm", _fixed(groups=32, eps=_KERAS_EPS), supplies=("groups",)),
    "depthwiseconv": Spelling(
        "conv", _depthwise, _DEPTHWISE_OPTIONS, ("filters", "groups"), consults=1, family="depthwise"
    ),
    "conv#dtranspose": Spelling("conv_transpose", _keras_transposed),
    "maxpool#d": _POOLING["maxpool"],
    "maxpooling#d": _POOLING["maxpool"],
    "avgpool#d": _POOLING["avgpool"],
    "averagepooling#d": _POOLING["avgpool"],
    "upsampling#d": Spelling("upsample", _keras_upsampling, _own("upsample", "size"), family="UpSampling"),
    "upsamplingnearest#d": Spelling("upsample", options=_own("upsample", "size")),
    "upsamplingbilinear#d": Spelling("upsample", _fixed(mode="bilinear", align_corners=True), _own("upsample", "size")),
    "zeropadding#d": Spelling("pad", _keras_padding, supplies=("padding",)),
    "cropping#d": Spelling(
        "pad", _keras_cropping, {"cropping": option("margins", "what to trim")}, ("padding",), family="Cropping"
    ),
    **{f"{kind}pad#d": _torch_pad_spelling(mode) for kind, mode in _TORCH_PAD_MODES.items()},
    **{name: Spelling("dropout", _fixed(variant=variant)) for name, variant in _DROPOUT_VARIANTS.items()},
    "softmax": Spelling("softmax", _softmax, _SOFTMAX_DIM),
    "logsoftmax": Spelling("log_softmax", _softmax, _SOFTMAX_DIM),
    "batchnormalization": Spelling("batchnorm", _keras_batch_norm),
    "layernormalization": Spelling("layernorm", _fixed(eps=_KERAS_EPS)),
}
# Spelt exactly so, these are the frameworks' classes, which differ from our types of the same name.
EXACT_SPELLINGS = {
    "Dense": Spelling("dense", _last_axis),
    "Linear": Spelling("linear", _last_axis),
    "LSTM": _recurrent_spelling("lstm", 1, keras_by_default=True),
    "GRU": _recurrent_spelling("gru", 2, keras_by_default=True),
}
_RANKED_NAMES = (
    "Conv#d Conv#D ConvTranspose#d Conv#DTranspose DepthwiseConv#D SeparableConv#D LocallyConnected#D MaxPool#d "
    "MaxPooling#D AvgPool#d AveragePooling#D GlobalAveragePooling#D GlobalMaxPooling#D AdaptiveAvgPool#d "
    "AdaptiveMaxPool#d BatchNorm#d InstanceNorm#d Dropout#d UpSampling#D ZeroPadding#D ZeroPad#d Cropping#D"
)
_PLAIN_NAMES = (
    "Dense Linear Flatten Reshape Permute Dropout ReLU LeakyReLU PReLU Softmax BatchNormalization LayerNorm "
    "LayerNormalization GroupNorm GroupNormalization Upsample PixelShuffle Add Multiply Concatenate MultiheadAttention "
    "MultiHeadAttention LSTM GRU"
)
# As the frameworks write them, for the schema and the reference.
FRAMEWORK_NAMES = (
    *(name.replace("#", rank) for name in _RANKED_NAMES.split() for rank in "123"),
    *_PLAIN_NAMES.split(),
)
# Layers that the language writes another way, where the nearest name would mislead.
INSTEAD = {
    "maxunpool": "upsample gives the same shape and counts",
    "unpool": "upsample gives the same shape and counts",
    "glu": "write multiply: {branches: [[slice: {stop: channels // 2}], [slice: {start: channels // 2}, sigmoid]]}",
}
_NAMESPACE = re.compile(r"^(?:(?:torch|nn|tf|keras|layers)\.)*(?:Lazy(?=[A-Z]))?")
_RANK = re.compile(r"([123])d")
_CANONICAL = {name.replace("_", "") for name in LAYER_TYPES} | {"fc"}


def type_key(text: str) -> str:
    """Types, and so blocks, ignore letter case and underscores."""
    return text.lower().replace("_", "")


def find_spelling(text: str) -> Spelling | None:
    text = _NAMESPACE.sub("", text)
    key = type_key(text)
    if found := EXACT_SPELLINGS.get(text) or SPELLINGS.get(key):
        return found
    match = _RANK.search(key)
    found = match and (SPELLINGS.get(_RANK.sub("#d", key, 1)) or SPELLINGS.get(_RANK.sub("", key, 1)))
    if not match or not found:
        return None
    rank = int(match[1])
    return found._replace(ranks=(0, 1) if rank == 1 and found.type in ("batchnorm", "dropout") else (rank,))


def is_reserved(name: str) -> bool:
    """A block may take a mere alias, such as `swish`, so that a new alias breaks no spec."""
    spelling = find_spelling(name)
    return bool(spelling and (spelling.ranks or type_key(name) in _CANONICAL))
