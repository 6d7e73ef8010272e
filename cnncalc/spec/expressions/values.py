"""The values that expressions give."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Protocol

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...core.quantities import point_ambiguity
from ...core.spans import Span
from .step_results import StepResult

BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}
UNKNOWN: Any = object()  # in place of a value whose error has been reported

_LONGEST_SHOWN_TEXT = 60
_MOST_SHOWN_ITEMS = 8
_LONG_LIST_SIZE = 100


class WordScope(Protocol):
    """What a bare word needs of the `Scope` that it was written in."""

    def word(self, text: str) -> "BareWord": ...

    def step(self, name: str) -> StepResult: ...

    def every_repeat(self, pattern: str) -> list[Node | None]: ...

    def undefined_error(self, name: str, keywords: Iterable[str]) -> SourceError: ...


class BareWord(str):
    """A word that is not a variable. Where it is used decides whether it is a keyword, a type or a step's name."""

    scope: WordScope
    syntax_error: SourceError | None = None  # for text that is not an expression, and so can only name a step

    def undefined_error(self, keywords: Iterable[str] = ()) -> SourceError:
        """Makes the error for using the word where it means nothing. `keywords` are the words that would do."""
        return self.syntax_error or self.scope.undefined_error(self, keywords)


class ValueList(tuple["Value", ...]):
    """A list of values. It tracks its size against the limits, since lists of lists can double at every line."""

    size: int  # its items, and those of the lists in it
    depth: int  # 1 if it holds no lists

    def __init__(self, _: object) -> None:
        inner_lists = [value for value in self if isinstance(value, ValueList)]
        self.size = len(self) + sum([inner.size for inner in inner_lists])
        self.depth = 1 + max([inner.depth for inner in inner_lists], default=0)
        if self.size > limits.VALUES or self.depth > limits.NESTING:
            raise SourceError(Code.LIMIT, "the list is too long or nested too deeply")


class NamedNumber(int):
    """An argument that is both a number and a name, such as `height` or a step called 3. Its use decides which."""

    word: BareWord


class PointedNumber(int):
    """A number written like `1.000`. That is one as a factor, but may be a thousand as a count."""

    def ambiguity(self, what: str, at: Span | None = None) -> SourceError:
        return point_ambiguity(f"{self}.000", what, at)


Number = int | Fraction
Value = int | Fraction | BareWord | ValueList | None
NamedValues = dict[str, Value]


def as_number(value: Value) -> Number:
    """Returns a value that must be a number."""
    if isinstance(value, Number):
        return value
    if isinstance(value, BareWord):
        raise value.undefined_error()
    raise SourceError(Code.BAD_EXPRESSION, f"arithmetic needs a number, but this is {format_value(value)}")


def is_true(value: Value) -> bool:
    """Reads a value as a condition. The only words that it takes are yes, no, on and off."""
    if not isinstance(value, BareWord):
        return bool(value)
    if value.lower() not in BOOLEAN_WORDS:
        raise value.undefined_error(("true", "false"))
    return BOOLEAN_WORDS[value.lower()]


def as_items(value: Value) -> tuple[Value, ...]:
    """Returns the items of a list. Any other value is its own only item, and so is an empty list, to be refused."""
    if isinstance(value, ValueList) and value:
        return value
    return (value,)


def format_value(value: Value) -> str:
    """Writes a value for a message, shortened if it is long."""
    if value is None:
        return "empty"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return f"{float(value):.15g}"
    if not isinstance(value, ValueList):
        return str(value)[:_LONGEST_SHOWN_TEXT]
    if value.size >= _LONG_LIST_SIZE:
        return "a long list"
    texts = [format_value(item) for item in value[:_MOST_SHOWN_ITEMS]]
    if len(value) > _MOST_SHOWN_ITEMS:
        texts.append("...")
    return f"[{', '.join(texts)}]"
