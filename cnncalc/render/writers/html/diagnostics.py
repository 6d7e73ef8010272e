"""Errors, warnings and notes as HTML."""

from collections import Counter

from ....core.diagnostics import Diagnostic
from ....core.spans import Span
from ...document import DiagnosticList
from ...text import escape_xml

# An imported model may have a warning for every layer, which would push the rest of the page out of sight.
_MOST_OPEN_WARNINGS = 3
_LONGEST_EXCERPT = 200  # a model's JSON may be all on one line
_SHOWN_BEFORE_COLUMN = 60


def diagnostics_html(element: DiagnosticList) -> str:
    """Writes the verdict, the errors, and the first warnings and notes. The rest start collapsed."""
    html = ""
    if element.verdict:
        classes = "diagnostic error" if element.verdict.emphasis == "error" else "diagnostic"
        html += f'<p class="{classes}"><b>{escape_xml(element.verdict.text)}</b></p>\n'
    warnings = [diagnostic for diagnostic in element.diagnostics if diagnostic.severity != "error"]
    html += "".join(map(_diagnostic, element.errors + warnings[:_MOST_OPEN_WARNINGS]))
    collapsed = warnings[_MOST_OPEN_WARNINGS:]
    if collapsed:
        counts = Counter(diagnostic.code for diagnostic in collapsed)
        codes = ", ".join(f"{count} {code}" for code, count in counts.items())
        html += f"<details><summary>More: {codes}</summary>\n{''.join(map(_diagnostic, collapsed))}</details>\n"
    return html


def _diagnostic(diagnostic: Diagnostic) -> str:
    html = f"<p><b>{diagnostic.severity} {diagnostic.code}</b>: {escape_xml(diagnostic.message)}</p>"
    if diagnostic.at:
        place = str(diagnostic.at)
        excerpt = _excerpt(diagnostic.at)
        if excerpt and diagnostic.severity != "note":
            place += f": {excerpt}"
        html += f"<pre>{escape_xml(place)}</pre>"
    if diagnostic.hint:
        html += f"<p>hint: {escape_xml(diagnostic.hint)}</p>"
    return f'<div class="diagnostic {diagnostic.severity}">{html}</div>\n'


def _excerpt(span: Span) -> str:
    """Takes the first line of a span, or the part around its start if the line is long."""
    line = span.first_line_text
    if len(line) <= _LONGEST_EXCERPT:
        return line.strip()
    start = max(span.column - _SHOWN_BEFORE_COLUMN, 0)
    end = start + _LONGEST_EXCERPT
    excerpt = line[start:end].strip()
    if start > 0:
        excerpt = "…" + excerpt
    if end < len(line):
        excerpt += "…"
    return excerpt
