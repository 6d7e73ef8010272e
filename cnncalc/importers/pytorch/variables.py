"""Converts the variables of `--set` to the arguments of a model's class or function, and of its `forward`."""

from collections.abc import Collection, Mapping
from inspect import Parameter, getattr_static, signature
from typing import Any

import torch

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, listed, quoted
from ..variables import FORWARD_PREFIX, python_value

_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def constructor_parameters(constructor: Any) -> list[Parameter]:
    """Lists what a class or function takes."""
    if isinstance(constructor, type) and getattr_static(constructor, "__init__") is torch.nn.Module.__init__:
        return []  # though its signature says that it takes anything
    try:
        return list(signature(constructor).parameters.values())
    except (TypeError, ValueError):  # it is written in C
        return [Parameter("kwargs", Parameter.VAR_KEYWORD)]


def forward_parameters(module: Any) -> list[Parameter]:
    try:
        return list(signature(module.forward).parameters.values())
    except (TypeError, ValueError):  # TorchScript has no signature
        return [Parameter("args", Parameter.VAR_POSITIONAL)]


class ModelArguments:
    """Shares variables out between a model's constructor and its `forward`.

    The constructor gets each one that it takes. `forward` gets the others, those that it names while the constructor
    takes them only as `**kwargs`, and any that is written `forward.name`.
    """

    def __init__(self, model_name: str, variables: Mapping[str, object], parameters: list[Parameter]) -> None:
        """`parameters` are the constructor's. A module that is already made has none."""
        self._model_name = model_name
        self._values = {name: python_value(value) for name, value in variables.items()}
        self._parameters = parameters
        self._constructor_names = _names_of(parameters)

    def for_constructor(self) -> dict[str, object]:
        """Picks the constructor's arguments. Raises a `UsageError` if it needs more."""
        required = [parameter.name for parameter in self._parameters if parameter.default is Parameter.empty]
        missing = [name for name in required if name in self._constructor_names and name not in self._values]
        if missing:
            options = " ".join(f"--set {name}=VALUE" for name in missing)
            raise UsageError(Code.USAGE, f"{self._model_name} needs {listed(missing)}", f"add {options}")
        return {name: value for name, value in self._values.items() if self._constructor_takes(name)}

    def for_forward(self, module: Any) -> dict[str, object]:
        """Picks the keyword arguments of `forward`. Raises a `UsageError` for a variable that nothing takes."""
        if not self._values:
            return {}
        parameters = forward_parameters(module)
        forward_names = _names_of(parameters)[1:]  # the first is always an input
        keywords = {}
        for variable, value in self._values.items():
            name = variable.removeprefix(FORWARD_PREFIX)
            if variable in self._constructor_names or (self._constructor_takes(variable) and name not in forward_names):
                continue
            # A name that `**kwargs` would swallow may be a misspelling, so it needs the prefix.
            is_for_kwargs = variable != name and _takes_any(parameters)
            if name not in forward_names and not is_for_kwargs:
                raise self._unknown_argument_error(name, [*self._constructor_names, *forward_names])
            if isinstance(value, torch.Tensor):
                raise UsageError(Code.USAGE, f"the variable {name} is a tensor", "give it by name in `input`")
            keywords[name] = value
        return keywords

    def _constructor_takes(self, variable: str) -> bool:
        if variable.startswith(FORWARD_PREFIX):
            return False
        return variable in self._constructor_names or _takes_any(self._parameters)

    def _unknown_argument_error(self, name: str, known: Collection[str]) -> UsageError:
        hint = did_you_mean(name, known, f"its arguments are {listed(known)}" if known else "it takes only its input")
        return UsageError(Code.USAGE, f"{self._model_name} has no argument {quoted(name)}", hint)


def _names_of(parameters: list[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters if parameter.kind not in _STARRED]


def _takes_any(parameters: list[Parameter]) -> bool:
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)
