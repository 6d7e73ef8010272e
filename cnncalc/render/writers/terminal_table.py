"""Tables that fit a terminal without cutting a number.

rich's own Table takes seventy times as long for a row, and reads brackets in a name as markup.
"""

from collections.abc import Sequence
from string import digits

from ..document import Table, TableColumn
from ..styled import StyledLine, StyledText, wrap_text
from ..text import WIDEST_COLUMN, cell_text, column_width, display_width

_COLUMN_STYLES = {"name": "cyan", "from": "magenta"}
_GAP = 2  # between columns
_TIGHT_GAP = 1
_COMFORTABLE_NAME_WIDTH = 26  # with less room than this for the names, the gaps become tight
_NARROWEST_NAME_WIDTH = 8


def table_lines(table: Table, width: int | None) -> list[StyledLine]:
    """Lays out a table. If it is too wide, columns are dropped, and then details move to a second line."""
    headings = [cell_text(column.heading) for column in table.columns]
    rows = [[cell_text(cell) for cell in row] for row in table.rows]
    totals = [[cell_text(cell) for cell in table.total]] if table.total else []
    layout = _TableLayout(table.columns, [headings, *rows, *totals], width)
    rule = [("─" * layout.table_width(), "dim")]

    lines = [*layout.bold_row_lines(headings), rule]
    for row in rows:
        lines += layout.row_lines(row)
    for total in totals:
        lines += [rule, *layout.bold_row_lines(total)]
    return lines


class _TableLayout:
    """Decides which columns a table shows and how wide they are, and lays out its rows. Columns go by index."""

    def __init__(self, columns: Sequence[TableColumn], rows: list[list[str]], max_width: int | None) -> None:
        self.columns = columns
        self.max_width = max_width
        self.widths = [column_width(cells) for cells in zip(*rows)]
        self.gap = _GAP
        self.shown = list(range(len(columns)))
        self.details: list[int] = []  # the columns that have lost their place in the row
        self.usual_name_width = 0  # above 0 if details may use the spare room after a name
        if max_width:
            self._drop_columns(max_width)
            if self.table_width() > max_width:
                self._move_details(max_width, rows)

    def table_width(self) -> int:
        return self._width_of(self.shown)

    def _width_of(self, indices: list[int]) -> int:
        return sum(self.widths[index] + self.gap for index in indices) - self.gap

    def _drop_columns(self, max_width: int) -> None:
        priorities = {column.drop_priority for column in self.columns if column.drop_priority}
        for priority in sorted(priorities, reverse=True):
            if self.table_width() > max_width:
                self.shown = [index for index in self.shown if self.columns[index].drop_priority != priority]

    def _move_details(self, max_width: int, rows: list[list[str]]) -> None:
        self.details = [index for index in self.shown if self.columns[index].is_detail]
        self.shown = [index for index in self.shown if not self.columns[index].is_detail]
        if self.columns[0].key == "name" and len(self.shown) > 1:
            self._give_spare_room_to_names(max_width, [row[0] for row in rows])
        elif self.table_width() > max_width:
            self.gap = _TIGHT_GAP

    def _give_spare_room_to_names(self, max_width: int, names: list[str]) -> None:
        others = self.shown[1:]
        if max_width - self._width_of(others) < _COMFORTABLE_NAME_WIDTH:
            self.gap = _TIGHT_GAP
        self.widths[0] = max(max_width - self._width_of(others) - self.gap, _NARROWEST_NAME_WIDTH)
        # Details line up after nine names in ten, so that a few long names do not push them all to the right.
        name_widths = sorted(map(display_width, names))
        self.usual_name_width = min(name_widths[len(names) * 9 // 10], self.widths[0])

    def bold_row_lines(self, cells: Sequence[str]) -> list[StyledLine]:
        """Lays out the headings or the total, which show no details."""
        return self._cell_lines(cells, [], "bold")

    def row_lines(self, cells: Sequence[str]) -> list[StyledLine]:
        """Lays out a row. Details that do not fit beside its name go below it."""
        if not self.details:
            return self._lines_with_long_details_below(cells)
        beside_name, below = self._place_details(cells)
        lines = self._cell_lines(cells, beside_name)
        if below:
            lines += wrap_text("  ".join(below), self.max_width, "dim", [("  ", "")])
        return lines

    def _lines_with_long_details_below(self, cells: Sequence[str]) -> list[StyledLine]:
        """Lays out a row whose details have their columns, but for those that are too long for any column."""
        too_long = []
        for index in self.shown:
            if self.columns[index].is_detail and display_width(cells[index]) > WIDEST_COLUMN:
                too_long.append(index)
        lines = self._cell_lines(["" if index in too_long else cell for index, cell in enumerate(cells)], [])
        for text, _ in self._details_of(cells, too_long):
            lines += wrap_text(text, self.max_width, "dim", [("  ", "")])
        return lines

    def _cell_lines(self, cells: Sequence[str], beside_name: list[StyledText], style: str = "") -> list[StyledLine]:
        lines: list[StyledLine] = []
        line: list[StyledText] = []
        for index in self.shown:
            column = self.columns[index]
            text = cells[index]
            cell_style = style or _COLUMN_STYLES.get(column.key, "")
            spare = self.widths[index] - display_width(text)
            if spare < 0:  # a long name takes a line of its own
                lines.append([(text, cell_style)])
                text = ""
                spare = self.widths[index]
            gap = " " * self.gap if line else ""
            if column.right_aligned:
                line.append((gap + " " * spare + text, cell_style))
                continue
            line.append((gap + text, cell_style))
            if index == 0:
                line += beside_name
                spare -= sum(display_width(detail) for detail, _ in beside_name)
            line.append((" " * spare, ""))
        return [*lines, line]

    def _place_details(self, cells: Sequence[str]) -> tuple[list[StyledText], list[str]]:
        """Splits a row's details into those that fit beside its name, with their padding, and the rest."""
        details = self._details_of(cells, self.details)
        beside_name = []
        if self.usual_name_width:
            name_width = display_width(cells[0])
            if name_width > self.widths[0]:  # the name is on the line above
                name_width = 0
            spare = self.widths[0] - name_width
            padding = max(self.usual_name_width - name_width, 0) + _GAP
            while details and padding + display_width(details[0][0]) <= spare:
                text, style = details.pop(0)
                beside_name.append((" " * padding + text, style))
                spare -= padding + display_width(text)
                padding = _GAP
        return beside_name, [text for text, _ in details]

    def _details_of(self, cells: Sequence[str], indices: Sequence[int]) -> list[StyledText]:
        """Words a row's details so that they are clear without their headings."""
        details = []
        for index in indices:
            key = self.columns[index].key
            text = cells[index]
            if key == "type":
                text = _without_type_in_name(text, name=cells[0])
            elif key == "from" and text:
                text = f"← {text}"
            if text:
                details.append((text, _COLUMN_STYLES.get(key, "")))
        return details


def _without_type_in_name(row_type: str, name: str) -> str:
    """Shortens `conv+relu` to `+relu` for a layer with a name like `conv1`, which says its type already."""
    first_type = row_type.partition("+")[0]
    short_name = name.rpartition(".")[2]
    if short_name.rstrip(digits) == first_type:
        return row_type.removeprefix(first_type)
    return row_type
