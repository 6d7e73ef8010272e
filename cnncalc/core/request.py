"""What a caller may change about a source when it is built."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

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


class Request(NamedTuple):
    inputs: Mapping[str | int, Shape] = {}  # by name or by position, channels first
    variables: Mapping[str, object] = {}  # text from the command line, or Python values
    edit: LayerEdit | None = None  # to try a repair

    def input_shape(self, name: str, position: int) -> Shape | None:
        """The shape that is asked for an input, by its name or else by its position."""
        return self.inputs.get(name) or self.inputs.get(position)
