"""Draws a small input with its padding, and where a layer's windows fall on it."""

from typing import NamedTuple

from ...core.node import Node
from ...core.window import Window
from ..styled import BLANK_LINE, StyledLine, StyledText

_LARGEST_IMAGE = 18  # positions on an axis, with the padding
_LONGEST_SEQUENCE = 36
_MOST_PANELS_DOWN = 3
_DEFAULT_WIDTH = 80
_CELL_WIDTH = 2
_PANEL_GAP = 3
_NARROWEST_PANEL = 11
_LEGEND = "■ the window   □ input   · padding   ▪ the window on padding"


class _DiagramAxis(NamedTuple):
    """The height or the width of the drawing."""

    window: Window
    input_size: int
    output_size: int

    @property
    def positions(self) -> range:
        """The input's positions with the padding. With `ceil`, the last window may reach beyond that."""
        last_read = self.window.input_positions(self.output_size - 1)[-1]
        return range(-self.window.before, max(self.input_size + self.window.after, last_read + 1))

    def outputs_to_draw(self, most: int) -> list[int]:
        """Chooses all the output positions, or the first ones and the last."""
        if self.output_size <= most:
            return list(range(self.output_size))
        return [*range(most - 1), self.output_size - 1]


def draw_windows(node: Node, width: int | None) -> list[StyledLine]:
    """Draws a panel for each output position, as many as fit. Draws nothing for a large input."""
    axes = _drawable_axes(node)
    if not axes:
        return []
    is_sequence = len(axes) == 1
    vertical = _DiagramAxis(Window(), 1, 1) if is_sequence else axes[0]
    horizontal = axes[-1]
    grid_width = _CELL_WIDTH * len(horizontal.positions)
    panel_width = max(grid_width + _PANEL_GAP, _NARROWEST_PANEL)
    rows = vertical.outputs_to_draw(_MOST_PANELS_DOWN)
    columns = horizontal.outputs_to_draw(max((width or _DEFAULT_WIDTH) // panel_width, 1))

    lines: list[StyledLine] = []
    for row in rows:
        labels = [f"at {column}" if is_sequence else f"at {row},{column}" for column in columns]
        lines.append([("  " + "".join(label.ljust(panel_width) for label in labels), "")])
        for y in vertical.positions:
            line = [("  ", "")]
            for column in columns:
                line += _panel_cells(vertical, horizontal, row, column, y)
                line.append((" " * (panel_width - grid_width), ""))
            lines.append(line)
        lines.append(BLANK_LINE)
    return [*lines, _legend(len(rows) * len(columns), vertical.output_size * horizontal.output_size)]


def _drawable_axes(node: Node) -> list[_DiagramAxis]:
    """Returns no axes unless the layer slides one window over a small sequence or image."""
    windows = node.outcome.windows
    if len(windows) not in (1, 2) or node.outcome.axis_maps != (windows,):
        return []
    axes = list(map(_DiagramAxis, windows, node.inputs[0].shape[1:], node.shape[1:]))
    limit = _LONGEST_SEQUENCE if len(axes) == 1 else _LARGEST_IMAGE
    # `len` of a range overflows on a huge input.
    if any(axis.positions.stop - axis.positions.start > limit for axis in axes):
        return []
    return axes


def _panel_cells(vertical: _DiagramAxis, horizontal: _DiagramAxis, row: int, column: int, y: int) -> list[StyledText]:
    """Draws line `y` of the panel for the output at `row` and `column`."""
    cells = []
    for x in horizontal.positions:
        on_input = 0 <= y < vertical.input_size and 0 <= x < horizontal.input_size
        in_window = y in vertical.window.input_positions(row) and x in horizontal.window.input_positions(column)
        if in_window:
            cells.append(("■ " if on_input else "▪ ", "bold cyan"))
        else:
            cells.append(("□ " if on_input else "· ", "dim"))
    return cells


def _legend(drawn: int, total: int) -> StyledLine:
    text = f"  {_LEGEND}"
    if drawn < total:
        text += f"; {drawn} of {total} windows"
    return [(text, "dim")]
