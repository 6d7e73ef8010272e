"""Integers that remember how they were computed, so that running a layer's own code on them yields its formulas."""

from collections.abc import Callable, Mapping
from operator import add, floordiv, mul, sub
from typing import Any, NamedTuple

_MAX_NUMBERS = 120  # a longer calculation is shown as its result


class Calculation(NamedTuple):
    """A number, or an operator with the calculations that it combines."""

    value: int
    operator: str = ""  # empty for a number
    operands: tuple["Calculation", ...] = ()
    name: str = ""  # of a number
    number_count: int = 1

    def abbreviated(self, known: Mapping["Calculation", str]) -> "Calculation":
        """Replaces each part that has been shown already by its result, under its name in `known`."""
        if self in known:
            return Calculation(self.value, name=known[self])
        return self._replace(operands=tuple(operand.abbreviated(known) for operand in self.operands))


def calculation_of(value: int) -> Calculation:
    return value.calculation if isinstance(value, TracedInt) else Calculation(int(value))


def _result(value: int, operator: str, *operands: int) -> "TracedInt":
    calculations = tuple(map(calculation_of, operands))
    number_count = sum(calculation.number_count for calculation in calculations)
    if number_count > _MAX_NUMBERS:
        return TracedInt(Calculation(value))
    return TracedInt(Calculation(value, operator, calculations, number_count=number_count))


def _binary_method(
    operator: str, function: Callable[[int, int], int], reflected: bool = False, identity: int | None = None
) -> Any:
    """Makes a method such as `__add__`. A plain `identity` is left out, since `sum` and `prod` begin with one."""

    def method(self: "TracedInt", other: object) -> object:
        if not isinstance(other, int):
            return NotImplemented
        if other == identity and not isinstance(other, TracedInt):
            return self
        left, right = (other, self) if reflected else (self, other)
        return _result(function(int(left), int(right)), operator, left, right)

    return method


class TracedInt(int):
    """An integer that carries the calculation that gave it."""

    calculation: Calculation

    def __new__(cls, calculation: Calculation) -> "TracedInt":
        number = super().__new__(cls, calculation.value)
        number.calculation = calculation
        return number

    __add__ = _binary_method("+", add)
    __radd__ = _binary_method("+", add, reflected=True, identity=0)
    __sub__ = _binary_method("-", sub)
    __rsub__ = _binary_method("-", sub, reflected=True)
    __mul__ = _binary_method("*", mul)
    __rmul__ = _binary_method("*", mul, reflected=True, identity=1)
    __floordiv__ = _binary_method("floor", floordiv)
    __rfloordiv__ = _binary_method("floor", floordiv, reflected=True)
    __pow__ = _binary_method("power", pow)

    def __pos__(self) -> "TracedInt":
        """Forgets the calculation. `+x` is how a layer says that the area x is best shown as one number."""
        return TracedInt(Calculation(int(self), name="area"))

    def __neg__(self) -> "TracedInt":
        """Negates, and recognises `-(-a // b)` as a division that rounds up."""
        match self.calculation:
            case Calculation(operator="floor", operands=(Calculation(operator="negative") as negated, divisor)):
                operands = (negated.operands[0], divisor)
                return TracedInt(self.calculation._replace(value=-int(self), operator="ceil", operands=operands))
        return _result(-int(self), "negative", self)


def traced(value: Any, name: str) -> Any:
    """Turns an integer, or those inside a tuple, into traced numbers with a name. Other values stay as they are."""
    if type(value) is tuple:
        return tuple(traced(item, name) for item in value)
    if type(value) is int:
        return TracedInt(Calculation(value, name=name))
    return value
