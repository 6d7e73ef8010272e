"""Binds a call's arguments to a function's parameters."""

from collections.abc import Sequence

from ....core.messages import listed
from .values import Keywords, PythonFunction, Raised, Value


def required_parameters(function: PythonFunction) -> list[str]:
    return [name for name in function.parameter_names if name not in function.defaults]


def bind_arguments(function: PythonFunction, args: Sequence[Value], kwargs: Keywords) -> Keywords:
    """Gives each parameter its value, or raises the `TypeError` that Python would."""
    parameters = function.parameters
    names = function.parameter_names
    positional_count = len(names) - len(parameters.kwonlyargs)
    values = dict(zip(names[:positional_count], args))
    if parameters.vararg:
        values[parameters.vararg.arg] = tuple(args[positional_count:])
    elif len(args) > positional_count:
        raise _wrong_call(function, f"takes {positional_count} positional arguments but {len(args)} were given")

    extra_keywords = {}
    keyword_names = names[len(parameters.posonlyargs) :]
    for name, value in kwargs.items():
        if name not in keyword_names:
            extra_keywords[name] = value
        elif name in values:
            raise _wrong_call(function, f"got multiple values for argument '{name}'")
        else:
            values[name] = value
    if parameters.kwarg:
        values[parameters.kwarg.arg] = extra_keywords
    elif extra_keywords:
        raise _wrong_call(function, f"got an unexpected keyword argument '{next(iter(extra_keywords))}'")

    values = function.defaults | values
    missing = [name for name in names if name not in values]
    if missing:
        raise _wrong_call(function, f"is missing {listed(missing)}")
    return values


def _wrong_call(function: PythonFunction, problem: str) -> Raised:
    return Raised("TypeError", f"{function.name}() {problem}")
