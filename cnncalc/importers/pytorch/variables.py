"""Converts the variables of `--set` to the arguments of a model's class or function."""

import ast
from collections.abc import Mapping
from fractions import Fraction
from inspect import Parameter, signature
from typing import Any

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import did_you_mean, listed, quoted

_CONSTANT_WORDS = {"true": True, "false": False, "null": None, "none": None}
_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_MOST_DIGITS = 19  # of a 64-bit integer


def python_value(value: object) -> object:
    """Converts a variable to what Python code expects. Text is read as a literal, if it is one."""
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if not isinstance(value, str):
        return value
    if value.isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)  # even with leading zeros, which Python refuses
    try:
        tree = ast.parse(value.strip(), mode="eval")
        return ast.literal_eval(_BareWordsToConstants().visit(tree))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


class _BareWordsToConstants(ast.NodeTransformer):
    """Reads a word without quotes as text, or as one of YAML's constants, as a spec does."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_CONSTANT_WORDS.get(node.id.lower(), node.id))


def check_constructor_arguments(model_name: str, constructor: Any, arguments: Mapping[str, object]) -> None:
    """Refuses an argument that a class or function does not take, and asks for those that it needs."""
    try:
        parameters = signature(constructor).parameters.values()
    except (TypeError, ValueError):  # it is written in C
        return
    names = [parameter.name for parameter in parameters if parameter.kind not in _STARRED]
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)
    for name in arguments:
        if name not in names and not takes_any:
            hint = did_you_mean(name, names, f"its arguments are {listed(names)}")
            raise UsageError(Code.USAGE, f"{model_name} has no argument {quoted(name)}", hint)
    required = [parameter.name for parameter in parameters if parameter.default is Parameter.empty]
    missing = [name for name in required if name in names and name not in arguments]
    if missing:
        options = " ".join(f"--set {name}=VALUE" for name in missing)
        raise UsageError(Code.USAGE, f"{model_name} needs {listed(missing)}", f"add {options}")
