"""What the readers of Ultralytics, Darknet and Caffe files have in common."""

from collections.abc import Callable, Collection, Sequence, Sized
from functools import cache
from types import new_class

from ..core import limits
from ..core.builder import Builder
from ..core.codes import Code
from ..core.errors import ShapeError, SourceError
from ..core.layer import POINTWISE, Layer, Outcome, Role
from ..core.messages import listed
from ..core.node import Node
from ..core.options import Padding, PerAxis, option
from ..core.request import Request
from ..core.shapes import Shape, format_shape
from ..core.spans import Span
from ..core.weights import WeightShape
from ..core.window import Window
from ..core.wording import Wording


class FormatWording(Wording):
    """Gives hints in the words of the user's format."""

    def __init__(self) -> None:
        self.join_hint: Callable[[Node], str] | None = None  # from the join's first input

    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        if self.join_hint and error.code == Code.JOIN_MISMATCH:
            return self.join_hint(inputs[0])
        return None


class FormatBuilder(Builder):
    wording: FormatWording

    def __init__(self, name: str, source: str, request: Request) -> None:
        # An edit tries a repair in the spec language, such as `crop: true`, which these files cannot say.
        super().__init__(name, source, request._replace(edit=None), FormatWording())


def index_hint(key: str, outputs: Sequence[Node | None], first: Node) -> str:
    """For a join whose `key` holds indexes into `outputs`."""
    size = first.outcome.shape[1:]
    fitting = [
        index for index, each in enumerate(outputs) if each and each.outcome.shape[1:] == size and each is not first
    ]
    those = f" (the other layers of {format_shape(size)}: {listed(fitting[-10:])})" if fitting and size else ""
    return f"check the strides, and the indexes in {key}{those}"


def check_index(reader: str, index: int, count: int, hint: str, at: Span) -> None:
    """Of one of the `count` layers before `reader`; a negative one counts back."""
    if not -count <= index < count:
        before = f"only the layers 0 to {count - 1} come" if count else "no layer comes"
        raise SourceError(Code.OUT_OF_RANGE, f"{reader} reads layer {index}, but {before} before it", hint, at)


def warn_unused(builder: Builder, name: str, output: Node, hint: str, at: Span | None) -> None:
    """In place of the general warning: here it mostly means a wrong index further down."""
    builder.ignore_at(output, Code.UNUSED_OUTPUT)
    builder.fail(SourceError(Code.UNUSED_OUTPUT, f"nothing uses the output of {name}", hint), at, name)


def cost_of(rows: Sized) -> int:
    """A build walks every row, however few layers an early error leaves."""
    return 1 + len(rows) // 1000


def whole_number(digits: str, at: Span | None) -> int:
    if len(digits) > 100 or abs(int(digits)) > limits.NUMBER:
        raise SourceError(Code.LIMIT, "a number is larger than 10^18", at=at)
    return int(digits)


def consult(builder: Builder, node: Node, axes: Collection[int]) -> None:
    """Notes that a layer's options were worked out from these sizes."""
    for axis in axes:
        if axis < node.rank:
            node.size(axis)


def excuse_subsampling(builder: Builder, node: Node) -> None:
    """A 1×1 kernel with a stride skips pixels on purpose, and these files have no `ignore` to say so."""
    if node.outcome.windows and all(window.kernel == 1 for window in node.outcome.windows):
        builder.ignore_at(node, Code.UNREAD_PIXELS)


def brief(values: Collection[int]) -> PerAxis:
    """One number where the axes agree."""
    return next(iter(values)) if len(set(values)) == 1 else tuple(values)


def padding_of(windows: Collection[Window]) -> Padding:
    if all(window.before == window.after for window in windows):
        return brief([window.before for window in windows])
    return tuple((window.before, window.after) for window in windows)


def truncating(builder: Builder, source: Node, windows: Collection[Window]) -> list[Window]:
    """C's division rounds towards zero, so a first window that overhangs by less than a stride is kept."""
    padded = []
    for axis, (window, size) in enumerate(zip(windows, source.outcome.shape[1:]), 1):
        if window.stride > 1 and window.extent > window.padding + 1:
            consult(builder, source, [axis])
        overhang = window.extent - window.padding - size
        padded.append(window._replace(after=window.after + overhang) if 0 < overhang < window.stride else window)
    return padded


class Foreign(Layer):
    """A layer that the language lacks. It works position by position, on inputs of one shape."""

    channels: int | None = option("count", "of its output, where they change", default=None, internal=True)
    weights: tuple[WeightShape, ...] = option("object", "those that it holds", default=(), internal=True)

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome((self.channels or shapes[0][0], *shapes[0][1:]), self.weights, axis_maps=POINTWISE)


@cache
def foreign(name: str, role: Role = "other") -> type[Layer]:
    members = {"role": role, "storage": "in place"}
    return new_class("Foreign", (Foreign,), {"type": name, "internal": True}, lambda body: body.update(members))
