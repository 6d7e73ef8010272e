"""The table of ONNX's operators. `layers` and `shapes` fill it."""

from collections.abc import Callable

from ..operators.tensors import Tensor
from .values import Call

Rule = Callable[[Call], Tensor | list[Tensor]]
RULES: dict[str, Rule] = {}
_FIT_ANY_SIZE: set[str] = set()


def rule(names: str, fits_any_size: bool = False) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        _FIT_ANY_SIZE.update(names.split() if fits_any_size else ())
        return function

    return register


def fits_any_size(call: Call) -> bool:
    """Whether the node becomes the same layers, which check all that it does, whatever its inputs' sizes."""
    if call.type == "Flatten":
        return bool(call.get("axis", 1) == 1)
    if call.type == "Resize":
        return call.optional(3) is None
    pads_by_size = "output_shape" in call.attributes or call.get("auto_pad", "").startswith("SAME")
    return call.type in _FIT_ANY_SIZE and not pads_by_size
