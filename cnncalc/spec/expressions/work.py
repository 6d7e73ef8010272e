"""Bounds the work of compiling or expanding a spec. The unit is the time that one plain step takes."""

from ...core import limits
from ...core.errors import LimitError
from ...core.spans import Span
from ..parsing.items import Item, ListItem, Scalar

# How many of each take about one unit of work.
CHARACTERS_PER_UNIT = 30  # of an expression that is evaluated
PARSED_CHARACTERS_PER_UNIT = 4
NAME_CHARACTERS_PER_UNIT = 64
JOINED_TENSORS_PER_UNIT = 4
VISITED_ITEMS_PER_UNIT = 16  # items of a list, or nodes
INHERITED_VARIABLES_PER_UNIT = 64
PASSED_ITEMS_PER_UNIT = 256  # of a list that is only handed on

# As slow as so many characters of an expression.
LIST_CHARACTERS = 10
_POWER_CHARACTERS = 300


class WorkMeter:
    """Adds up work, and raises `LimitError` past the limit."""

    def __init__(self) -> None:
        self._work = 0

    def charge(self, work: int, at: Span | None = None) -> None:
        self._work += work
        if self._work > limits.WORK:
            raise LimitError(f"the spec takes more than {limits.WORK:,} steps to expand", at)

    def charge_later(self, work: int) -> None:
        """Adds work without checking the limit, which the next `charge` does at a place that it can show."""
        self._work += work


def characters_of(item: Item) -> int:
    """Estimates how slow an item is to evaluate, as the length of an equally slow plain expression."""
    if isinstance(item, Scalar):
        if item.text.isalnum():  # as most are, and then it has no power
            return len(item.text)
        powers = item.text.count("**") + item.text.count("sqrt")
        return len(item.text) + _POWER_CHARACTERS * powers
    children = item.items if isinstance(item, ListItem) else [value for _, value in item.pairs]
    return LIST_CHARACTERS + sum(map(characters_of, children))
