"""The ways in which a Caffe file states its inputs. Shapes here still have the batch axis."""

from typing import NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import Shape
from ...core.spans import Span
from ...spec.parsing.items import Scalar, scalar_at
from .definitions import LayerDefinition
from .messages import ProtoMessage

_IMAGE_AXES = ("num", "channels", "height", "width")
_COLOR_CHANNELS = 3
_EXAMPLE_SIDE = 224
_EXAMPLE_SHAPE = f"{_COLOR_CHANNELS}x{_EXAMPLE_SIDE}x{_EXAMPLE_SIDE}"


class UnstatedShape(NamedTuple):
    """Stands for a shape that the file does not give."""

    reason: str
    example: str = _EXAMPLE_SHAPE  # as `--input` takes it


class DeclaredBlob(NamedTuple):
    """A blob that comes from outside the network."""

    name: str
    shape: Shape | UnstatedShape
    at: Span
    is_label: bool = False  # it is no input of the network, unless a counted layer turns out to need it


def network_inputs(network: ProtoMessage) -> list[DeclaredBlob]:
    """Reads the `input` fields, with their `input_shape` or `input_dim`."""
    names = network.scalars("input")
    sizes = network.integers("input_dim", minimum=1)
    at = network.span_of("input", "input_shape")
    if not sizes:
        return _declare(names, _stated_shapes(network.messages("input_shape")), at)
    rank = len(_IMAGE_AXES)
    if len(sizes) != rank * len(names) or "input_shape" in network:
        message = f"there are {len(sizes)} of input_dim, but {rank * len(names)} are needed, and no input_shape"
        hint = "each input has four: batch, channels, height and width"
        raise SourceError(Code.STRUCTURE, message, hint, network.span_of("input_dim"))
    return _declare(names, [tuple(sizes[start : start + rank]) for start in range(0, len(sizes), rank)], at)


def is_data_layer(layer: LayerDefinition) -> bool:
    if layer.bottoms:
        return False
    return layer.type_key in ("input", "python") or layer.type_key.endswith("data")


def data_layer_inputs(layer: LayerDefinition) -> list[DeclaredBlob]:
    """Reads the tops of a data layer. Of those that read files, the first is the data and the others are labels."""
    if not layer.tops:
        raise SourceError(Code.STRUCTURE, f"{layer.name} has no top", 'add one, as in top: "data"')
    if layer.type_key == "input":
        return _declare_stated_tops(layer, layer.message.message("input_param", ["shape"]))
    if layer.type_key == "dummydata":
        return _declare_stated_tops(layer, layer.message.message("dummy_data_param"))
    data, *labels = _tops_of(layer)
    blobs = [DeclaredBlob(data.text, _data_shape(layer), data)]
    for label in labels:
        blobs.append(DeclaredBlob(label.text, UnstatedShape(f"{layer.name} reads it"), label, is_label=True))
    return blobs


def _tops_of(layer: LayerDefinition) -> list[Scalar]:
    """Gives a data layer's tops, the first at the whole layer. Each needs its own span to get its own error."""
    first, *others = layer.message.scalars("top")
    return [scalar_at(layer.message, first.text), *others]


def _stated_shapes(messages: list[ProtoMessage]) -> list[Shape]:
    shapes = []
    for message in messages:
        message.check_fields(["dim"])
        if len(message.scalars("dim")) > limits.NESTING:
            raise SourceError(Code.LIMIT, f"a shape has more than {limits.NESTING} axes", at=message)
        shapes.append(tuple(message.integers("dim", minimum=1)))
    return shapes


def _declare(names: list[Scalar], shapes: list[Shape], at: Span) -> list[DeclaredBlob]:
    """Pairs names with shapes. A blob with one value for each sample is taken for a label."""
    if not shapes:
        return [DeclaredBlob(name.text, UnstatedShape("it has no dimensions"), name) for name in names]
    if len(shapes) != len(names):
        message = f"there are {len(shapes)} shapes for {len(names)} inputs"
        raise SourceError(Code.STRUCTURE, message, "give one for each", at)
    return [DeclaredBlob(name.text, shape, name, is_label=len(shape) < 2) for name, shape in zip(names, shapes)]


def _declare_stated_tops(layer: LayerDefinition, options: ProtoMessage) -> list[DeclaredBlob]:
    """Reads the shapes of Input or DummyData. A shape or a size that is given once holds for all tops."""
    top_count = len(layer.tops)
    shapes = _stated_shapes(options.messages("shape"))
    if not shapes:
        sizes_by_axis = [options.integers(axis, minimum=1) * top_count for axis in _IMAGE_AXES]
        shapes = list(zip(*sizes_by_axis))[:top_count]
    if len(shapes) == 1:
        shapes *= top_count
    return _declare(_tops_of(layer), shapes, layer.message)


def _data_shape(layer: LayerDefinition) -> Shape | UnstatedShape:
    """Works out the shape of the images that a layer reads, if its options settle it."""
    transform = layer.message.message("transform_param")
    options_name = next((name for name in layer.message.fields if name.endswith("data_param")), "data_param")
    options = layer.message.message(options_name)
    height = _image_side("height", options, transform)
    width = _image_side("width", options, transform)
    channels = _image_channels(layer, options, transform)
    if channels and height and width:
        return options.integer("batch_size", 1, minimum=1), channels, height, width
    missing = "channels are" if height and width else "size is"
    example = f"{channels or _COLOR_CHANNELS}x{height or _EXAMPLE_SIDE}x{width or _EXAMPLE_SIDE}"
    return UnstatedShape(f"its {missing} in the data that the {layer.type} layer reads", example)


def _image_side(axis: str, options: ProtoMessage, transform: ProtoMessage) -> int:
    """Gives the height or the width of the images, or 0 if only the data knows it."""
    old_crop = options.integer("crop_size", 0, minimum=0)
    crop = transform.integer("crop_size", old_crop, minimum=0)
    if crop:
        return crop
    new_side = options.integer(f"new_{axis}", 0, minimum=0)
    resize = transform.message("resize_param")  # of the SSD fork; with FIT_SMALL_SIZE each image has its own size
    if "resize_param" in transform and resize.text("resize_mode") != "FIT_SMALL_SIZE":
        return resize.integer(axis, new_side, minimum=0)
    return options.integer(axis, new_side, minimum=0)


def _image_channels(layer: LayerDefinition, options: ProtoMessage, transform: ProtoMessage) -> int:
    """Gives the channels of the images, or 0 if only the data knows them."""
    if layer.type_key in ("imagedata", "windowdata"):
        return _COLOR_CHANNELS if options.flag("is_color", True) else 1
    if transform.flag("force_color"):
        return _COLOR_CHANNELS
    if transform.flag("force_gray"):
        return 1
    mean_count = len(transform.scalars("mean_value"))
    if mean_count > 1:  # a single mean serves any number of channels
        return mean_count
    return options.integer("channels", 0, minimum=0)
