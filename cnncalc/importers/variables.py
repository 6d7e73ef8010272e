"""Converts the variables of `--set` to the values that Python code expects."""

import ast
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import listed

FORWARD_PREFIX = "forward."  # of a variable that is for the forward pass, and not for the constructor
LENGTH = "__len__"  # the member that `--set "len(names)=10"` gives

_SHAPE = r"\d{1,18}(?:[x×]\d{1,18})+"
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


def python_settings(variables: Mapping[str, object]) -> dict[str, object]:
    """Converts the names and values of variables. One that is named for a shape may be written as `100x10`."""
    settings = {}
    for variable, value in variables.items():
        name = dotted_name(variable)
        if name.lower().endswith("shape") and isinstance(value, str) and re.fullmatch(_SHAPE, value):
            value = tuple(int(size) for size in re.split("[x×]", value))
        settings[name] = python_value(value)
    return settings


class Members(dict[str, object]):
    """The members of one object that variables such as `config.width` give. A member may have members itself."""


def dotted_name(variable: str) -> str:
    """Writes `config["width"]` as `config.width`, and `len(names)` as a member of `names`."""
    if variable.startswith("len(") and variable.endswith(")"):
        variable = f"{variable.removeprefix('len(').removesuffix(')')}.{LENGTH}"
    if "[" not in variable:
        return variable
    return re.sub(r"""\[["']?(\w+)["']?\]""", r".\1", variable)


def written_name(setting: str) -> str:
    """Writes a dotted name as the user does."""
    owner, _, member = setting.rpartition(".")
    return f"len({owner})" if member == LENGTH else setting


def set_option(setting: str) -> str:
    """Writes the option that gives a setting, as it is typed in a shell."""
    if setting.endswith(f".{LENGTH}"):
        return f'--set "{written_name(setting)}=VALUE"'
    return f"--set {setting}=VALUE"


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
    options = " ".join(map(set_option, parameters))
    return UsageError(
        Code.USAGE, f"{model_name} needs {listed([written_name(name) for name in parameters])}", f"add {options}"
    )


class _BareWordsToConstants(ast.NodeTransformer):
    """Reads a word without quotes as text, or as one of YAML's constants, as a spec does."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_CONSTANT_WORDS.get(node.id.lower(), node.id))
