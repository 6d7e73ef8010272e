"""Evaluates the options of a running step, and finds the earlier steps that they name."""

from collections.abc import Callable
from typing import TypeVar, cast

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.node import Node
from ..expressions.operations import LocatedExpression
from ..expressions.scope import Scope
from ..expressions.step_results import StepResult
from ..expressions.values import UNKNOWN, BareWord, Value, ValueList, format_value

T = TypeVar("T")


def evaluate_option(
    builder: Builder, option: LocatedExpression, scope: Scope, step_name: str, convert: Callable[[Value], T]
) -> T:
    """Evaluates an option and converts its value. If either fails, reports the error and returns `UNKNOWN`."""
    try:
        return convert(option.evaluate(scope))
    except SourceError as error:
        builder.fail(error, option.at, step_name, scope.group)
    except AlreadyReported:
        builder.complete = False
    return cast(T, UNKNOWN)


def named_step(value: Value, option: str) -> StepResult:
    """Finds the step that the value of an option names, in the scope that the name was written in."""
    if isinstance(value, BareWord):
        return value.scope.step(value)
    hint = "a join takes several, in with" if isinstance(value, ValueList) else "give the step a name, and use that"
    raise SourceError(Code.BAD_VALUE, f"{option} must be the name of one step, but is {format_value(value)}", hint)


def joined_tensors(value: Value) -> list[Node | None]:
    """Finds the tensors that the value of `with` names."""
    names = value if isinstance(value, ValueList) else (value,)
    tensors: list[Node | None] = []
    for name in names:
        if isinstance(name, BareWord) and (name.endswith(".*") or ".*." in name):
            tensors += name.scope.every_repeat(name)
        else:
            tensors.append(named_step(name, "with").node)
    return tensors
