"""The table, in which a block opens to its rows and a row to its working.

It is nested <details> on a grid, since the rows of a <table> cannot fold without a script.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count

from ...analysis.explain.layer_formulas import formulas_of
from ...analysis.explain.statements import Statement
from ...analysis.outline import Element
from ...analysis.report import Report
from ..columns import layer_sheet
from ..figure.svg import escape
from ..formats import View
from ..sheet import Cell, Sheet, cell_text
from ..terminal import width_of

# Past these, a page would be slow to write and to open.
_MOST_ROWS, _MOST_WORKED = 5_000, 3_000
_NARROWEST_TEXT, _WIDEST_TEXT = 12, 26


def _page_rows(report: Report, view: View, shown: Sequence[Element]) -> dict[Element, list[Element]]:
    """Every element of the outline, as deep as a page can hold, with the elements that it reads at its own depth."""
    outline = report.outline
    needed = max(row.depth for row in shown)
    producers: dict[Element, list[Element]] = {}
    for depth in count(1):
        cut = outline.cut(depth, view.unfold)
        if depth > needed and len(cut) > _MOST_ROWS:
            break
        producers = outline.producers(cut) | producers
        if not any(row.group for row in cut):
            break
    return producers


def _children(parent: Element, view: View) -> list[Element]:
    return parent.cut(parent.depth + 1, view.unfold)


@lru_cache(maxsize=4096)  # blocks repeat, and their statements with them
def _statement(statement: Statement) -> str:
    return f"<dt>{escape(statement.label)}</dt><dd>{escape(statement.text)}</dd>"


def _working(report: Report, row: Element) -> str:
    parts = []
    for node in row.nodes:
        if len(row.nodes) > 1:
            parts.append(f'<p><b>{escape(node.name)}</b> <span class="faint">{escape(node.layer.type)}</span></p>')
        parts.append(f"<dl>{''.join(map(_statement, formulas_of(report, node)))}</dl>")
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


def layers(report: Report, view: View, shown: Sequence[Element]) -> str:
    """The blocks around the `shown` rows start open."""
    producers = _page_rows(report, view, shown)
    depths = {row: row.depth - 1 for row in producers}
    sheet = layer_sheet(report, view, producers)
    cells = dict(zip(depths, sheet.rows))
    opened = {group for row in shown if row.parent and row.parent.group for group in row.parent.group.outwards()}
    worked = len(report.network.nodes) <= _MOST_WORKED
    starts = ['<span class="right">' if column.right else "<span>" for column in sheet.columns]

    def spans(values: Sequence[Cell]) -> str:
        return "".join([f"{start}{escape(cell_text(value))}</span>" for start, value in zip(starts, values)])

    def element(row: Element) -> str:
        indent = f'style="--depth:{depths[row]}"'
        children = _children(row, view)
        if children and children[0] in producers:
            state, inside = 'class="block"' + " open" * (row.group in opened), "".join(map(element, children))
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
        + "".join(map(element, _children(report.outline, view)))
        + (f'<div class="row strong">{spans(sheet.total)}</div>\n' if sheet.total else "")
        + "</div></div>\n"
    )
