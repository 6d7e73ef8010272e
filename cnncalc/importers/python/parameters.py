"""Says which arguments a class, function or method takes."""

from collections.abc import Collection
from typing import NamedTuple

from .evaluator.arguments import required_parameters
from .evaluator.values import MISSING, BoundMethod, Builtin, Class, PythonFunction, Value


class Parameters(NamedTuple):
    """What a class, function or method takes."""

    names: Collection[str] = ()
    required: Collection[str] = ()
    takes_any: bool = False
    function: PythonFunction | None = None  # that has them, if it is in source code


def parameters_of(callee: Value) -> Parameters:
    if isinstance(callee, Builtin):
        callee = callee.attributes.get("__wrapped__", callee)
    bound_count = 0
    if isinstance(callee, Class | BoundMethod):
        bound_count = 1
        callee = callee.find("__init__") if isinstance(callee, Class) else callee.function
    if not isinstance(callee, PythonFunction):
        return Parameters(takes_any=callee is not MISSING)
    names = callee.parameter_names[bound_count:]
    required = [name for name in required_parameters(callee) if name in names]
    return Parameters(names, required, callee.parameters.kwarg is not None, callee)
