"""The network that every source becomes, and the blueprint that builds it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .diagnostics import Call, Diagnostic
from .layer import Layer, Mismatch, Outcome
from .shapes import Shape
from .source import Position

if TYPE_CHECKING:
    from .builder import Builder


class Group:
    """Consecutive nodes that fold into one row: a block call, a module, or the repeats of a step."""

    __slots__ = ("at", "depth", "name", "parent", "repeats", "type")

    def __init__(
        self, name: str, type: str, parent: "Group | None" = None, at: Position | None = None, repeats: int = 1
    ) -> None:
        self.name = name  # dotted, from the top
        self.type = type
        self.parent = parent
        self.at = at  # of a block call
        self.repeats = repeats
        self.depth: int = parent.depth + 1 if parent else 1

    def outwards(self) -> Iterator["Group"]:
        group: Group | None = self
        while group:
            yield group
            group = group.parent


class Input(Layer, type="input", internal=True):
    """Stands for the layer of a node that is one of the network's inputs."""


class Node:
    """A layer in its place, and the tensor that it makes."""

    __slots__ = (
        *("name", "layer", "inputs", "outcome", "shape", "fold", "group", "at", "named", "shares", "ignore"),
        *("params", "trainable", "buffers", "macs", "connections"),
    )

    def __init__(
        self,
        name: str,
        layer: Layer,
        inputs: tuple["Node", ...],
        outcome: Outcome,
        params: int = 0,
        buffers: int = 0,
        group: Group | None = None,
        at: Position | None = None,
        fold: int = 1,
    ) -> None:
        self.name = name
        self.layer = layer
        self.inputs = inputs
        self.outcome = outcome
        self.shape = outcome.shape
        # How many entries of the batch axis one sample takes: above 1 where an imported graph folds windows into it.
        self.fold = fold
        self.group = group
        self.at = at
        self.named = False  # by the user, so a norm or activation keeps a row of its own
        self.shares: Node | None = None  # the node at which its weights are counted
        self.ignore: tuple[str, ...] = ()
        self.params = self.trainable = params
        self.buffers = buffers
        self.macs = outcome.macs * fold
        self.connections = outcome.connections * fold

    def __repr__(self) -> str:
        return f"<Node {self.name}: {self.layer!r} → {self.shape}>"

    def share(self, other: "Node") -> None:
        self.shares = other.shares or other
        self.params = self.trainable = self.buffers = 0

    def diagnostic(self, code: str, message: str, hint: str | None = None) -> Diagnostic:
        return Diagnostic(code, message, hint, self.at, self.name, calls_of(self.group))


def calls_of(group: Group | None) -> tuple[Call, ...]:
    return tuple(Call(each.type, each.name, each.at) for each in group.outwards() if each.at) if group else ()


class Failure(NamedTuple):
    """A layer that did not suit its inputs."""

    layer: Layer
    inputs: tuple[Node, ...]
    at: Position | None
    diagnostic: Diagnostic
    mismatch: Mismatch


class Expectation(NamedTuple):
    figure: str  # `output`, `receptive_field`, a count or a figure of memory
    value: Fraction | tuple[Shape, ...]  # a shape for each output
    tolerance: Fraction
    text: str
    at: Position
    # A step's own; None for the whole network.
    step: str | None = None
    nodes: Sequence[Node] = ()
    output: Node | None = None
    group: Group | None = None


class Ceiling(NamedTuple):
    figure: str
    value: int
    text: str
    at: Position | None = None
    dtype: str = "float32"
    batch: int = 1


class Network:
    def __init__(self, name: str, source: str, channels_last: bool = False) -> None:
        self.name = name
        self.source = source
        self.description = ""
        self.citation = ""
        self.channels_last = channels_last  # how to show shapes; they are stored channels first
        self.dtype = "float32"  # of the weights, where the source stores them
        self.inputs: list[Node] = []
        self.nodes: list[Node] = []  # in running order
        self.outputs: dict[str, Node] = {}
        self.complete = True  # False once an error means that nodes are missing
        self.diagnostics: list[Diagnostic] = []
        self.failures: list[Failure] = []
        self.expectations: list[Expectation] = []
        self.budget: list[Ceiling] = []
        self.ignore: tuple[str, ...] = ()
        # The (node, axis) sizes that options were worked out from. At another input size the same layers stand as long
        # as these are unchanged. None where the reader cannot tell.
        self.consulted: set[tuple[Node, int]] | None = None


Edit = Callable[["Builder", str, Layer, tuple[Node, ...], Position | None], tuple[Layer, tuple[Node, ...]]]


class Request(NamedTuple):
    """What to change about a source before building it."""

    inputs: Mapping[str | int, Shape] = {}  # by name or by position, channels first
    variables: Mapping[str, object] = {}  # text from the command line, or Python values
    edit: Edit | None = None  # sees each name, layer and inputs first, to try a repair


class Blueprint:
    """A source, parsed once, so that it can be built again without knowing where it came from."""

    source: str  # as the report shows it
    layout: str | None = None  # the axis order that `--input` is read in, where the source states one
    paths: Sequence[Path] = ()  # the files that it was read from, which no command may write over
    variants: Sequence[Mapping[str, object]] = ({},)  # the variables of each network that `check` should try

    is_spec = False  # so a hint may offer what only the language has
    cost = 1  # of building a layer, where a spec's is 1; it bounds the search for repairs

    def build(self, request: Request) -> Network:
        """Faults of the source go into the network; only `UsageError` is raised."""
        raise NotImplementedError
