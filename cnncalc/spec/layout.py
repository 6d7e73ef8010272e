"""Axis order: `layout`, and the inputs that would be a guess without it."""

import re
from typing import NamedTuple

from ..core.codes import Code
from ..core.errors import SourceError
from ..core.messages import did_you_mean, listed, quoted
from ..core.shapes import MAX_NAMED_RANK, Shape, axis_names, format_shape
from .expressions.arithmetic import format_value
from .expressions.compiler import ExpressionCompiler
from .expressions.operations import Expression
from .expressions.scope import BareWord, Scope, Value, ValueList
from .parsing.items import Item, ListItem, MappingItem, Scalar

_LETTERS = ("CHW", "HWC", "CL", "LC", "CDHW", "DHWC")
LAYOUTS = (*_LETTERS, *(f"N{letters}" for letters in (*_LETTERS, "C")), "channels_first", "channels_last")
_ANY_BATCH = re.compile(r"^(\s*[(\[]?\s*)(?:none|null|batch(?:_size)?|[nb?]|-1)(?=\s*(?:[x×,]|$))", re.IGNORECASE)


class Layout(NamedTuple):
    name: str | None = None
    channels_last: bool = False
    batched: bool = False

    def channels_first(self, shape: tuple[int, ...]) -> Shape:
        return shape[-1:] + shape[:-1] if self.channels_last else shape


def read_layout(text: str) -> Layout:
    name = next((name for name in LAYOUTS if name.lower() == text.lower().replace("-", "_").replace(" ", "_")), None)
    if name is None:
        hint = did_you_mean(text, LAYOUTS, f"the layouts are {listed(LAYOUTS)}")
        raise SourceError(Code.BAD_VALUE, f"{quoted(text)} is not a layout", hint)
    return Layout(name, name.endswith(("C", "last")), name.startswith("N"))


class InputShape:
    """The shape of an input, as written in a spec or after `--input`."""

    def __init__(
        self,
        item: Item,
        layout: Layout,
        compiler: ExpressionCompiler,
        where_layout_goes: str = "at the top of the spec",
    ) -> None:
        self.at = item
        self.where_layout_goes = where_layout_goes  # in the hint for a shape that has two readings
        self.layout = layout
        self.named = isinstance(item, MappingItem)
        self.expression: Expression = compiler.value(_with_batch_of_one(item) if layout.batched else item)

    def evaluate(self, scope: Scope) -> Shape:
        """Channels first."""
        value = self.expression(scope)
        sizes = tuple(map(self._size, value if isinstance(value, ValueList) and value else (value,)))
        name, _, batched = self.layout
        if name and not self.named:
            # A vector has no axes to put in order, so it may stand beside inputs of any layout.
            if name.isupper() and len(sizes) not in (len(name), 1 + batched):
                message = (
                    f"the input {format_shape(sizes)} has {len(sizes)} axes, but the layout {name} has {len(name)}"
                )
                raise SourceError(
                    Code.BAD_VALUE, message, f"give a size for each letter of {name}, or change the layout"
                )
            sizes = sizes[batched:]
        elif not self.named:
            _refuse_ambiguous(sizes, self.where_layout_goes)
        if len(sizes) > MAX_NAMED_RANK:
            hint = "a shape is channels and up to three spatial axes; a layout that starts with N drops a batch axis"
            raise SourceError(Code.BAD_VALUE, f"the input {format_shape(sizes)} has {len(sizes)} axes", hint)
        return self.layout.channels_first(sizes)

    def _size(self, value: Value) -> int:
        if type(value) is int and value >= 1:
            return value
        if isinstance(value, BareWord) and not _ANY_BATCH.match(value):
            raise value.unknown()
        hint = "write it as 3x224x224; a batch axis needs a layout that starts with N, such as NCHW or NHWC"
        raise SourceError(
            Code.BAD_VALUE, f"an input's sizes are whole numbers from 1, but one is {format_value(value)}", hint
        )


def _with_batch_of_one(item: Item) -> Item:
    """The batch size is dropped, so it may be written as the frameworks print it."""
    if isinstance(item, ListItem) and item.items:
        return ListItem(item.file, item.line, item.column, [_with_batch_of_one(item.items[0]), *item.items[1:]])
    if isinstance(item, Scalar):
        return Scalar(item.file, item.line, item.column, _ANY_BATCH.sub(r"\g<1>1", item.text) or "1")
    return item


def _refuse_ambiguous(sizes: Shape, where_layout_goes: str) -> None:
    def reading(layout: str, shape: Shape) -> str:
        axes = ", ".join(f"{name} {size}" for name, size in zip(axis_names(len(shape)), shape))
        return f"{axes} (layout: {layout})"

    last_first = sizes[-1:] + sizes[:-1]
    if len(sizes) == 2:
        readings = [
            f"an image of one channel (write 1x{sizes[0]}x{sizes[1]})",
            reading("CL", sizes),
            reading("LC", last_first),
        ]
    elif len(sizes) == 3 and (sizes[2] <= 4 < min(sizes[:2]) or sizes[0] == sizes[1] != sizes[2]):
        readings = [reading("CHW", sizes), reading("HWC", last_first)]
    elif len(sizes) == 4:
        batch = reading("NHWC", sizes[3:] + sizes[1:3]) if sizes[3] < sizes[1] else reading("NCHW", sizes[1:])
        volume = reading("DHWC", last_first) if sizes[3] < sizes[0] else reading("CDHW", sizes)
        readings = [f"a batch of {sizes[0]} with {batch}", volume]
    elif len(sizes) == 5:
        readings = [reading("NCDHW", sizes[1:]), reading("NDHWC", sizes[4:] + sizes[1:4])]
    else:
        return
    message = f"the input {format_shape(sizes)} could be {'; or '.join(readings)}"
    hint = f"state the layout {where_layout_goes}, or name the axes as in {{channels: 3, height: 224, width: 224}}"
    raise SourceError(Code.AMBIGUOUS, message, hint)
