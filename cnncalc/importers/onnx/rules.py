"""The table of ONNX's operators. `layers` and `shapes` fill it."""

from collections.abc import Callable

from ..graph.tensors import Tensor
from .values import Call

Rule = Callable[[Call], Tensor | list[Tensor]]
RULES: dict[str, Rule] = {}
FIT_ANY_SIZE: set[str] = set()  # whose layers are the same whatever the sizes of their inputs


def rule(names: str, fits_any_size: bool = False) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        FIT_ANY_SIZE.update(names.split() if fits_any_size else ())
        return function

    return register
