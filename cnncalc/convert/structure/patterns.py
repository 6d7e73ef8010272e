"""How a target describes a component: a form that all the calls of a template have, and arguments that may differ."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

from ...core.names import UniqueNames
from ...core.options import REQUIRED
from .components import Component

CHANNELS = "channels"  # the kind of every argument that counts channels, and a spec's word for those of the input


class Argument:
    """The value of one option of a layer, or of one argument of a call. Arguments are told apart by identity."""

    __slots__ = ("default", "input_channels", "kind", "name", "value")

    def __init__(
        self, name: str, value: object, default: object = REQUIRED, kind: str = "", input_channels: int = 0
    ) -> None:
        self.name = name
        self.value = value
        self.default = default
        self.kind = kind or name  # only arguments of one kind are taken to be related when their values agree
        self.input_channels = input_channels  # of its layer, if the target has a word for them


class Pattern(NamedTuple):
    """A target's description of a component."""

    form: Hashable
    arguments: Sequence[Argument]

    def has_same_values(self, other: "Pattern") -> bool:
        """Whether the two would be written alike."""
        values = [argument.value for argument in self.arguments]
        other_values = [argument.value for argument in other.arguments]
        return self.form == other.form and values == other_values


class TargetRules(Protocol):
    """What the search for templates needs to know about a target."""

    def describe(self, layer: Component) -> Pattern:
        """Gives the pattern of a leaf."""

    def can_reuse(self, call: Component, earlier: Pattern, later: Pattern) -> bool:
        """Whether a child of `call` that has the weights of an earlier child can be written as a reuse of it."""

    def can_omit(self, call: Component, child: Component) -> bool:
        """Whether a child can be made to depend on a flag."""

    def parameter_names(self) -> UniqueNames:
        """Makes what hands out the names of one template's parameters."""
