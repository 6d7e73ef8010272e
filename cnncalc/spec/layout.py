"""The order in which a spec writes axes, and the shapes of its inputs, which could be misread without one."""

import re
from typing import NamedTuple, TypeVar

from ..core.codes import Code
from ..core.errors import SourceError
from ..core.messages import did_you_mean, listed, quoted
from ..core.request import WrittenShape
from ..core.shapes import MAX_NAMED_RANK, Shape, axis_names, format_shape, to_channels_first, to_channels_last
from .expressions.compiler import ExpressionCompiler
from .expressions.products import FACTORS_OF_AN_IMAGE, Product
from .expressions.scope import Scope
from .expressions.values import BareWord, PointedNumber, Value, as_items, format_value
from .parsing.items import Item, ListItem, MappingItem, Scalar, scalar_at

T = TypeVar("T")

_WITHOUT_BATCH = ("CHW", "HWC", "CL", "LC", "CDHW", "DHWC")
_WITH_BATCH = (*(f"N{letters}" for letters in _WITHOUT_BATCH), "NC")
LAYOUTS = (*_WITHOUT_BATCH, *_WITH_BATCH, "channels_first", "channels_last")

# A batch size as the frameworks print it, at the start of a shape. The group is any bracket before it.
_OPEN_BATCH_SIZE = re.compile(r"^(\s*[(\[]?\s*)(?:none|null|batch(?:_size)?|[nb?]|-1)(?=\s*(?:[x×,]|$))", re.IGNORECASE)
MOST_IMAGE_CHANNELS = 4  # as in RGBA
# Ratios of an image's sides.
_WIDEST_USUAL_ASPECT = 2
_UNUSUAL_ASPECT = 10
_SMALLEST_PHOTO_SIDE = 128  # below it, as in 64x49x5, three sizes are as likely a narrow feature map


class Layout(NamedTuple):
    """An order of axes. The default is that of a spec which states none: channels first."""

    name: str | None = None
    channels_last: bool = False
    batched: bool = False  # inputs are written with a batch size first

    def channels_first(self, values: tuple[T, ...]) -> tuple[T, ...]:
        """Reorders a value for each axis from this layout to channels first."""
        return to_channels_first(values) if self.channels_last else values

    def axis_names(self, rank: int) -> tuple[str, ...]:
        """Names the axes of a tensor in this layout's order, without the batch axis."""
        names = axis_names(rank)
        return to_channels_last(names) if self.channels_last else names

    def can_write(self, shape: Shape) -> bool:
        """Whether an input can be written in this layout, with one reading and without naming its axes."""
        if self.name is None:
            return not _possible_readings(shape)
        letters = self.name.removeprefix("N")
        return not letters.isupper() or len(shape) in (len(letters), 1)


def read_layout(text: str) -> Layout:
    wanted = text.lower().replace("-", "_").replace(" ", "_")
    for name in LAYOUTS:
        if name.lower() == wanted:
            return Layout(name, channels_last=name.endswith(("C", "last")), batched=name in _WITH_BATCH)
    hint = did_you_mean(text, LAYOUTS, f"the layouts are {listed(LAYOUTS)}")
    raise SourceError(Code.BAD_VALUE, f"{quoted(text)} is not a layout", hint)


