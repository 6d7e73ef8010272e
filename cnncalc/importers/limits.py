"""Bounds on what a Darknet, Caffe or Ultralytics file can make cnncalc compute."""

from ..core import limits
from ..core.codes import Code
from ..core.errors import SourceError
from ..core.spans import Span

_MOST_DIGITS = 100  # checked first, because `int` refuses a text of thousands of digits
_ENTRIES_PER_COST = 1000


def parse_integer(digits: str, at: Span | None) -> int:
    """Converts digits, with or without a sign, to a number within the limit."""
    if len(digits) > _MOST_DIGITS or abs(int(digits)) > limits.NUMBER:
        raise SourceError(Code.LIMIT, "a number is larger than 10^18", at=at)
    return int(digits)


def build_cost(entry_count: int) -> int:
    """Gives a file's `Blueprint.cost`. A build visits every entry, however few layers an early error leaves."""
    return 1 + entry_count // _ENTRIES_PER_COST
