"""Converts the variables of `--set` to the arguments of a class or function that is run."""

from collections.abc import Collection, Mapping
from inspect import Parameter, getattr_static, signature
from typing import Any

from ....core.codes import Code
from ....core.errors import UsageError
from ....core.messages import did_you_mean, listed, quoted
from ...variables import FORWARD_PREFIX, missing_arguments_error, python_settings
from .configurations import with_configurations

_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def constructor_parameters(constructor: Any) -> list[Parameter]:
    """Lists what a class or function takes."""
    initializer = getattr_static(constructor, "__init__") if isinstance(constructor, type) else None
    if getattr(initializer, "__module__", None) == "torch.nn.modules.module":
        return []  # though the signature of PyTorch's base class says that it takes anything
    try:
        return list(signature(constructor).parameters.values())
    except (TypeError, ValueError):  # it is written in C
        return [Parameter("kwargs", Parameter.VAR_KEYWORD)]


def names_of(parameters: list[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters if parameter.kind not in _STARRED]


def takes_any(parameters: list[Parameter]) -> bool:
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)


class ConstructorArguments:
    """Picks the variables that a model's class or function takes."""

    def __init__(self, model_name: str, variables: Mapping[str, object], parameters: list[Parameter]) -> None:
        """`parameters` are the constructor's. A model that is already made has none."""
        self._model_name = model_name
        self._parameters = parameters
        self._constructor_names = names_of(parameters)
        values = python_settings(variables)
        self._values = with_configurations(model_name, values, self._constructor_names)

    def for_constructor(self) -> dict[str, object]:
        """Picks the constructor's arguments. Raises a `UsageError` if it needs more."""
        required = [parameter.name for parameter in self._parameters if parameter.default is Parameter.empty]
        missing = [name for name in required if name in self._constructor_names and name not in self._values]
        if missing:
            raise missing_arguments_error(self._model_name, missing)
        return {name: value for name, value in self._values.items() if self._constructor_takes(name)}

    def check_all_are_taken(self) -> None:
        for name in self._values:
            if not self._constructor_takes(name):
                raise self._unknown_argument_error(name, self._constructor_names)

    def _constructor_takes(self, variable: str) -> bool:
        if variable.startswith(FORWARD_PREFIX):
            return False
        return variable in self._constructor_names or (takes_any(self._parameters) and "." not in variable)

    def _unknown_argument_error(self, name: str, known: Collection[str]) -> UsageError:
        hint = did_you_mean(name, known, f"its arguments are {listed(known)}" if known else "it takes only its input")
        return UsageError(Code.USAGE, f"{self._model_name} has no argument {quoted(name)}", hint)