class InputShape:
    """The shape of an input, as written in a spec or after `--input`. `where_layout_goes` is for a hint."""

    def __init__(
        self,
        item: Item,
        layout: Layout,
        compiler: ExpressionCompiler,
        where_layout_goes: str = "at the top of the spec",
    ) -> None:
        self._where_layout_goes = where_layout_goes
        self._layout = layout
        self.has_named_axes = isinstance(item, MappingItem)
        if layout.batched:
            item = _with_batch_of_one(item)
        self._expression = compiler.value(item)

    def evaluate(self, scope: Scope) -> Shape:
        """Works out the shape, channels first and without a batch axis."""
        written = self.as_written(scope)
        if written.ambiguity:
            raise written.ambiguity
        return self._layout.channels_first(written.sizes)

    def as_written(self, scope: Scope) -> WrittenShape:
        """Works out the sizes in the layout's order. Sizes that have several readings are no error yet."""
        value = self._expression(scope)
        if isinstance(value, Product):
            self._check_product(value)
        sizes = tuple(map(_input_size, as_items(value)))
        if not self.has_named_axes:
            if self._layout.name is None and (readings := _possible_readings(sizes)):
                return WrittenShape(sizes, order_is_stated=False, ambiguity=self._ambiguity(sizes, readings))
            self._check_against_layout(sizes)
            if self._layout.batched:
                sizes = sizes[1:]
        if len(sizes) > MAX_NAMED_RANK:
            hint = "a shape is channels and up to three spatial axes; a layout that starts with N drops a batch axis"
            raise SourceError(Code.BAD_VALUE, f"the input {format_shape(sizes)} has {len(sizes)} axes", hint)
        order_is_stated = self.has_named_axes or self._layout.name is not None
        return WrittenShape(sizes, order_is_stated, has_batch_size=self._layout.batched and not self.has_named_axes)

    def _check_product(self, product: Product) -> None:
        """Refuses `3*32*32`. Two factors, as in `28*28`, are only a shape in the layout of a sequence."""
        if len(product.factors) >= FACTORS_OF_AN_IMAGE or self._layout.name in ("CL", "LC"):
            raise product.ambiguity("the input", f"a vector of {product}", str(product))

    def _ambiguity(self, sizes: Shape, readings: list[str]) -> SourceError:
        message = f"the input {format_shape(sizes)} could be {'; or '.join(readings)}"
        example = "{channels: 3, height: 224, width: 224}"
        hint = f"state the layout {self._where_layout_goes}, or name the axes as in {example}"
        return SourceError(Code.AMBIGUOUS, message, hint)

    def _check_against_layout(self, sizes: Shape) -> None:
        """Checks that there is a size for each letter of the layout."""
        name = self._layout.name
        if name is None:
            return
        # A vector has no axes to put in order, so it may stand beside inputs of any layout.
        vector_rank = 2 if self._layout.batched else 1
        if name.isupper() and len(sizes) not in (len(name), vector_rank):
            message = f"the input {format_shape(sizes)} has {len(sizes)} axes, but the layout {name} has {len(name)}"
            raise SourceError(Code.BAD_VALUE, message, f"give a size for each letter of {name}, or change the layout")


def _with_batch_of_one(item: Item) -> Item:
    """Replaces a batch size such as `None` or `N` by 1. It is dropped later, so its value does not matter."""
    if isinstance(item, ListItem) and item.items:
        sizes = [_with_batch_of_one(item.items[0]), *item.items[1:]]
        return ListItem(item.file, item.line, item.column, sizes, item.end_line, item.end_column)
    if isinstance(item, Scalar):
        return scalar_at(item, _OPEN_BATCH_SIZE.sub(r"\g<1>1", item.text) or "1")
    return item


def _input_size(value: Value) -> int:
    if isinstance(value, PointedNumber):
        raise value.ambiguity("the input's size")
    if isinstance(value, int) and not isinstance(value, bool) and value >= 1:
        return int(value)
    if isinstance(value, BareWord) and not _OPEN_BATCH_SIZE.match(value):
        raise value.undefined_error()
    message = f"an input's sizes are whole numbers from 1, but one is {format_value(value)}"
    hint = "write it as 3x224x224; a batch axis needs a layout that starts with N, such as NCHW or NHWC"
    raise SourceError(Code.BAD_VALUE, message, hint)


def may_be_channels_last(sizes: Shape) -> bool:
    """Whether three sizes look like a height, a width and channels: 224x224x3, 56x56x64 or 480x640x16."""
    first, second, last = sizes
    shorter_side, longer_side = sorted((first, second))
    if last <= MOST_IMAGE_CHANNELS < shorter_side or first == second != last:
        return True
    is_photo_sized = shorter_side >= _SMALLEST_PHOTO_SIDE and longer_side <= _WIDEST_USUAL_ASPECT * shorter_side
    return is_photo_sized and shorter_side >= _UNUSUAL_ASPECT * last


def _possible_readings(sizes: Shape) -> list[str]:
    """Describes what sizes without a layout could mean. The list is empty if they are plainly channels first."""
    match sizes:
        case (first, second):
            image = f"an image of one channel (write 1x{first}x{second})"
            return [image, _describe_as("CL", sizes), _describe_as("LC", sizes)]
        case (_, _, _) if may_be_channels_last(sizes):
            return [_describe_as("CHW", sizes), _describe_as("HWC", sizes)]
        case (first, second, _, last):
            image = _describe_as("NHWC" if last < second else "NCHW", sizes)
            volume = _describe_as("DHWC" if last < first else "CDHW", sizes)
            return [f"a batch of {first} with {image}", volume]
        case (_, _, _, _, _):
            return [_describe_as("NCDHW", sizes), _describe_as("NDHWC", sizes)]
    return []


def _describe_as(layout_name: str, sizes: Shape) -> str:
    """Says what sizes mean in a layout, as in "channels 3, length 9 (layout: CL)"."""
    layout = read_layout(layout_name)
    shape = layout.channels_first(sizes[1:] if layout.batched else sizes)
    axes = ", ".join(f"{name} {size}" for name, size in zip(axis_names(len(shape)), shape))
    return f"{axes} (layout: {layout_name})"
