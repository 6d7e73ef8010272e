"""The table as CSV: the columns' keys, then rows with plain integers."""

import csv
import io
import re

from ..analysis.report import Report
from .columns import footnote, layer_sheet
from .formats import View
from .sheet import Cell, Sheet, printable

# What a spreadsheet would run. A signed number alone is no formula.
_FORMULA = re.compile(r"\s*(?:[=@＝＠]|[-+＋－](?![\d.,]+%?$))")
_NAMES = ("name", "from")


def _field(key: str, cell: Cell) -> Cell:
    if isinstance(cell, int):
        return cell
    # Excel reads a file without a byte order mark in the system's code page, so shapes keep to ASCII.
    text = printable(cell if key in _NAMES else cell.replace("×", "x"))
    return f"'{text}" if _FORMULA.match(text) else text


def table(sheet: Sheet) -> str:
    keys = [column.key for column in sheet.columns]
    text = io.StringIO()
    rows = [keys, *sheet.rows, *([sheet.total] if sheet.total else [])]
    csv.writer(text, lineterminator="\n").writerows(map(_field, keys, row) for row in rows)
    return text.getvalue()


def render(report: Report, view: View) -> str:
    """Errors take rows of their own at the end, since a spreadsheet's reader does not see standard error."""
    sheet = layer_sheet(report, view if report.network.nodes else view._replace(columns=view.columns or ("name",)))
    remarks = [f"error {each.code}: {each.message}" for each in report.diagnostics if each.severity == "error"]
    remarks += [] if report.totals else [footnote(report)]
    blanks = [""] * (len(sheet.columns) - 1)
    rows = [*sheet.rows, *([sheet.total] if sheet.total else []), *([remark, *blanks] for remark in remarks)]
    return table(Sheet(sheet.columns, rows))
