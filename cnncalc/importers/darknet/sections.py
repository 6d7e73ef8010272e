"""Each kind of section, as the language's layers."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.node import Group, Node
from ...core.sharing import share_weights
from ...core.weights import WeightShape
from ...core.window import Window
from ...layers.activations import Dropout, Identity, Softmax
from ...layers.convolution import Conv, ConvTranspose, Local
from ...layers.dense import Dense
from ...layers.joins import Add, Concat, Multiply
from ...layers.norm import BatchNorm, Lrn
from ...layers.pooling import AvgPool, GlobalAvgPool, MaxPool
from ...layers.resampling import PixelShuffle, PixelUnshuffle, Upsample
from ...layers.reshaping import Crop, Flatten, Slice
from ..tables import brief, consult, foreign, padding_of, truncating
from .heads import detection, gaussian_yolo, region, yolo
from .place import Place, known


def _strides(place: Place, stride: int) -> tuple[int, int]:
    return place.count("stride_y", stride), place.count("stride_x", stride)


def _padding(place: Place, size: int) -> int:
    return size // 2 if place.flag("pad") else place.number("padding", 0)


def _blurred(place: Place, node: Node, strides: tuple[int, int]) -> Node:
    """With antialiasing the stride moves to a fixed blur, which has no stored weights."""
    small = place.number("antialiasing", 0) == 2
    return place.add(AvgPool(kernel=2 if small else 3, stride=brief(strides), padding=int(not small)), [node], "blur")


def convolutional(place: Place) -> Node:
    filters, size, groups = place.count("filters"), place.count("size"), place.count("groups")
    strides, blurs = _strides(place, place.count("stride")), place.flag("antialiasing")
    padding, dilation = _padding(place, size), place.count("dilation") if size > 1 else 1
    # Dilation does not change the size, whatever padding that takes.
    total = 2 * padding + (dilation - 1) * (size - 1)
    before = min(padding * dilation, total)
    source = place.image()
    windows = [Window(size, 1 if blurs else stride, dilation, before, total - before) for stride in strides]
    layer = Conv(
        filters=filters,
        kernel=size,
        stride=1 if blurs else brief(strides),
        padding=padding_of(truncating(place.builder, source, windows)),
        dilation=dilation,
        groups=groups,
    )
    node = place.weighted(layer, source, place.flag("batch_normalize") or place.flag("cbn"))
    if "share_index" in place.section.options:
        _share(place, place.places("share_index")[0])
    return _blurred(place, node, strides) if blurs else node


def _share(place: Place, owner: Place) -> None:
    known(owner.output)
    try:
        share_weights(place.builder, place.nodes, owner.nodes, owner.name, is_block=True)
    except SourceError as fault:
        fault.hint = "share_index needs a convolution with the same filters, size, batch_normalize and input channels"
        place.builder.fail(fault, place.section.place("share_index"), place.name)


def deconvolutional(place: Place) -> Node:
    size = place.count("size")
    filters, stride = place.count("filters"), place.count("stride")
    layer = ConvTranspose(filters=filters, kernel=size, stride=stride, padding=_padding(place, size))
    return place.weighted(layer, place.image(), place.flag("batch_normalize"))


def local(place: Place) -> Node:
    filters, size, stride = place.count("filters"), place.count("size"), place.count("stride")
    window = Window(size, stride, 1, size // 2, (size - 1) // 2) if place.flag("pad") else Window(size, stride)
    source = place.image()
    padding = padding_of(truncating(place.builder, source, [window] * 2))
    return place.weighted(Local(filters=filters, kernel=size, stride=stride, padding=padding), source)


def connected(place: Place) -> Node:
    return place.weighted(Dense(units=place.count("output")), place.previous, place.flag("batch_normalize"))


def _pool(place: Place, pooling: type[Layer], blurs: bool = False) -> Node:
    stride = place.count("stride")
    size, strides = place.count("size", stride), _strides(place, stride)
    total, source = place.number("padding", size - 1), place.image()
    steps = (1, 1) if blurs else strides
    windows = truncating(place.builder, source, [Window(size, step, 1, total // 2, (total + 1) // 2) for step in steps])
    if all(window == Window(2, 2, 1, 0, 1) for window in windows):
        layer = pooling(kernel=2, stride=2, ceil=True)  # the same windows, as other frameworks say it
    else:
        layer = pooling(kernel=size, stride=brief(steps), padding=padding_of(windows))
    node = place.add(layer, [source])
    return _blurred(place, node, strides) if blurs else node


def maxpool(place: Place) -> Node:
    if place.flag("maxpool_depth"):
        return place.add(foreign("maxpool_depth")(channels=place.count("out_channels")), [place.image()])
    return _pool(place, MaxPool, place.flag("antialiasing"))


def upsample(place: Place) -> Node:
    stride = place.number("stride", 2, least=None)
    if stride == 0:
        raise SourceError(Code.BAD_VALUE, "stride must not be 0", at=place.section.place("stride"))
    return place.add(Upsample(scale=stride) if stride > 0 else AvgPool(kernel=-stride), [place.image()])


def reorg(place: Place) -> Node:
    stride, reverse, source = place.count("stride"), place.flag("reverse"), place.image()
    if extra := place.number("extra", 0):  # the original's: all the values in a row, and so many more
        consult(place.builder, source, [0, 1, 2])
        vector = place.add(Flatten(), [source], "flatten")
        return place.add(foreign("extra_values")(channels=vector.shape[0] + extra), [vector])
    if reverse:
        return place.add(PixelShuffle(factor=stride), [source])
    consult(place.builder, source, [1, 2])
    whole = tuple(size - size % stride for size in source.shape[1:])
    if whole != source.shape[1:] and min(whole):
        source = place.add(Crop(size=brief(whole), offset=0), [source], "crop")
    return place.add(PixelUnshuffle(factor=stride), [source])


def route(place: Place) -> Node:
    groups, part, places = place.count("groups"), place.number("group_id", 0), place.places("layers")
    if part >= groups:
        message = f"group_id must be below groups, {groups}, but is {part}"
        raise SourceError(Code.OUT_OF_RANGE, message, "groups count from 0", place.section.place("group_id"))
    sources = [known(each.output) for each in places]
    if groups > 1:
        sources = [_part(place, source, part, groups, "part" * (len(sources) > 1)) for source in sources]
    if len(sources) > 1:
        return place.add(Concat(), sources)
    return sources[0] if groups > 1 else place.add(Identity(), sources)


def _part(place: Place, source: Node, part: int, groups: int, name: str) -> Node:
    size, rest = divmod(place.channels(source), groups)
    if rest:
        message = (
            f"{place.name} has {groups} groups, which do not divide the {source.shape[0]} channels of {source.name}"
        )
        raise SourceError(Code.NOT_DIVISIBLE, message, at=place.section.place("groups"))
    return place.add(Slice(start=part * size, stop=(part + 1) * size), [source], name)


def shortcut(place: Place) -> Node:
    sources = [known(each.output) for each in place.places("from")]
    node, weighting = place.previous, place.text("weights_type", "none")
    if weighting not in ("none", "per_feature", "per_layer", "per_channel"):
        hint = "it is none, per_feature or per_channel"
        raise SourceError(
            Code.BAD_VALUE, "weights_type has an unknown value", hint, place.section.place("weights_type")
        )
    if all(source.shape == node.shape for source in sources):
        node = place.add(Add(), [node, *sources])
    else:
        place.group = Group(place.name, "shortcut")
        for source in sources:
            node = _add_fitted(place, node, source)
    if weighting != "none":
        units = (len(sources) + 1, place.channels(node)) if weighting == "per_channel" else (len(sources) + 1,)
        layer = foreign("shortcut_weights", "weighted")(weights=(WeightShape("weight", units),))
        node = place.add(layer, [node], "weights")
    return place.activated(node, "linear")


def _add_fitted(place: Place, node: Node, source: Node) -> Node:
    """The sum has the shape of `node`: `source` is sampled to its size, and only their common channels are added."""
    for each in (node, source):
        consult(place.builder, each, [0, 1, 2])
    channels = node.shape[0]
    if source.shape[1:] != node.shape[1:] and len(source.shape) == len(node.shape):
        source = place.add(Upsample(size=brief(node.shape[1:])), [source], "sample")
    if source.shape[0] > channels:
        source = place.add(Slice(stop=channels), [source], "common")
    if source.shape[0] == channels:
        return place.add(Add(), [node, source], "add")
    common = place.add(Add(), [place.add(Slice(stop=source.shape[0]), [node], "common"), source], "add")
    return place.add(Concat(), [common, place.add(Slice(start=source.shape[0]), [node], "rest")], "concat")


def product(place: Place) -> Node:
    source, factor = known(place.places("from")[0].output), place.previous
    node = place.add(Multiply(), [source, factor])
    if prod(node.shape) != prod(source.shape):
        message = f"{place.name} scales {source.name} by {factor.name}, which is the larger of the two"
        raise SourceError(Code.JOIN_MISMATCH, message, "from names the maps, and the layer before gives their factors")
    return place.activated(node, "linear")


def crop(place: Place) -> Node:
    return place.add(Crop(size=brief((place.count("crop_height"), place.count("crop_width")))), [place.image()])


def activation(place: Place, default: str = "linear") -> Node:
    node = place.activated(place.previous, default, part="")
    return node if place.nodes else place.add(Identity(), [node])


def batchnorm(place: Place) -> Node:
    message = "[batchnorm] is counted with a shift, as AlexeyAB's Darknet saves it; the original saves none"
    place.note(SourceError(Code.ASSUMED, message, at=place.earlier[0].section.at))  # one place, so that it is said once
    return place.add(BatchNorm(), [place.previous])


def _plain(layer: Layer) -> Callable[[Place], Node]:
    return lambda place: place.add(layer, [place.previous])


class Kind(NamedTuple):
    name: str  # of its layers, before their index
    build: Callable[[Place], Node]
    keys: str = ""  # those that bear on its figures
    is_output: bool = False


_WINDOW = "size stride stride_x stride_y padding"
_CONVOLUTION = f"filters {_WINDOW} pad groups dilation antialiasing batch_normalize cbn share_index activation"
_KINDS = {
    "convolutional conv": Kind("conv", convolutional, _CONVOLUTION),
    "deconvolutional deconv": Kind("deconv", deconvolutional, "filters size stride pad padding batch_normalize"),
    "local": Kind("local", local, "filters size stride pad"),
    "connected conn": Kind("connected", connected, "output batch_normalize"),
    "maxpool max": Kind("maxpool", maxpool, f"{_WINDOW} antialiasing maxpool_depth out_channels"),
    "local_avgpool local_avg": Kind("local_avgpool", lambda place: _pool(place, AvgPool), _WINDOW),
    "avgpool avg": Kind("avgpool", lambda place: place.add(GlobalAvgPool(keepdims=True), [place.image()])),
    "upsample": Kind("upsample", upsample, "stride"),
    "reorg reorg3d": Kind("reorg", reorg, "stride reverse extra"),
    "route": Kind("route", route, "layers groups group_id"),
    "shortcut": Kind("shortcut", shortcut, "from weights_type"),
    "scale_channels": Kind("scale_channels", product, "from"),
    "sam": Kind("sam", product, "from"),
    "crop": Kind("crop", crop, "crop_height crop_width"),
    "activation": Kind("activation", activation),
    "logistic": Kind("logistic", lambda place: activation(place, "logistic")),
    "batchnorm": Kind("batchnorm", batchnorm),
    "lrn normalization": Kind("lrn", lambda place: place.add(Lrn(size=place.count("size", 5)), [place.previous])),
    "l2norm": Kind("l2norm", _plain(foreign("l2norm")())),
    "dropout": Kind("dropout", lambda place: place.add(Dropout(rate=place.rate("probability")), [place.previous])),
    "softmax soft": Kind("softmax", _plain(Softmax())),
    "empty silence": Kind("empty", _plain(Identity())),
    "cost contrastive": Kind("cost", lambda place: place.previous, is_output=True),
    "yolo": Kind("yolo", yolo, "classes num mask", is_output=True),
    "gaussian_yolo": Kind("gaussian_yolo", gaussian_yolo, "classes num mask", is_output=True),
    "region": Kind("region", region, "classes num coords", is_output=True),
    "detection": Kind("detection", detection, "classes num coords side", is_output=True),
}
KINDS = {name: kind for names, kind in _KINDS.items() for name in names.split()}
UNSUPPORTED = (
    "rnn gru lstm crnn conv_lstm history iseg implicit"
    " implicit_add implicit_mul shift_channels control_channels route_lhalf depthwise_convolutional"  # of other forks
).split()
