"""One call of a Keras layer: its options, its tensors, and the way from Keras's axes to ours.

Shapes are stored channels first. In a channels-last model every tensor's last axis is taken as its channels, so the
table, which moves that axis back, shows each shape as Keras does.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import isfinite
from typing import TYPE_CHECKING, Any, TypeVar

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.layer import Layer
from ...core.messages import listed, quoted
from ...core.node import Group, Node
from ...core.options import Option, option
from ...core.shapes import Shape, format_shape
from ...layers.imported.functions import function_named
from ...layers.imported.stated import StatedOperation as Operation
from ...layers.reshaping import Permute, Reshape
from ...spec.expressions.values import BareWord, Value, ValueList
from ...spec.layer_types.factory import make_layer
from ...spec.layer_types.options import keywords_of, read_option
from ...spec.layer_types.signature import LayerSignature
from ...spec.layer_types.spellings import find_spelling
from ...spec.layer_types.value_only import add_not_understood
from ...spec.layout import Layout
from .document import Entry
from .graph import leaves

if TYPE_CHECKING:
    from .blueprint import Run

T = TypeVar("T")
# An output that Keras makes whether or not it is wanted, such as a state, gets its row when something reads it.
Output = Node | Callable[[], Node]
Handler = Callable[["Call"], Node | Sequence[Output]]
_MOST_AXES = 16


class Call:
    def __init__(
        self,
        run: "Run",
        entry: Entry,
        name: str,
        group: Group | None,
        frozen: bool,
        arguments: list[Any],
        keywords: dict[str, Any],
    ) -> None:
        self.run = run
        self.entry = entry
        self.name = name
        self.group = group
        self.frozen = frozen  # by a model around it
        self.arguments = arguments
        self.keywords = keywords
        self.config = entry.config | keywords
        self.channels_last = run.builder.channels_last

    # Tensors

    @property
    def inputs(self) -> list[Node]:
        """The tensors of the first argument."""
        tensors = [each for each in leaves(self.arguments[:1]) if isinstance(each, Node)]
        return tensors or [self.tensor("inputs", "x", "input", "sequences", "query", "images")]

    @property
    def input(self) -> Node:
        if len(inputs := self.inputs) > 1:
            raise SourceError(Code.STRUCTURE, f"{self.name} takes one tensor, but is given {len(inputs)}")
        return inputs[0]

    def tensor(self, *names: str, position: int = 0) -> Node:
        for value in (*self.arguments[position : position + 1], *map(self.keywords.get, names)):
            if isinstance(value, Node):
                return value
        raise SourceError(Code.STRUCTURE, f"{self.name} is given no tensor as its {names[0]}")

    def add(self, layer: Layer, *inputs: Node, part: str = "") -> Node:
        """`part` names a further row of a layer that takes several."""
        if not (layer.internal or layer.storage != "new") and not all(node.rank for node in inputs):
            raise SourceError(Code.RANK, f"{self.name} needs a tensor with an axis besides the batch")
        node = self.run.builder.add(
            f"{self.name}.{part}" if part else self.name, layer, inputs, self.entry.at, self.group
        )
        if node is None:
            raise AlreadyReported
        if node.rank > _MOST_AXES:
            raise SourceError(Code.LIMIT, f"{self.name} makes a tensor of more than {_MOST_AXES} axes")
        if node.outcome.weight_shapes:
            self.run.account(self, part, node)
        return node

    def inner(self, saved: object, *inputs: Node, part: str = "") -> "Call":
        """A call of a layer that this one wraps."""
        entry = self.run.document.entry(saved, self.entry.at)
        name = f"{self.name}.{part}" if part else self.name
        return Call(self.run, entry, name, self.group, self.frozen, [list(inputs)], {})

    def result(self) -> Node:
        """Runs a wrapped layer."""
        match self.run.apply(self):
            case [Node() as node]:
                return node
        raise self.unsupported("wraps a layer with several outputs")

    def stated(self, function: str, sizes: Sequence[int], *inputs: Node, macs: int = 0, part: str = "") -> Node:
        """An operation that the language lacks, with its output's sizes in Keras's order."""
        if min(sizes, default=1) < 1:
            raise SourceError(Code.EMPTY_OUTPUT, f"{self.name} leaves nothing of an axis")
        fold = max([node.batch_multiplier for node in inputs], default=1)
        return self.add(
            Operation(function=function_named(function), shape=self.stored(sizes), batch_multiplier=fold, macs=macs),
            *inputs,
            part=part,
        )

    # Options

    def get(self, key: str, kind: Any, default: Any = ..., choices: str = "") -> Any:
        """`kind` is a kind of option. Without a default it must be there."""
        if self.config.get(key) is None:
            if default is ...:
                raise SourceError(Code.MISSING_OPTION, f"{self.name} has no {key}")
            return default
        return self.read(key, option(kind, "", choices=choices), self.config[key])

    def numbers(self, key: str, default: Any = ...) -> tuple[int, ...]:
        """One whole number or a list of them."""
        value = self.config.get(key)
        if not isinstance(value, list):
            found = self.get(key, "position", default)
            return found if isinstance(found, tuple) else (found,)
        if len(value) > 1_000:
            raise SourceError(Code.LIMIT, f"the {key} of {self.name} is too long")
        return tuple(self.read(key, "position", each) for each in value)

    def read(self, key: str, kind: Any, value: object) -> Any:
        """`kind` is an `Option` or a kind of option."""
        declared = kind if isinstance(kind, Option) else option(kind, "")
        name = f"the {key} of {self.name}"
        return read_option(name, declared, _value(name, value, keywords_of(declared)), Layout(), None)

    def spelt(self, kind: str, node: Node, channels_last: bool = True, **overrides: Any) -> Layer:
        """The layer that a spec would get by this spelling, with those of the options that it knows."""
        spelling = find_spelling(kind)
        assert spelling
        known, options = LayerSignature(kind, spelling), dict(overrides)
        for key, value in self.config.items():
            name = known.option_name(key)
            if name in known.names and name in known.options and name not in overrides and value not in (None, []):
                try:
                    options[name] = self.read(key, known.options[name], value)
                except SourceError:
                    if not known.is_value_only(name):
                        raise
                    add_not_understood(options, name, str(value))
        if missing := [name for name in known.required if name not in options]:
            raise SourceError(Code.MISSING_OPTION, f"{self.name} has no {listed(missing)}")
        if spelling.ranks:
            self.check_rank(node, spelling.ranks[-1] + 1)
        return make_layer(spelling, options, node, channels_last)

    def unsupported(self, what: str) -> SourceError:
        return SourceError(
            Code.UNSUPPORTED, f"{self.name} {what}, which cannot be counted", "write this network as a spec"
        )

    # Axes

    def check_rank(self, node: Node, least: int, most: int | None = None) -> None:
        if not least <= node.rank <= (most or least):
            shape = format_shape(node.shape, self.channels_last)
            takes = f"at least {least}" if most else least
            message = f"{self.name} takes {takes} axes besides the batch, but {node.name} gives {shape}"
            raise SourceError(Code.RANK, message, "reshape it first")

    def consult(self, node: Node, *axes: int) -> None:
        for axis in axes:
            node.size(axis)

    def stored(self, values: Sequence[T]) -> tuple[T, ...]:
        """From Keras's order of axes to ours."""
        return (*values[-1:], *values[:-1]) if self.channels_last else tuple(values)

    def sizes(self, node: Node) -> Shape:
        """In Keras's order, for working out an option."""
        self.consult(node, *range(node.rank))
        return node.shape[1:] + node.shape[:1] if self.channels_last else node.shape

    def place(self, number: int, rank: int) -> int:
        """Where an axis that Keras numbers with the batch stands among the other `rank`, in Keras's order."""
        if not -rank - 1 <= number <= rank:
            raise SourceError(Code.RANK, f"{self.name} names axis {number} of a tensor with {rank + 1} axes")
        if number % (rank + 1) == 0:
            raise self.unsupported("works along the batch axis")
        return number % (rank + 1) - 1

    def axis(self, number: int, rank: int) -> int:
        """The same in our order."""
        return (self.place(number, rank) + self.channels_last) % rank

    def reshape(self, node: Node, sizes: Sequence[int], part: str = "") -> Node:
        if sizes.count(-1) > 1 or any(size < 1 and size != -1 for size in sizes):
            raise SourceError(Code.BAD_VALUE, f"the shape of {self.name} must be sizes from 1, with at most one -1")
        return self.add(Reshape(shape=self.stored(sizes)), node, part=part)

    def permute(self, node: Node, numbers: Sequence[int], part: str = "") -> Node:
        rank = node.rank
        return self.add(Permute(order=self.stored([self.axis(each, rank) for each in numbers])), node, part=part)

    @property
    def wants_channels_last(self) -> bool:
        """A layer without the option always does; null stands for Keras's setting, which the model shows."""
        stated = self.get("data_format", "choice", None, "channels_first channels_last")
        return stated == "channels_last" if stated else self.channels_last or "data_format" not in self.config

    def entering(self, node: Node, channels_last: bool) -> Node:
        """For a layer that takes its channels from the other end than the model does, moves them to the front."""
        return self._rotated(node, channels_last, channels_last)

    def leaving(self, node: Node, channels_last: bool) -> Node:
        return self._rotated(node, channels_last, not channels_last)

    def _rotated(self, node: Node, channels_last: bool, last_to_front: bool) -> Node:
        if channels_last == self.channels_last or node.rank < 2:
            return node
        axes, cut = tuple(range(node.rank)), -1 if last_to_front else 1
        return self.add(Permute(order=axes[cut:] + axes[:cut]), node, part="permute")

    def oriented(self, make: Callable[[Node], Layer], channels_last: bool | None = None) -> Node:
        """Adds a layer with one input, whose channels are where its `data_format` says."""
        last = self.wants_channels_last if channels_last is None else channels_last
        node = self.entering(self.input, last)
        return self.leaving(self.add(make(node), node), last)


def _value(name: str, value: object, keywords: tuple[str, ...], depth: int = 0) -> Value:
    """A JSON value, as the spec language would hold it."""
    if isinstance(value, list) and depth < 2 and len(value) <= _MOST_AXES:
        return ValueList([_value(name, each, (), depth + 1) for each in value])
    if isinstance(value, str):
        if value.lower() in keywords:
            return BareWord(value.lower())
        if value.isdecimal() and len(value) < 19:
            return int(value)
    if isinstance(value, int | float) and abs(value) <= limits.NUMBER and isfinite(value):
        return Fraction(str(value)) if value % 1 else value if isinstance(value, bool) else int(value)
    shown = "a tensor" if isinstance(value, Node) else quoted(value) if isinstance(value, str | int | float) else "that"
    raise SourceError(
        Code.BAD_VALUE, f"{name} cannot be {shown}", f"it is {listed(keywords, 'or')}" if keywords else None
    )
