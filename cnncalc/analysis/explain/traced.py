"""Integers that remember how they were made, so that running a layer's own code on them yields its formulas."""

from collections.abc import Callable, Mapping
from operator import add, floordiv, mul, sub
from typing import Any, NamedTuple

_MOST_NUMBERS = 120


class Term(NamedTuple):
    value: int
    operator: str = ""  # none for a number
    operands: tuple["Term", ...] = ()
    name: str = ""  # of a number
    numbers: int = 1

    def collapsed(self, known: Mapping["Term", str]) -> "Term":
        """With each part that has been worked out already as a number, under its name."""
        if self in known:
            return Term(self.value, name=known[self])
        return self._replace(operands=tuple(operand.collapsed(known) for operand in self.operands))


def term_of(value: int) -> Term:
    return value.term if isinstance(value, Traced) else Term(int(value))


def _combined(value: int, operator: str, *operands: int) -> "Traced":
    terms = tuple(map(term_of, operands))
    numbers = sum(term.numbers for term in terms)
    return Traced(Term(value, operator, terms, numbers=numbers) if numbers <= _MOST_NUMBERS else Term(value))


def _operation(
    operator: str, function: Callable[[int, int], int], reflected: bool = False, start: int | None = None
) -> Any:
    def method(self: "Traced", other: object) -> object:
        if not isinstance(other, int):
            return NotImplemented
        if other == start and not isinstance(other, Traced):
            return self  # where `sum` and `prod` begin
        left, right = (other, self) if reflected else (self, other)
        return _combined(function(int(left), int(right)), operator, left, right)

    return method


class Traced(int):
    term: Term

    def __new__(cls, term: Term) -> "Traced":
        traced = super().__new__(cls, term.value)
        traced.term = term
        return traced

    __add__, __radd__ = _operation("+", add), _operation("+", add, True, start=0)
    __sub__, __rsub__ = _operation("-", sub), _operation("-", sub, True)
    __mul__, __rmul__ = _operation("*", mul), _operation("*", mul, True, start=1)
    __floordiv__, __rfloordiv__ = _operation("floor", floordiv), _operation("floor", floordiv, True)
    __pow__ = _operation("power", pow)

    def __pos__(self) -> "Traced":
        """`+x` is how a layer says that x is best shown as one number."""
        return Traced(Term(int(self), name="area"))

    def __neg__(self) -> "Traced":
        match self.term:
            case Term(operator="floor", operands=(Term(operator="negative", operands=(dividend,)), divisor)):
                return Traced(self.term._replace(value=-int(self), operator="ceil", operands=(dividend, divisor)))
        return _combined(-int(self), "negative", self)


def traced(value: Any, name: str) -> Any:
    """Whole numbers, also inside tuples, as named numbers."""
    if type(value) is tuple:
        return tuple(traced(each, name) for each in value)
    return Traced(Term(value, name=name)) if type(value) is int else value
