"""Styled lines for a terminal, and tables that fit one without cutting a number.

rich's own Table takes seventy times as long for a row, and reads brackets in a name as markup.
"""

import re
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
    pieces = [printable(text)]
    if room and len(pieces[0]) > room:
        from textwrap import wrap

        # YAML that a hint offers stays on one line, to be copied. No printable text has a NUL.
        bound = re.sub(
            r"\w+: (?:\[.{0,60}\]|\{.{0,60}\}|\d+|true|same)", lambda match: match[0].replace(" ", "\0"), pieces[0]
        )
        pieces = [each.replace("\0", " ") for each in wrap(bound, room, break_long_words=False, break_on_hyphens=False)]
    return [
        [*(lead if index == 0 else [(" " * indent, "")]), (piece, style)] for index, piece in enumerate(pieces or [""])
    ]


def table(sheet: Sheet, width: int | None) -> list[Line]:
    """Too wide, it drops optional columns, and then lets details spill onto a second line. It never cuts a cell."""
    headings = [column.heading for column in sheet.columns]
    rows = [[cell_text(cell) for cell in row] for row in sheet.rows]
    total = [[cell_text(cell) for cell in sheet.total]] if sheet.total else []
    layout = _Layout(sheet.columns, [headings, *rows, *total], width)
    rule: Line = [("─" * layout.width(layout.shown, layout.gap), "dim")]
    lines = [*layout.lines(headings, "bold"), rule, *(line for row in rows for line in layout.lines(row))]
    return [*lines, rule, *layout.lines(total[0], "bold")] if total else lines


class _Layout:
    def __init__(self, columns: Sequence[Column], rows: list[list[str]], room: int | None) -> None:
        self.columns, self.room, self.gap = columns, room, 2
        self.widths = [max(map(width_of, cells)) for cells in zip(*rows)]
        self.shown = list(range(len(columns)))
        self.details: list[int] = []
        self.name_width = 0  # above 0 where details follow the name as far as there is room
        for rank in sorted({column.optional for column in columns} - {0}, reverse=True):
            if room and self.width(self.shown, 2) > room:
                self.shown = [index for index in self.shown if columns[index].optional != rank]
        if not room or self.width(self.shown, 2) <= room:
            return
        self.details = [index for index in self.shown if columns[index].detail]
        self.shown = [index for index in self.shown if not columns[index].detail]
        if columns[0].key == "name" and self.shown[1:]:
            self.gap = 2 if room - self.width(self.shown[1:], 2) >= 26 else 1
            self.widths[0] = max(room - self.width(self.shown[1:], self.gap) - self.gap, 8)
            names = sorted(width_of(row[0]) for row in rows)
            self.name_width = min(names[len(names) * 9 // 10], self.widths[0])
        elif self.width(self.shown, 2) > room:
            self.gap = 1

    def width(self, indices: list[int], gap: int) -> int:
        return sum(self.widths[index] + gap for index in indices) - gap

    def detail_pieces(self, cells: Sequence[str]) -> Iterator[tuple[str, str]]:
        for index in self.details:
            key, text = self.columns[index].key, cells[index]
            # A numbered name such as maxpool1 says its type already.
            if key == "type" and text.partition("+")[0] == cells[0].rpartition(".")[2].rstrip("0123456789"):
                text = "".join(text.partition("+")[1:])
            if text:
                yield f"← {text}" if key == "from" else text, _STYLES.get(key, "")

    def lines(self, cells: Sequence[str], style: str = "") -> Iterator[Line]:
        details = [] if style else list(self.detail_pieces(cells))
        pieces: list[tuple[str, str]] = []
        for index in self.shown:
            column, text, room = self.columns[index], cells[index], self.widths[index]
            colour = style or _STYLES.get(column.key, "")
            if width_of(text) > room:  # a long name takes a line of its own
                yield [(text, colour)]
                text = ""
            spare = room - width_of(text)
            pieces.append((" " * (self.gap * bool(pieces) + spare * column.right) + text, colour))
            lead = max(self.name_width - width_of(text), 0) + 2
            while index == 0 and self.name_width and details and lead + width_of(details[0][0]) <= spare:
                detail, colour = details.pop(0)
                pieces.append((" " * lead + detail, colour))
                spare, lead = spare - lead - width_of(detail), 2
            pieces.append((" " * spare * (not column.right), ""))
        yield pieces
        if details:
            yield from paragraph("  ".join(text for text, _ in details), self.room, "dim", [("  ", "")])
