"""Styled lines for a terminal, and tables that fit one without cutting a number.

rich's own Table takes seventy times as long for a row, and reads brackets in a name as markup.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from .sheet import Column, Sheet, cell_text, printable

if TYPE_CHECKING:
    from rich.segment import Segment

Line = Sequence[tuple[str, str]]  # pieces of text, each with a rich style
_STYLES = {"name": "cyan", "from": "magenta"}


def plain(lines: Iterable[Line]) -> str:
    return "".join(["".join([text for text, _ in line]).rstrip() + "\n" for line in lines])


def segments(lines: Iterable[Line]) -> Iterator["Segment"]:
    from rich.segment import Segment
    from rich.style import Style

    for line in lines:
        yield from (Segment(text, Style.parse(style) if style else None) for text, style in line)
        yield Segment.line()


def width_of(text: str) -> int:
    if text.isascii() or max(text) < "\u0300":
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def paragraph(text: str, width: int | None, style: str = "", lead: Line = ()) -> list[Line]:
    """Wrapped at spaces, under the end of `lead`."""
    indent = sum(width_of(piece) for piece, _ in lead)
    room = max(width - indent, 20) if width else None
    pieces = (
        textwrap.wrap(printable(text), room, break_long_words=False, break_on_hyphens=False)
        if room
        else [printable(text)]
    )
    return [
        [*(lead if index == 0 else [(" " * indent, "")]), (piece, style)] for index, piece in enumerate(pieces or [""])
    ]


def table(sheet: Sheet, width: int | None) -> list[Line]:
    """Too wide, it drops optional columns; then it moves details to a second line; then it runs over."""
    headings = [column.heading for column in sheet.columns]
    rows = [[cell_text(cell) for cell in row] for row in sheet.rows]
    total = [[cell_text(cell) for cell in sheet.total]] if sheet.total else []
    widths = [max(map(width_of, cells)) for cells in zip(headings, *rows, *total)]
    shown, below, gap = _arrange(sheet.columns, widths, width)

    def line(cells: Sequence[str], style: str = "") -> Iterator[Line]:
        pieces: list[tuple[str, str]] = []
        for index in shown:
            column, text = sheet.columns[index], cells[index]
            spare = widths[index] - width_of(text)
            if spare < 0:  # a long name takes a line of its own
                yield [(text, style or _STYLES.get(column.key, ""))]
                text, spare = "", widths[index]
            padded = " " * spare + text if column.right else text + " " * spare
            pieces.append((" " * gap * bool(pieces) + padded, style or _STYLES.get(column.key, "")))
        yield pieces
        details = [
            f"← {cells[index]}" if sheet.columns[index].key == "from" else cells[index]
            for index in below
            if cells[index]
        ]
        if details and not style:
            yield from paragraph("  ".join(details), width, "dim", [("  ", "")])

    rule: Line = [("─" * (sum(widths[index] + gap for index in shown) - gap), "dim")]
    lines = [*line(headings, "bold"), rule, *(each for row in rows for each in line(row))]
    return [*lines, rule, *line(total[0], "bold")] if total else lines


def _arrange(columns: Sequence[Column], widths: list[int], width: int | None) -> tuple[list[int], list[int], int]:
    """The columns on the first line, those on the second, and the gap. It may narrow the first column in `widths`."""
    shown = list(range(len(columns)))

    def excess(indices: list[int], gap: int = 2) -> int:
        return sum(widths[index] + gap for index in indices) - gap - width if width else 0

    def without_optional(indices: list[int]) -> list[int]:
        for rank in sorted({column.optional for column in columns} - {0}, reverse=True):
            indices = (
                [index for index in indices if columns[index].optional != rank] if excess(indices) > 0 else indices
            )
        return indices

    below: list[int] = []
    # One detail at a time, from the last, so that only the rows that have it grow a line.
    for index in reversed([index for index in shown if columns[index].detail]):
        if excess(without_optional(shown)) > 0:
            shown.remove(index)
            below.insert(0, index)
    shown = without_optional(shown)
    gap = 2 if excess(shown) <= 0 else 1
    if shown and not columns[shown[0]].right and excess(shown, gap) > 0:
        widths[shown[0]] = max(widths[shown[0]] - excess(shown, gap), len(columns[shown[0]].heading))
    return shown, below, gap
