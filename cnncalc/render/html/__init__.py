"""The report as one page that needs no network and no script."""

from collections import Counter
from collections.abc import Sequence

from ...analysis.report import Report
from ...core.diagnostics import Diagnostic
from ..columns import footnote, heading, summary
from ..figure import figure
from ..figure.boxes import TooLarge
from ..figure.svg import escape
from ..formats import View
from . import style
from .bars import bars
from .layers import layers

_OPEN_REMARKS = 3


def render(report: Report, view: View) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escape(report.name)}</title>\n<style>{style.PAGE}{style.FRAGMENT}</style>\n</head>\n"
        f"<body>\n{_content(report, view)}</body>\n</html>\n"
    )


def fragment(report: Report, view: View) -> str:
    """For a place in another page, such as a notebook."""
    return f"<style>{style.FRAGMENT}</style>\n{_content(report, view)}"


def _content(report: Report, view: View) -> str:
    parts = [f"<h1>{escape(report.name)}</h1>\n"]
    parts.append(f'<p>{escape(heading(report))} <span class="faint">({escape(report.source)})</span></p>\n')
    parts += [f'<p class="faint">{escape(text)}</p>\n' for text in report.network.description.splitlines()]
    if not report.ok:
        parts.append('<p class="diagnostic error"><b>This network has errors.</b></p>\n')
    parts += _diagnostics(report.diagnostics)
    drawing = _figure(report, view) if report.network.inputs else ""
    parts.append(f'<div class="overview">\n{drawing}<section>\n{_totals(report)}</section></div>\n')
    if rows := report.outline.table_rows(view.depth, view.unfold):
        if report.totals and report.memory:
            parts.append(bars(report, report.totals, report.memory, rows))
        parts.append(layers(report, view, rows))
    # The other classes keep a notebook's MathJax from reading dollar signs in names.
    return f'<div class="cnncalc tex2jax_ignore mathjax_ignore">\n{"".join(parts)}</div>\n'


def _diagnostics(diagnostics: Sequence[Diagnostic]) -> list[str]:
    """An imported model may have a warning for every layer, which would push the rest of the page out of sight."""
    others = [each for each in diagnostics if each.severity != "error"]
    folded = others[_OPEN_REMARKS:]
    parts = [_diagnostic(each) for each in diagnostics if each not in folded]
    if folded:
        codes = ", ".join(f"{count} {code}" for code, count in Counter(each.code for each in folded).items())
        parts += [f"<details><summary>More: {codes}</summary>\n", *map(_diagnostic, folded), "</details>\n"]
    return parts


def _diagnostic(diagnostic: Diagnostic) -> str:
    at = diagnostic.at
    lines = [f"<p><b>{diagnostic.severity} {diagnostic.code}</b>: {escape(diagnostic.message)}</p>"]
    if at:
        line = at.first_line_text if diagnostic.severity != "note" else ""
        start = max(at.column - 60, 0) if len(line) > 200 else 0  # a model's JSON is all on one line
        shown = "…" * bool(start) + line[start : start + 200].strip() + "…" * (len(line) > start + 200)
        excerpt = f": {shown}" if shown else ""
        lines.append(f"<pre>{escape(f'{at}{excerpt}')}</pre>")
    if diagnostic.hint:
        lines.append(f"<p>hint: {escape(diagnostic.hint)}</p>")
    return f'<div class="diagnostic {diagnostic.severity}">{"".join(lines)}</div>\n'


def _figure(report: Report, view: View) -> str:
    try:
        return f"<figure>\n{figure(report, None, view.depth, titled=False)}</figure>\n"
    except TooLarge as refusal:
        return f'<p class="diagnostic">No figure: {escape(refusal.message)}; {escape(refusal.hint or "")}.</p>\n'


def _totals(report: Report) -> str:
    rows = "".join(
        f'<tr><th>{label}</th><td class="right"><b>{value:,}</b></td><td class="faint">{escape(note)}</td></tr>\n'
        for label, value, note in summary(report)
    )
    table = f'<div class="scroll"><table class="totals"><tbody>\n{rows}</tbody></table></div>\n' if rows else ""
    return f"<h2>Totals</h2>\n{table}" + (f"<p>{escape(note)}</p>\n" if (note := footnote(report)) else "")
