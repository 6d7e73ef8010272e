"""What the tracer needs to know of an operator, from PyTorch's schema and the table of rules."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import torch

from .rules import kinds, rule_for

_KNOWN_NAMESPACES = ("aten", "torchvision")
_INDEX_ARGUMENTS = ("indices", "index", "offsets")


class OperatorSchema:
    """Describes one overload of an operator, such as `aten.add.Tensor`."""

    def __init__(self, function: Any) -> None:
        schema = function._schema
        arguments = [argument for argument in schema.arguments if not argument.is_out]
        self.function = function
        self.full_name: str = schema.name.replace("::", ".")
        # The name in the table of rules, which `add` shares with `add_`.
        self.name: str = self.full_name
        if function.namespace in _KNOWN_NAMESPACES:
            self.name = self.full_name.partition(".")[2].rstrip("_")
        self.rule = rule_for(self.name)
        self.argument_names: list[str] = [argument.name for argument in arguments]
        self.defaults = {
            argument.name: argument.default_value for argument in arguments if argument.has_default_value()
        }
        self.required_dtypes = self._required_dtypes()  # by position

        self.mutates: bool = schema.is_mutable
        self.is_view = not self.mutates and any(result.alias_info for result in schema.returns)
        self.gives_tensors = self.mutates or any("Tensor" in str(result.type) for result in schema.returns)
        self.gives_one_tensor = [str(result.type) for result in schema.returns] == ["Tensor"]
        self.is_pointwise = torch.Tag.pointwise in function.tags or self.name in kinds.POINTWISE
        if self.name == "where":  # which with a condition alone lists positions
            self.is_pointwise = len(arguments) > 1
        self.is_deterministic = torch.Tag.nondeterministic_seeded not in function.tags and "empty" not in self.name
        self.is_product = self.rule is not None and self.rule.is_product
        self.is_reduction = self.name in kinds.REDUCTIONS and "other" not in self.argument_names

    def arguments_by_name(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Gives every argument of a call, defaults included, in the order of the schema."""
        arguments = dict(zip(self.argument_names, args))
        for name in self.argument_names[len(args) :]:
            arguments[name] = kwargs.get(name, self.defaults.get(name))
        return arguments

    def _required_dtypes(self) -> dict[int, Any]:
        """Finds the arguments that take indices or truth values, and no real numbers."""
        dtypes = {}
        for position, argument in enumerate(self.argument_names):
            if self._takes_indices(argument):
                dtypes[position] = torch.long
            elif self._takes_truth_values(argument):
                dtypes[position] = torch.bool
        return dtypes

    def _takes_indices(self, argument: str) -> bool:
        if argument == "target":
            return "nll_" in self.name
        return argument in _INDEX_ARGUMENTS or self.name == "one_hot"

    def _takes_truth_values(self, argument: str) -> bool:
        if argument == "mask":
            return self.name.startswith("masked_")
        return argument == "condition" or self.name in ("__and", "__or")


schema_of = cache(OperatorSchema)
