"""Converts the variables of `--set` to the values that Python code expects."""

import ast
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import listed

FORWARD_PREFIX = "forward."  # of a variable that is for the forward pass, and not for the constructor

_CONSTANT_WORDS = {"true": True, "false": False, "null": None, "none": None}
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


class Members(dict[str, object]):
    """The members of one object that variables such as `config.width` give. A member may have members itself."""


def dotted_name(variable: str) -> str:
    """Writes `config["width"]` as `config.width`."""
    if "[" not in variable:
        return variable
    return re.sub(r"""\[["']?(\w+)["']?\]""", r".\1", variable)


def members_by_owner(values: Mapping[str, object]) -> dict[str, Members]:
    """Gathers the variables with dots in their names, other than those for the forward pass."""
    owners: dict[str, Members] = {}
    for variable, value in values.items():
        if "." not in variable or variable.startswith(FORWARD_PREFIX):
            continue
        owner, *path, last = variable.split(".")
        members: object = owners.setdefault(owner, Members())
        for key in path:
            if isinstance(members, Members):
                members = members.setdefault(key, Members())
        if not isinstance(members, Members) or last in members:
            raise UsageError(Code.USAGE, f"{variable} overlaps another --set", "give an object or its members")
        members[last] = value
    return owners


def missing_arguments_error(model_name: str, parameters: Sequence[str]) -> UsageError:
    options = " ".join(f"--set {name}=VALUE" for name in parameters)
    return UsageError(Code.USAGE, f"{model_name} needs {listed(parameters)}", f"add {options}")


class _BareWordsToConstants(ast.NodeTransformer):
    """Reads a word without quotes as text, or as one of YAML's constants, as a spec does."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_CONSTANT_WORDS.get(node.id.lower(), node.id))
