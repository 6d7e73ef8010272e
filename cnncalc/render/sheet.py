"""A table before it has a format."""

import re
from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Column(NamedTuple):
    key: str
    heading: str
    right: bool = False  # aligned so
    detail: bool = False  # a narrow terminal may move it to a second line
    optional: int = 0  # a narrow terminal may leave it out, the highest first


class Sheet(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] | None = None


def printable(text: str) -> str:
    """Control characters become visible, so that no name can move a cursor or start a line."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def cell_text(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(cell)
