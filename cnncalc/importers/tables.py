"""What the readers of Ultralytics, Darknet and Caffe files have in common."""

from collections.abc import Callable, Collection, Sequence, Sized
from functools import cache
from types import new_class

from ..core import limits
from ..core.builder import Builder
from ..core.diagnostics import Diagnostic, Fault, UsageError, did_you_mean, listed, quoted
from ..core.layer import POINTWISE, Layer, Mismatch, Outcome, Role, Weights
from ..core.network import Network, Node, Request
from ..core.options import Padding, PerAxis
from ..core.shapes import Shape, format_shape
from ..core.source import Position
from ..core.window import Window


class FormatBuilder(Builder):
    """Gives hints in the words of the user's format."""

    def __init__(self, network: Network, request: Request) -> None:
        # An edit tries a repair in the spec language, such as `crop: true`, which these files cannot say.
        super().__init__(network, request._replace(edit=None))
        self.join_hint: Callable[[Node], str] | None = None  # from the join's first input

    def _describe(self, mismatch: Mismatch, name: str, inputs: tuple[Node, ...]) -> Diagnostic:
        diagnostic = super()._describe(mismatch, name, inputs)
        if self.join_hint and mismatch.code == "join-mismatch":
            return diagnostic._replace(hint=self.join_hint(inputs[0]))
        return diagnostic


def index_hint(key: str, outputs: Sequence[Node | None], first: Node) -> str:
    """For a join whose `key` holds indexes into `outputs`."""
    size = first.shape[1:]
    fitting = [index for index, each in enumerate(outputs) if each and each.shape[1:] == size and each is not first]
    those = f" (the other layers of {format_shape(size)}: {listed(fitting[-10:])})" if fitting and size else ""
    return f"check the strides, and the indexes in {key}{those}"


def check_index(reader: str, index: int, count: int, hint: str, at: Position) -> None:
    """Of one of the `count` layers before `reader`; a negative one counts back."""
    if not -count <= index < count:
        before = f"only the layers 0 to {count - 1} come" if count else "no layer comes"
        raise Fault("out-of-range", f"{reader} reads layer {index}, but {before} before it", hint, at)


def warn_unused(builder: Builder, name: str, output: Node, hint: str, at: Position | None) -> None:
    """In place of the general warning: here it mostly means a wrong index further down."""
    ignore(output, "unused-output")
    builder.fail(Fault("unused-output", f"nothing uses the output of {name}", hint), at, name)


def cost_of(rows: Sized) -> int:
    """A build walks every row, however few layers an early error leaves."""
    return 1 + len(rows) // 1000


def check_variables(request: Request, known: Collection[str]) -> None:
    for name in request.variables:
        if name not in known:
            hint = did_you_mean(name, known, f"it has {listed(known)}" if known else "it has none")
            raise UsageError("usage", f"the file has no variable {quoted(name)} to set", hint)


def whole_number(digits: str, at: Position | None) -> int:
    if len(digits) > 100 or abs(int(digits)) > limits.NUMBER:
        raise Fault("limit", "a number is larger than 10^18", at=at)
    return int(digits)


def consult(builder: Builder, node: Node, axes: Collection[int]) -> None:
    """Notes that a layer's options were worked out from these sizes."""
    if builder.network.consulted is not None:
        builder.network.consulted.update((node, axis) for axis in axes if axis < len(node.shape))


def ignore(node: Node | None, code: str) -> None:
    if node:
        node.ignore = (*node.ignore, code)


def excuse_subsampling(node: Node) -> None:
    """A 1×1 kernel with a stride skips pixels on purpose, and these files have no `ignore` to say so."""
    if node.outcome.windows and all(window.kernel == 1 for window in node.outcome.windows):
        ignore(node, "unread-pixels")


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
    for axis, (window, size) in enumerate(zip(windows, source.shape[1:]), 1):
        if window.stride > 1 and window.extent > window.padding + 1:
            consult(builder, source, [axis])
        overhang = window.extent - window.padding - size
        padded.append(window._replace(after=window.after + overhang) if 0 < overhang < window.stride else window)
    return padded


class Foreign(Layer):
    """A layer that the language lacks. It works position by position, on inputs of one shape."""

    channels: int | None = None  # of its output, where they change
    weights: tuple[Weights, ...] = ()

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome((self.channels or shapes[0][0], *shapes[0][1:]), self.weights, reach=POINTWISE)


@cache
def foreign(name: str, role: Role = "other") -> type[Layer]:
    members = {"role": role, "storage": "in place"}
    return new_class("Foreign", (Foreign,), {"type": name, "internal": True}, lambda body: body.update(members))
