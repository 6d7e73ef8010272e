"""Draws a small input with its padding, and where the windows fall."""

from collections.abc import Iterator
from itertools import product

from ..core.node import Node
from ..core.window import Window
from .terminal import Line

_LARGEST = 18
_MOST_PANELS_DOWN = 3
_LEGEND = "■ the window   □ input   · padding   ▪ the window on padding"


def window_lines(node: Node, width: int | None) -> list[Line]:
    """A panel for each output position, or for the first ones and the last. Nothing if the input is too large."""
    windows = node.outcome.windows
    if not 1 <= len(windows) <= 2 or node.outcome.axis_maps != (windows,):
        return []
    is_sequence = len(windows) == 1
    windows, sizes, counts = (
        (*first * is_sequence, *rest)
        for first, rest in (((Window(),), windows), ((1,), node.inputs[0].shape[1:]), ((1,), node.shape[1:]))
    )
    # With ceil, the last window may overhang the padding.
    spans = [
        range(-window.before, max(size + window.after, window.input_positions(count - 1)[-1] + 1))
        for window, size, count in zip(windows, sizes, counts)
    ]
    if max(each.stop - each.start for each in spans) > _LARGEST * (1 + is_sequence):
        return []
    panel = max(2 * len(spans[1]) + 3, 11)
    rows, columns = _some(counts[0], _MOST_PANELS_DOWN), _some(counts[1], max((width or 80) // panel, 1))

    def cells(row: int, column: int, y: int) -> Iterator[tuple[str, str]]:
        covered = set(product(windows[0].input_positions(row), windows[1].input_positions(column)))
        for x in spans[1]:
            inside = 0 <= y < sizes[0] and 0 <= x < sizes[1]
            yield (
                (f"{'■' if inside else '▪'} ", "bold cyan")
                if (y, x) in covered
                else (f"{'□' if inside else '·'} ", "dim")
            )
        yield " " * (panel - 2 * len(spans[1])), ""

    lines: list[Line] = []
    for row in rows:
        labels = (f"at {column}" if is_sequence else f"at {row},{column}" for column in columns)
        lines += [[], [("  " + "".join(label.ljust(panel) for label in labels), "")]]
        lines += [[("  ", ""), *(cell for column in columns for cell in cells(row, column, y))] for y in spans[0]]
    shown = f"; {len(rows) * len(columns)} of {counts[0] * counts[1]} windows" * (
        len(rows) * len(columns) < counts[0] * counts[1]
    )
    return [*lines, [], [(f"  {_LEGEND}{shown}", "dim")]]


def _some(count: int, most: int) -> list[int]:
    return list(range(count)) if count <= most else [*range(most - 1), count - 1]
