"""Exact arithmetic on the values of expressions."""

import ast
import math
import operator
from collections.abc import Callable
from decimal import Context
from fractions import Fraction
from typing import Any

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from .scope import BareWord, Value, ValueList

Number = int | Fraction
BOOLEANS = {"yes": True, "on": True, "no": False, "off": False}
_DIGITS = 60


def format_value(value: Value) -> str:
    if isinstance(value, ValueList):
        return (
            f"[{', '.join(map(format_value, value[:8]))}{', ...' if len(value) > 8 else ''}]"
            if value.size < 100
            else "a long list"
        )
    if isinstance(value, Fraction):
        return f"{float(value):.15g}"
    return "empty" if value is None else str(value).lower() if isinstance(value, bool) else str(value)[:60]


def number(value: Value) -> Number:
    if isinstance(value, int | Fraction):
        return value
    if isinstance(value, BareWord):
        raise value.unknown()
    raise SourceError(Code.BAD_EXPRESSION, f"arithmetic needs a number, but this is {format_value(value)}")


def truth(value: Value) -> bool:
    if not isinstance(value, BareWord):
        return bool(value)
    if value.lower() not in BOOLEANS:
        raise value.unknown(("true", "false"))
    return BOOLEANS[value.lower()]


def settled(value: Number) -> Number:
    """Within the limit, and an int where it is whole."""
    if not -limits.NUMBER <= value <= limits.NUMBER:
        raise _too_large()
    if isinstance(value, int):
        return value
    if value.denominator > 10**40:
        # Only roots are inexact. Rounding away their last digits makes sqrt(2) ** 2 exactly 2.
        simple = value.limit_denominator(10**9)
        value = simple if abs(simple - value) < 1e-35 else round(value, _DIGITS)
    return value.numerator if value.denominator == 1 else value


def _too_large() -> SourceError:
    return SourceError(Code.LIMIT, "a number is larger than 10^18")


def _power(base: Number, exponent: Number) -> Number:
    if base == 0:
        return Fraction(0) ** ((exponent > 0) - (exponent < 0))
    digits = math.log10(math.fabs(base)) * exponent
    if digits > 400:
        raise _too_large()
    if digits < -35:
        raise SourceError(Code.LIMIT, "a power is smaller than 10^-35")
    if isinstance(exponent, int) and -200 <= exponent <= 200:
        return Fraction(base) ** exponent
    if base < 0 and not isinstance(exponent, int):
        raise SourceError(Code.BAD_EXPRESSION, f"{format_value(base)} is negative and has no root")
    context = Context(prec=_DIGITS + 20)
    return Fraction(context.power(*(context.divide(*value.as_integer_ratio()) for value in (base, exponent))))


def _round_channels(channels: Number, divisor: Number = 8) -> Number:
    rounded = max(divisor, (channels + Fraction(divisor, 2)) // divisor * divisor)
    return rounded + divisor if rounded < Fraction(9, 10) * channels else rounded


def _gcd(*values: Number) -> int:
    whole = [value for value in values if isinstance(value, int)]
    if len(whole) < len(values):
        raise SourceError(Code.BAD_EXPRESSION, "gcd takes whole numbers")
    return math.gcd(*whole)


def calculate(function: Callable[..., Number], *operands: Value) -> Number:
    for operand in operands:
        if type(operand) is not int:
            number(operand)
    try:
        return settled(function(*operands))
    except ZeroDivisionError:
        raise SourceError(Code.BAD_EXPRESSION, "division by zero") from None


def equal(left: Value, right: Value) -> bool:
    if isinstance(left, BareWord) and isinstance(right, BareWord):
        return left.lower() == right.lower()
    for word, other in ((left, right), (right, left)):
        if isinstance(word, BareWord) and isinstance(other, bool):
            return truth(word) == other
    return left == right


OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
COMPARISONS: dict[type[ast.cmpop], Callable[[Value, Value], bool]] = {
    ast.Eq: equal,
    ast.NotEq: lambda left, right: not equal(left, right),
    ast.Lt: lambda left, right: number(left) < number(right),
    ast.LtE: lambda left, right: number(left) <= number(right),
    ast.Gt: lambda left, right: number(left) > number(right),
    ast.GtE: lambda left, right: number(left) >= number(right),
}
# With the most arguments that each takes.
FUNCTIONS: dict[str, tuple[Callable[..., Number], float]] = {
    "min": (lambda *values: min(values), math.inf),
    "max": (lambda *values: max(values), math.inf),
    "gcd": (_gcd, math.inf),
    "ceil": (math.ceil, 1),
    "floor": (math.floor, 1),
    "round": (round, 1),
    "sqrt": (lambda value: _power(value, Fraction(1, 2)), 1),
    "round_channels": (_round_channels, 2),
}
