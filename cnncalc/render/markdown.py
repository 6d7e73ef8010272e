"""The report as GitHub's Markdown."""

import re
from collections.abc import Sequence

from ..analysis.report import Report
from ..core.diagnostics import Diagnostic
from .columns import footnote, heading, layer_sheet, summary
from .formats import View
from .sheet import Sheet, cell_text, printable
from .terminal import width_of

# Only where Markdown would act on it, so that the source of `global_avgpool` and `<0.1%` reads well too.
_MARKUP = re.compile(
    r"[\\`*\[\]|~$&]|<(?!\d[\d.]*%)|(?<![^\W_])_|_(?![^\W_])"
    r"|:(?=//|[\w+-]+:)|(?<=www)\."  # links and emoji
    r"|^[-+](?=\s|-|$)|^[#>]|(?<=\s)#(?=#*$)",  # the start of a block, and the end of a heading
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")


def escape(text: str) -> str:
    # Not every Markdown knows \< and \&.
    text = _MARKUP.sub(lambda match: {"<": "&lt;", "&": "&amp;"}.get(match[0], f"\\{match[0]}"), printable(text))
    return _LIST_NUMBER.sub(r"\1\\", text)


def table(sheet: Sheet) -> str:
    rows = [[escape(column.heading) for column in sheet.columns]]
    rows += [[escape(cell_text(cell)) for cell in row] for row in sheet.rows]
    if sheet.total:
        rows.append([f"**{escape(cell_text(cell))}**" if cell != "" else "" for cell in sheet.total])
    widths = [max(3, *map(width_of, cells)) for cells in zip(*rows)]

    def line(cells: Sequence[str]) -> str:
        spaces = (" " * (width - width_of(cell)) for cell, width in zip(cells, widths))
        padded = (
            space + cell if each.right else cell + space for each, cell, space in zip(sheet.columns, cells, spaces)
        )
        return f"| {' | '.join(padded)} |\n"

    rule = ["-" * (width - 1) + (":" if column.right else "-") for column, width in zip(sheet.columns, widths)]
    return "".join(map(line, [rows[0], rule, *rows[1:]]))


def aside(note: str) -> str:
    """A note that reads on from its number, or else stands in brackets."""
    return note if note[:1].islower() or not note else f"({note})"


def _item(diagnostic: Diagnostic) -> str:
    place = f" at {escape(str(diagnostic.at))}" if diagnostic.at else ""
    hint = f" (hint: {escape(diagnostic.hint)})" if diagnostic.hint else ""
    return f"> - **{diagnostic.severity} {diagnostic.code}**{place}: {escape(diagnostic.message)}{hint}\n"


def render(report: Report, view: View) -> str:
    parts = [f"### {escape(report.name)}\n"]
    if shapes := heading(report):
        parts.append(f"{escape(shapes)}\n")
    if report.diagnostics:
        verdict = "" if report.ok else "> **This network has errors.**\n>\n"
        parts.append(verdict + "".join(map(_item, report.diagnostics)))
    if report.network.nodes:
        parts.append(table(layer_sheet(report, view)))
    items = (
        f"{'  ' * label.startswith(' ')}- {label.strip()}: **{value:,}** {escape(aside(note))}".rstrip() + "\n"
        for label, value, note in summary(report)
    )
    parts += ["".join(items), (note := footnote(report)) and f"{escape(note)}\n"]
    return "\n".join(filter(None, parts))
