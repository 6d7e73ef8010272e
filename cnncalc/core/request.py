"""What a caller may change about a source when it is built."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from .errors import SourceError
from .layer import Layer
from .node import Node
from .shapes import Shape
from .spans import Span


class NetworkSoFar(Protocol):
    """What an edit may use of the builder."""

    inputs: list[Node]
    nodes: list[Node]

    def add(self, name: str, layer: Layer, inputs: Sequence[Node | None]) -> Node | None: ...


# Sees each layer's name, the layer, its inputs and its span before it is added. Returns the layer and inputs to use.
LayerEdit = Callable[[NetworkSoFar, str, Layer, tuple[Node, ...], Span | None], tuple[Layer, tuple[Node, ...]]]


class WrittenShape(NamedTuple):
    """An input's shape as the user wrote it, before its axes were put in order."""

    sizes: Shape  # in the order written, without a batch size that the layout names
    order_is_stated: bool  # by the user, with `--layout` or by naming the axes
    # What a spec would report, since the sizes have several readings. Only a blueprint that `settles_axes` gets one.
    ambiguity: SourceError | None = None


class Request(NamedTuple):
    """The inputs and variables to build a source with, in place of its own."""

    inputs: Mapping[str | int, Shape] = {}  # by name or by position, channels first
    variables: Mapping[str, object] = {}  # text from the command line, or Python values
    edit: LayerEdit | None = None  # to try a repair
    # For those `inputs` that a user wrote, under the same keys. Any other is exactly the shape of the input's node.
    written: Mapping[str | int, WrittenShape] = {}

    def input_shape(self, name: str, position: int) -> Shape | None:
        """The shape that is asked for an input, by its name or else by its position."""
        return self.inputs.get(name) or self.inputs.get(position)

    def written_shape(self, name: str, position: int) -> WrittenShape | None:
        """How the user wrote the shape that `input_shape` gives. None if no user did, as in a size search."""
        return self.written.get(name) or self.written.get(position)

    def with_inputs(self, inputs: Mapping[str | int, Shape]) -> "Request":
        """Makes the request for exactly these shapes of the input nodes, with nothing left to settle."""
        return self._replace(inputs=inputs, written={})
