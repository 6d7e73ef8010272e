"""Keras's layers, but for those that run along a sequence."""

from collections.abc import Sequence
from math import prod
from typing import Any

from ...core.layer import LAYER_TYPES, Layer
from ...core.messages import quoted
from ...core.node import Node
from ...layers.activations import Dropout, Identity, LeakyRelu
from ...layers.dense import Dense, Linear
from ...layers.imported.arithmetic import Math, Normalization
from ...layers.imported.functions import function_named
from ...layers.imported.sequences import RmsNorm
from ...layers.imported.stated import Embedding
from ...layers.joins import Add, Concat, Multiply, Subtract
from ...layers.norm import LayerNorm, Scale
from ...layers.resampling import Upsample
from ...layers.reshaping import Crop, Flatten
from ...spec.layer_types.spellings import find_spelling, type_key
from . import products
from .call import Call, Handler
from .internal import BatchRenorm, Resample

_RARE_ACTIVATIONS = "hardshrink softshrink tanhshrink sparseplus sparsesigmoid sparsemax squareplus threshold".split()


def is_activation(function: str) -> bool:
    spelling, key = find_spelling(function), type_key(function)
    return key in _RARE_ACTIVATIONS or bool(spelling and spelling.layer.role == "activation" and key != "prelu")


def activation(call: Call, function: str, node: Node, part: str = "") -> Node:
    if not (spelling := find_spelling(function)):
        return call.add(Math(function=function_named(function)), node, part=part)
    options = {}
    if "axis" in spelling.layer.options and node.shape:
        options["axis"] = call.axis((call.numbers("axis", -1) or (-1,))[-1], len(node.shape)) or "channels"
    return call.add(spelling.layer(**options), node, part=part)


def _activated(call: Call, node: Node, part: str = "activation") -> Node:
    saved = call.config.get("activation") or "linear"
    if isinstance(saved, dict) and isinstance(saved.get("config"), dict):
        return call.inner(saved, node, part=part).result()
    name = str(saved.get("config") if isinstance(saved, dict) else saved).removesuffix("_v2")  # TensorFlow's softmax_v2
    if name == "linear":
        return node if part else call.add(Identity(), node)
    if not is_activation(name):
        raise call.unsupported(f"has the activation {quoted(name)}")
    return activation(call, name, node, part)


def _as_spelt(call: Call) -> Node:
    return call.oriented(lambda node: call.spelt(call.entry.kind, node))


def _convolution(call: Call) -> Node:
    if call.config.get("implementation") == 2:
        raise call.unsupported("keeps its local kernels in one masked matrix")
    return _activated(call, _as_spelt(call))


def _dense(call: Call) -> Node:
    rank = len(call.input.shape)
    options = {"units": call.get("units", "count"), "bias": call.get("use_bias", "flag", True)}
    layer = Dense(**options) if rank < 2 else Linear(**options, axis=call.axis(-1, rank) or "channels")
    return _activated(call, call.add(layer, call.input))


def _embedding(call: Call) -> Node:
    table = (call.get("input_dim", "count"), call.get("output_dim", "count"))
    shape = call.stored((*call.sizes(call.input), table[1]))
    return call.add(Embedding(shape=shape, batch_multiplier=call.input.batch_multiplier, table=table), call.input)


def _axes(call: Call, default: object = -1) -> tuple[int, ...]:
    return tuple(call.axis(number, len(call.input.shape)) for number in call.numbers("axis", default))


def _one_axis(call: Call) -> int | str:
    if len(axes := _axes(call)) != 1:
        raise call.unsupported(f"has weights along {len(axes)} axes")
    return axes[0] or "channels"


def _batch_norm(call: Call) -> Node:
    layer = call.spelt("BatchNormalization", call.input, axis=_one_axis(call))
    return call.add(BatchRenorm(**layer.settings()) if call.get("renorm", "flag", False) else layer, call.input)


def _group_norm(call: Call) -> Node:
    options: dict[str, Any] = {"axis": _one_axis(call)}
    if call.config.get("groups") == -1:
        call.consult(call.input, *_axes(call))
        options["groups"] = call.input.shape[_axes(call)[0]]
    return call.add(call.spelt("GroupNormalization", call.input, **options), call.input)


def _layer_norm(call: Call) -> Node:
    rank = len(call.input.shape)
    places = sorted({call.place(number, rank) for number in call.numbers("axis", -1)})
    if len(places) > 1 and places[0] == rank - len(places):
        extent: dict[str, Any] = {"normalized_shape": call.sizes(call.input)[places[0] :]}
    else:
        extent = {"axis": _one_axis(call)}
    if call.entry.kind == "RMSNormalization" or call.get("rms_scaling", "flag", False):
        return call.add(RmsNorm(bias=False, **extent), call.input)
    flags = {"scale": call.get("scale", "flag", True), "bias": call.get("center", "flag", True)}
    return call.add(LayerNorm(**flags, **extent), call.input)


def _normalization(call: Call) -> Node:
    """Statistics that were given as numbers are not weights."""
    if "axis" not in call.config:  # a namesake from a user of Keras 2, which names no modules
        raise call.unsupported("is a custom layer")
    given = call.config.get("mean") is not None
    return call.add(
        Math(function=function_named("normalise")) if given else Normalization(axes=_axes(call, ())), call.input
    )


def _relu(call: Call) -> Node:
    if call.config.get("negative_slope"):
        return call.add(LeakyRelu(slope=call.get("negative_slope", "number")), call.input)
    return call.add(LAYER_TYPES["relu6" if call.config.get("max_value") == 6 else "relu"](), call.input)


def _prelu(call: Call) -> Node:
    slopes = prod(call.sizes(call.input))
    return call.add(call.spelt("PReLU", call.input, call.channels_last, slopes=slopes), call.input)


