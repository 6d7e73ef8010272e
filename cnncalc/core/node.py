"""The nodes of a network, and the groups that they belong to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple

from .codes import Code
from .diagnostics import BlockCall, Diagnostic
from .layer import Layer, Outcome
from .shapes import Shape, format_shape
from .spans import Span
from .weights import WeightTensor


class Group:
    """Consecutive nodes that belong together: a call of a block or a module, or the repeats of a step."""

    __slots__ = ("_repeats", "at", "depth", "name", "parent", "type")

    # For a call of one of a framework's own layers: the name of that module, and where it is made, if that is known.
    module: str | None = None
    made_at: Span | None = None
    called_at: Span | None = None  # of any module, where a reader of source code knows it

    def __init__(
        self, name: str, type: str, parent: "Group | None" = None, at: Span | None = None, repeats: int = 1
    ) -> None:
        self.name = name  # dotted, from the top
        self.type = type
        self.parent = parent
        self.at = at  # of a block call that a diagnostic should list
        self._repeats = repeats
        self.depth: int = parent.depth + 1 if parent else 1

    @property
    def repeats(self) -> int:
        return self._repeats

    def end_repeats(self, count: int) -> None:
        """Gives a loop's group its count, which is known only after the nodes that hold the group have been added."""
        self._repeats = count

    def outwards(self) -> Iterator["Group"]:
        """Yields this group and then each group around it."""
        group: Group | None = self
        while group:
            yield group
            group = group.parent


def calls_of(group: Group | None) -> tuple[BlockCall, ...]:
    """Lists the block calls that lead into a group, innermost first. Those in an internal file are left out."""
    calls = []
    while group:
        if group.at and not group.at.file.is_internal:
            calls.append(BlockCall(group.type, group.name, group.at))
        group = group.parent
    return tuple(calls)


class SizeLog:
    """The sizes that a reader looked at while it built a network. See `Network.size_dependencies`."""

    def __init__(self) -> None:
        self.is_open = True  # until the build ends
        self.reads: set[tuple[Node, int]] = set()


class Checkpoint:
    """One call of a function whose activations are not saved, but worked out again in the backward pass."""

    def __init__(self, is_reentrant: bool) -> None:
        self.is_reentrant = is_reentrant  # PyTorch's older kind


class Execution(NamedTuple):
    """How the model's code runs a layer, which matters only to the memory of training."""

    in_place: bool | None = None  # whether it overwrites its first input; None if the source does not say
    # Whether its output needs a gradient: if its inputs or weights do, or never, as under `no_grad`, or always.
    gradient: Literal["inherited", "off", "required"] = "inherited"
    checkpoints: tuple[Checkpoint, ...] = ()  # that it is inside, the outermost first


class Input(Layer, type="input", internal=True):
    """The layer of a node that is one of the network's inputs."""


@dataclass(slots=True, eq=False)  # its fields are final, since a frozen one takes five times as long to make
class Node:
    """One use of a layer in a network, and the tensor that it makes.

    During a build, `shape` and `size` record what they are asked for, so a reader cannot make a layer depend on a size
    without the size search knowing. `rank`, `shape_text` and `spatial_text` record nothing.
    """

    name: Final[str]
    layer: Final[Layer]
    inputs: Final[tuple["Node", ...]]
    outcome: Final[Outcome]
    dtype: Final[str]  # of the output
    weights: Final[tuple[WeightTensor, ...]]
    # How many entries of the batch axis one sample takes. It is above 1 where a model moves windows or frames there.
    batch_multiplier: Final[int]
    group: Final[Group | None]
    at: Final[Span | None]
    named: Final[bool]  # by the user, so a norm or activation keeps a row of its own
    size_log: Final[SizeLog]
    execution: Final[Execution]

    def __repr__(self) -> str:
        return f"<Node {self.name}: {self.layer!r} → {self.outcome.shape}>"

    @property
    def shape(self) -> Shape:
        """The output's shape, channels first."""
        shape = self.outcome.shape
        if self.size_log.is_open:
            self.size_log.reads.update([(self, axis) for axis in range(len(shape))])
        return shape

    def size(self, axis: int) -> int:
        """The size of one axis of the output. Unlike `shape`, it leaves the other axes free to change."""
        shape = self.outcome.shape
        size = shape[axis]
        if self.size_log.is_open:
            self.size_log.reads.add((self, axis % len(shape)))
        return size

    @property
    def rank(self) -> int:
        return len(self.outcome.shape)

    def shape_text(self, channels_last: bool = False) -> str:
        """Writes the output's shape for a message."""
        return format_shape(self.outcome.shape, channels_last)

    def spatial_text(self) -> str:
        """Writes the sizes of the output's spatial axes for a message. It is empty for a vector."""
        if self.rank < 2:
            return ""
        return format_shape(self.outcome.shape[1:])

    @property
    def macs(self) -> int:
        return self.outcome.macs * self.batch_multiplier

    @property
    def connections(self) -> int:
        return self.outcome.connections * self.batch_multiplier

    def copy(self, name: str, inputs: tuple["Node", ...], group: Group | None) -> "Node":
        """Makes the same use of a layer in another place. A subclass with more fields must override it.

        Every trace is copied in this way, for which `dataclasses.replace` takes several times as long.
        """
        return Node(
            name,
            self.layer,
            inputs,
            self.outcome,
            self.dtype,
            self.weights,
            self.batch_multiplier,
            group,
            self.at,
            self.named,
            self.size_log,
            self.execution,
        )

    def diagnostic(self, code: Code, message: str, hint: str | None = None) -> Diagnostic:
        """Makes a diagnostic that points at this node."""
        return Diagnostic(code, message, hint, self.at, self.name, calls_of(self.group))
