"""The table of ONNX's operators. `layers` and `shapes` fill it."""

from collections.abc import Callable

from ..operators.tensors import Tensor
from .values import Call

Rule = Callable[[Call], Tensor | list[Tensor]]
RULES: dict[str, Rule] = {}


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register