def _layer_scale(call: Call) -> Node:
    call.get("projection_dim", "count")  # which tells ConvNeXt's from a namesake
    return call.oriented(lambda _: Scale(), channels_last=True)


def resize(call: Call, usual_mode: str, **target: Any) -> Node:
    """To a `size` or by a `scale`."""
    mode = str(call.config.get("interpolation") or call.config.get("method") or usual_mode).lower()

    def make(node: Node) -> Layer:
        call.check_rank(node, 2, 4)
        return Upsample(mode=mode, **target) if mode in Upsample.options["mode"].choices else Resample(**target)

    return call.oriented(make)


def _crop(call: Call) -> Node:
    """Keras resizes an image that is smaller than the crop."""
    size = (call.get("height", "count"), call.get("width", "count"))

    def make(node: Node) -> Layer:
        call.check_rank(node, 3)
        call.sizes(node)
        fits = all(part <= whole for part, whole in zip(size, node.shape[1:]))
        return Crop(size=size) if fits else Upsample(size=size, mode="bilinear")

    return call.oriented(make)


def _repeat_vector(call: Call) -> Node:
    call.check_rank(call.input, 1)
    return call.stated("repeat", (call.get("n", "count"), *call.sizes(call.input)), call.input)


def _merge(call: Call) -> Node:
    """Keras lines the tensors up at their last axes."""
    nodes = call.inputs
    rank = max(len(node.shape) for node in nodes)
    spreads = (rank, 1) if call.channels_last else (rank,)
    nodes = [
        node
        if len(node.shape) in spreads
        else call.reshape(node, (1,) * (rank - len(node.shape)) + call.sizes(node), "reshape")
        for node in nodes
    ]
    return join(call, "add" if call.entry.kind == "CustomScaleLayer" else call.entry.kind.lower(), nodes)


def join(call: Call, function: str, nodes: Sequence[Node]) -> Node:
    own = {"add": Add, "subtract": Subtract, "multiply": Multiply}.get(function) if len(nodes) > 1 else None
    return call.add(own() if own else Math(function=function_named(function), input_count=len(nodes)), *nodes)


def concatenate_nodes(call: Call, nodes: Sequence[Node], axis: int) -> Node:
    return call.add(Concat(axis=call.axis(axis, len(nodes[0].shape)) or "channels"), *nodes)


def _ranked(names: str) -> list[str]:
    return [name.replace("#", rank) for name in names.split() for rank in "123"]


# These leave the shape alone, and most do nothing outside training.
_PASSIVE = """Identity Rescaling Masking ActivityRegularization GaussianNoise AutoContrast Equalization Solarization
    RandAugment AugMix MixUp CutMix RandomBrightness RandomColorDegeneration RandomColorJitter RandomContrast
    RandomElasticTransform RandomErasing RandomFlip RandomGaussianBlur RandomGrayscale RandomHeight RandomHue
    RandomInvert RandomPerspective RandomPosterization RandomRotation RandomSaturation RandomSharpness RandomShear
    RandomTranslation RandomWidth RandomZoom"""
_CONVOLUTIONS = "Conv#D Conv#DTranspose DepthwiseConv#D SeparableConv#D LocallyConnected#D"
_WINDOWS = """MaxPooling#D AveragePooling#D GlobalMaxPooling#D GlobalAveragePooling#D AdaptiveMaxPooling#D
    AdaptiveAveragePooling#D ZeroPadding#D Cropping#D"""

HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_ranked(_CONVOLUTIONS), _convolution),
    **dict.fromkeys(_ranked(_WINDOWS), _as_spelt),
    **dict.fromkeys(_ranked("UpSampling#D"), lambda call: resize(call, "nearest", scale=call.get("size", "sizes", 2))),
    **dict.fromkeys(_PASSIVE.split(), lambda call: call.add(Identity(), call.input)),
    **dict.fromkeys(
        _ranked("Dropout AlphaDropout GaussianDropout SpatialDropout#D"),
        lambda call: call.add(Dropout(rate=call.get("rate", "rate", None)), call.input),
    ),
    **dict.fromkeys(("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "CustomScaleLayer"), _merge),
    **dict.fromkeys(("BatchNormalization", "SyncBatchNormalization"), _batch_norm),
    **dict.fromkeys(("LayerNormalization", "RMSNormalization"), _layer_norm),
    **dict.fromkeys(("CenterCrop", "RandomCrop"), _crop),
    **dict.fromkeys(("ReLU", "ThresholdedReLU"), _relu),
    **dict.fromkeys(("LeakyReLU", "ELU"), lambda call: call.add(call.spelt(call.entry.kind, call.input), call.input)),
    "Softmax": lambda call: activation(call, "softmax", call.input),
    "Activation": lambda call: _activated(call, call.input, part=""),
    "PReLU": _prelu,
    "Dense": _dense,
    "EinsumDense": lambda call: _activated(call, products.einsum_dense(call)),
    "Dot": products.dot,
    "Embedding": _embedding,
    "GroupNormalization": _group_norm,
    "Normalization": _normalization,
    "UnitNormalization": lambda call: call.add(Math(function=function_named("normalise")), call.input),
    "LayerScale": _layer_scale,
    "Concatenate": lambda call: concatenate_nodes(call, call.inputs, call.get("axis", "position", -1)),
    "Flatten": lambda call: call.add(Flatten(), call.input),
    "Reshape": lambda call: call.reshape(call.input, call.numbers("target_shape")),
    "Permute": lambda call: call.permute(call.input, call.numbers("dims")),
    "RepeatVector": _repeat_vector,
    "Resizing": lambda call: resize(call, "bilinear", size=(call.get("height", "count"), call.get("width", "count"))),
}
