"""Bar charts as HTML tables, which stretch to the window."""

from ...graphics import Bar, BarChart, BarColumn
from ...text import escape_xml

# Widths are in CSS's `ch`, the width of a digit.
_LABEL_CHARACTER_WIDTH = 0.9
_COLUMN_WIDTH_IN_LABELS = 1.2  # the least, so that a bar has some room beside its label
_NAME_COLUMN_WIDTH = 24
_LONG_LABEL = "1,000.0 KiB + 100.0 KiB"  # there is always room for this one


def bar_chart_html(chart: BarChart) -> str:
    label_width = _label_width(chart)
    min_width = _COLUMN_WIDTH_IN_LABELS * len(chart.columns) * label_width + _NAME_COLUMN_WIDTH
    headings = "".join(map(_column_heading, chart.columns))
    rows = []
    for name, bars in chart.rows:
        cells = "".join(_bar_cell(bar, column) for bar, column in zip(bars, chart.columns))
        rows.append(f"<tr><th>{escape_xml(name)}</th>{cells}</tr>\n")
    return (
        f"<h2>{escape_xml(chart.title)}</h2>\n"
        f'<div class="scroll"><table class="bars" style="--label:{label_width:.0f}ch;min-width:{min_width:.0f}ch">\n'
        f"<thead><tr><th>{escape_xml(chart.name_heading)}</th>{headings}</tr></thead>\n"
        f"<tbody>\n{''.join(rows)}</tbody></table></div>\n"
        f'<p class="faint">{escape_xml(chart.note)}</p>\n'
    )


def _label_width(chart: BarChart) -> float:
    """Estimates the room that a label needs after the longest bar."""
    largest = max(column.full_length for column in chart.columns)
    characters = max(len(f"{largest:,} (100.0%)"), len(_LONG_LABEL))
    return _LABEL_CHARACTER_WIDTH * characters


def _column_heading(column: BarColumn) -> str:
    html = escape_xml(column.heading)
    if column.legend:
        keys = [f'<i class="key {series}"></i>{series}' for series in map(escape_xml, column.legend)]
        html += f": {''.join(keys)}"
    return f"<th>{html}</th>"


def _bar_cell(bar: Bar, column: BarColumn) -> str:
    parts = ""
    for series, size in bar.parts.items():
        if size:
            width = f"max(1px,(100% - var(--label))*{size / column.full_length:.4f})"
            parts += f'<i class="{escape_xml(series)}" style="width:{width}"></i>'
    return f'<td><div class="bar">{parts}<span>{escape_xml(bar.label)}</span></div></td>'
