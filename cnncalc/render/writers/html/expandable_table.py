"""Tables whose rows open, as HTML.

They are nested <details> on a grid, because the rows of a <table> cannot open and close without a script.
"""

from collections.abc import Iterator, Sequence

from ...document import Cell, TableColumn
from ...graphics import ExpandableRow, ExpandableTable
from ...text import cell_text, display_width, escape_xml
from .formulas import formula_list_html

# Widths are in CSS's `ch`, the width of a digit.
_INDENT = 2  # for each level of nesting, and for the triangle that opens a row
_WIDEST_TEXT = 26  # longer words wrap; numbers never do
_NARROWEST_FROM_COLUMN = 12
_COMMA_NARROWER_BY = 0.4
_TIMES_SIGN_WIDER_BY = 0.2
_BOLD_SCALE = 1.06
_SLACK = 0.8


def expandable_table_html(table: ExpandableTable) -> str:
    headings = [column.heading for column in table.columns]
    rows = [_strong_row(headings, table.columns)]
    rows += [_row(row, table.columns, depth=0) for row in table.rows]
    if table.total:
        rows.append(_strong_row(table.total, table.columns))
    return (
        f"<h2>{escape_xml(table.title)}</h2>\n"
        f'<p class="faint">{escape_xml(table.note)}</p>\n'
        f'<div class="scroll"><div class="layers" style="--columns:{_grid_columns(table)}">\n'
        f"{''.join(rows)}</div></div>\n"
    )


def _strong_row(cells: Sequence[Cell], columns: Sequence[TableColumn]) -> str:
    return f'<div class="row strong">{_cells(cells, columns)}</div>\n'


def _row(row: ExpandableRow, columns: Sequence[TableColumn], depth: int) -> str:
    cells = _cells(row.cells, columns)
    style = f'style="--depth:{depth}"'
    if row.children:
        attributes = 'class="block"'
        content = "".join(_row(child, columns, depth + 1) for child in row.children)
    elif row.formula_lists:
        attributes = 'class="layer"'
        has_several = len(row.formula_lists) > 1
        lists = [formula_list_html(formulas, with_title=has_several) for formulas in row.formula_lists]
        content = f'<div class="formulas">{"".join(lists)}</div>'
    else:
        return f'<div class="row" {style}>{cells}</div>\n'
    if row.starts_open:
        attributes += " open"
    return f'<details {attributes} {style}><summary class="row">{cells}</summary>\n{content}</details>\n'


def _cells(cells: Sequence[Cell], columns: Sequence[TableColumn]) -> str:
    spans = []
    for cell, column in zip(cells, columns):
        attributes = ' class="right"' if column.right_aligned else ""
        spans.append(f"<span{attributes}>{escape_xml(cell_text(cell))}</span>")
    return "".join(spans)


def _grid_columns(table: ExpandableTable) -> str:
    """Works out the columns' widths for CSS. The browser cannot, since each row is a grid of its own."""
    rows = list(_cells_with_depth(table.rows, depth=0))
    if table.total:
        rows.append((table.total, 0))
    tracks = []
    for index, column in enumerate(table.columns):
        indent = _INDENT if index == 0 else 0
        widest: float = indent + len(column.heading)
        for cells, depth in rows:
            widest = max(widest, indent * (depth + 1) + _cell_width(cells[index], column))
        width = widest * _BOLD_SCALE + _SLACK
        min_width = min(width, _NARROWEST_FROM_COLUMN) if column.key == "from" else width
        tracks.append(f"minmax({min_width:.1f}ch,{width:.1f}ch)")
    return " ".join(tracks)


def _cells_with_depth(rows: Sequence[ExpandableRow], depth: int) -> Iterator[tuple[Sequence[Cell], int]]:
    for row in rows:
        yield row.cells, depth
        yield from _cells_with_depth(row.children, depth + 1)


def _cell_width(cell: Cell, column: TableColumn) -> float:
    text = cell_text(cell)
    width = display_width(text) - _COMMA_NARROWER_BY * text.count(",") + _TIMES_SIGN_WIDER_BY * text.count("×")
    return width if column.right_aligned else min(width, _WIDEST_TEXT)
