"""The table, in which a block opens to its rows and a row to its working.

It is nested <details> on a grid, since the rows of a <table> cannot fold without a script.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count

from ...analysis.explain import Statement, working_of
from ...analysis.report import Report
from ...analysis.rows import Row, fold
from ...core.node import Node
from ..columns import layer_sheet
from ..figure.svg import escape
from ..formats import View
from ..sheet import Cell, Sheet, cell_text
from ..terminal import width_of

# Past these, a page would be slow to write and to open.
_MOST_ROWS, _MOST_WORKED = 5_000, 3_000
_NARROWEST_TEXT, _WIDEST_TEXT = 12, 26
Tree = dict[Row | None, list[Row]]


def _tree(report: Report, view: View, shown: Sequence[Row]) -> Tree:
    """The rows within each folded row, as deep as a page can hold. None has the top-level steps."""
    needed = max(row.parent.depth if row.parent else 0 for row in shown) + 1
    tree: Tree = defaultdict(list)
    holder: dict[Node, Row] = {}
    for depth in count(1):
        rows = fold(report.network, depth, view.unfold)
        if depth > needed and len(rows) > _MOST_ROWS:
            break
        for row in rows:
            if depth == 1 or row.nodes[0] in holder:
                tree[holder.get(row.nodes[0])].append(row)
        if not (holder := {node: row for row in rows if row.group for node in row.nodes}):
            break
    return dict(tree)


def _in_order(tree: Tree, parent: Row | None = None, depth: int = 0) -> Iterator[tuple[Row, int]]:
    for row in tree.get(parent, ()):
        yield row, depth
        yield from _in_order(tree, row, depth + 1)


@lru_cache(maxsize=4096)  # blocks repeat, and their statements with them
def _statement(statement: Statement) -> str:
    return f"<dt>{escape(statement.label)}</dt><dd>{escape(statement.text)}</dd>"


def _working(report: Report, row: Row) -> str:
    parts = []
    for node in row.nodes:
        if len(row.nodes) > 1:
            parts.append(f'<p><b>{escape(node.name)}</b> <span class="faint">{escape(node.layer.type)}</span></p>')
        parts.append(f"<dl>{''.join(map(_statement, working_of(report, node)))}</dl>")
    return f'<div class="working">{"".join(parts)}</div>'


def _widths(sheet: Sheet, depths: Sequence[int]) -> str:
    """Each row is a grid of its own, so the columns get their widths here. Words may wrap; numbers may not."""
    widths = []
    for index, column in enumerate(sheet.columns):
        texts = [*(cell_text(row[index]) for row in sheet.rows), cell_text(sheet.total[index]) if sheet.total else ""]
        indents = [2 * depth + 2 if index == 0 else 0 for depth in (*depths, 0)]
        # A comma is half as wide as a digit, and × wider than one.
        lengths = [width_of(text) - 0.4 * text.count(",") + 0.2 * text.count("×") for text in texts]
        widest = max(
            indent + (each if column.right else min(each, _WIDEST_TEXT)) for indent, each in zip(indents, lengths)
        )
        width = max(widest, len(column.heading) + indents[-1]) * 1.06 + 0.8  # bold is wider
        least = min(width, _NARROWEST_TEXT) if column.key == "from" else width
        widths.append(f"minmax({least:.1f}ch,{width:.1f}ch)")
    return " ".join(widths)


def layers(report: Report, view: View, shown: Sequence[Row]) -> str:
    """The blocks around the `shown` rows start open."""
    tree = _tree(report, view, shown)
    depths = dict(_in_order(tree))
    sheet = layer_sheet(report, view, list(depths))
    cells = dict(zip(depths, sheet.rows))
    opened = {group for parent in {row.parent for row in shown} if parent for group in parent.outwards()}
    worked = len(report.network.nodes) <= _MOST_WORKED
    starts = ['<span class="right">' if column.right else "<span>" for column in sheet.columns]

    def spans(values: Sequence[Cell]) -> str:
        return "".join([f"{start}{escape(cell_text(value))}</span>" for start, value in zip(starts, values)])

    def element(row: Row) -> str:
        indent = f'style="--depth:{depths[row]}"'
        if row in tree:
            state, inside = 'class="block"' + " open" * (row.group in opened), "".join(map(element, tree[row]))
        elif worked:
            state, inside = 'class="layer"', _working(report, row)
        else:
            return f'<div class="row" {indent}>{spans(cells[row])}</div>\n'
        return f'<details {state} {indent}><summary class="row">{spans(cells[row])}</summary>\n{inside}</details>\n'

    advice = "Open a block for its layers, and a layer for its working."
    if not worked:
        advice = f"With more than {_MOST_WORKED:,} layers the working is left out; cnncalc explain shows it."
    return (
        f'<h2>Layers</h2>\n<p class="faint">{advice}</p>\n'
        f'<div class="scroll"><div class="layers" style="--columns:{_widths(sheet, list(depths.values()))}">\n'
        f'<div class="row strong">{spans([column.heading for column in sheet.columns])}</div>\n'
        + "".join(map(element, tree[None]))
        + (f'<div class="row strong">{spans(sheet.total)}</div>\n' if sheet.total else "")
        + "</div></div>\n"
    )
