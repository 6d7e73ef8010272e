"""The table of rules, by the operator's name."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from ...operators.tensors import Tensor

# Takes the builder and then all the operator's arguments, in the order of its schema. Returns None to leave the
# operator to be decomposed.
AddLayers = Callable[..., Tensor | list[Tensor] | None]
AddLayersT = TypeVar("AddLayersT", bound=AddLayers)


class OperatorRule(NamedTuple):
    """How to add the layers of an operator."""

    add_layers: AddLayers
    is_product: bool  # its MACs count even when no operand depends on the input
    checks_all: bool  # its layers check all that PyTorch does, so PyTorch's slow meta kernel need not run


class OperatorCall(NamedTuple):
    """One call of an operator, with a `Tensor` in place of each of PyTorch's."""

    name: str
    arguments: dict[str, Any]  # all of them, in the order of the schema
    defaults: Mapping[str, Any]
    tensors: list[Tensor]  # among the arguments, lists included
    depends_on_input: bool

    @property
    def has_known_values(self) -> bool:
        return all(tensor.values is not None for tensor in self.tensors)

    def is_default(self, name: str) -> bool:
        """Whether an argument has its default value."""
        return name in self.defaults and self.arguments[name] == self.defaults[name]


_RULES: dict[str, OperatorRule] = {}


def rule_for(name: str) -> OperatorRule | None:
    return _RULES.get(name)


def add_rule(names: str, add_layers: AddLayers, is_product: bool = False, checks_all: bool = False) -> None:
    """Enters a rule for the operators with these names, which have spaces between them."""
    for name in names.split():
        _RULES[name] = OperatorRule(add_layers, is_product, checks_all or is_product)


def rule(names: str, is_product: bool = False, checks_all: bool = False) -> Callable[[AddLayersT], AddLayersT]:
    """`add_rule` as a decorator."""

    def register(add_layers: AddLayersT) -> AddLayersT:
        add_rule(names, add_layers, is_product, checks_all)
        return add_layers

    return register
