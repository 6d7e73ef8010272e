"""Every way in which a Caffe file states its inputs. Shapes here still have the batch axis."""

from typing import NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import Shape
from ...core.spans import Span
from .place import Entry
from .text_format import Message


class Declared(NamedTuple):
    name: str
    shape: Shape | SourceError  # a `SourceError` says why the file does not tell
    at: Span
    is_label: bool = False  # until a layer turns out to need it as an input

    @property
    def batch(self) -> int:
        return self.shape[0] if isinstance(self.shape, tuple) and self.shape else 1


def unstated(name: str, why: str, example: str = "3x224x224") -> SourceError:
    return SourceError(
        Code.STRUCTURE, f"the file does not state the shape of {name}: {why}", f"give it, as in --input {example}"
    )


def _shapes(messages: list[Message]) -> list[Shape]:
    for message in messages:
        message.check_fields(["dim"])
        if len(message.scalars("dim")) > limits.NESTING:
            raise SourceError(Code.LIMIT, f"a shape has more than {limits.NESTING} axes", at=message)
    return [tuple(message.numbers("dim", least=1)) for message in messages]


def _paired(names: list[str], shapes: list[Shape], at: Span) -> list[Declared]:
    if not shapes:
        return [Declared(name, unstated(name, "it has no dimensions"), at) for name in names]
    if len(shapes) != len(names):
        raise SourceError(
            Code.STRUCTURE, f"there are {len(shapes)} shapes for {len(names)} inputs", "give one for each", at
        )
    return [Declared(name, shape, at, len(shape) < 2) for name, shape in zip(names, shapes)]


def of_network(net: Message) -> list[Declared]:
    names, dimensions = net.texts("input"), net.numbers("input_dim", least=1)
    if dimensions and (len(dimensions) != 4 * len(names) or "input_shape" in net):
        message = f"there are {len(dimensions)} of input_dim, but {4 * len(names)} are needed, and no input_shape"
        hint = "each input has four: batch, channels, height and width"
        raise SourceError(Code.STRUCTURE, message, hint, net.place("input_dim"))
    shapes = [tuple(dimensions[start : start + 4]) for start in range(0, len(dimensions), 4)]
    return _paired(names, shapes or _shapes(net.messages("input_shape")), net.place("input", "input_shape"))


def is_source(entry: Entry) -> bool:
    return not entry.bottoms and (entry.key in ("input", "python") or entry.key.endswith("data"))


def of_layer(entry: Entry) -> list[Declared]:
    layer, tops = entry.message, entry.tops
    if not tops:
        raise SourceError(Code.STRUCTURE, f"{entry.name} has no top", 'add one, as in top: "data"')
    if entry.key in ("input", "dummydata"):
        options = layer.message("input_param", "shape") if entry.key == "input" else layer.message("dummy_data_param")
        old = [options.numbers(name, least=1) for name in ("num", "channels", "height", "width")]
        shapes = _shapes(options.messages("shape")) or list(zip(*[each * len(tops) for each in old]))[: len(tops)]
        return _paired(tops, shapes * len(tops) if len(shapes) == 1 else shapes, layer)
    labels = [Declared(top, unstated(top, f"{entry.name} reads it", f"{top}=3x224x224"), layer, True) for top in tops]
    return [Declared(tops[0], _data_shape(entry), layer), *labels[1:]]


def _data_shape(entry: Entry) -> Shape | SourceError:
    layer, transform = entry.message, entry.message.message("transform_param")
    name = next((name for name in layer.fields if name.endswith("data_param")), "data_param")
    options = layer.message(name)
    crop = transform.number("crop_size", options.number("crop_size", 0, least=0), least=0)
    resize = transform.message("resize_param")  # of the SSD fork; with FIT_SMALL_SIZE each image has its own size
    resizes = "resize_param" in transform and resize.text("resize_mode") != "FIT_SMALL_SIZE"
    height, width = (
        crop or (resize if resizes else options).number(axis, options.number(f"new_{axis}", 0, least=0), least=0)
        for axis in ("height", "width")
    )
    channels, means = options.number("channels", 0, least=0), len(transform.scalars("mean_value"))
    if entry.key in ("imagedata", "windowdata"):
        channels = 3 if options.flag("is_color", True) else 1
    elif transform.flag("force_color") or transform.flag("force_gray"):
        channels = 3 if transform.flag("force_color") else 1
    elif means > 1:
        channels = means
    if channels and height and width:
        return options.number("batch_size", 1, least=1), channels, height, width
    missing = "channels are" if height and width else "size is"
    example = f"{channels or 3}x{height or 224}x{width or 224}"
    return unstated(entry.tops[0], f"its {missing} in the data that the {entry.type} layer reads", example)
