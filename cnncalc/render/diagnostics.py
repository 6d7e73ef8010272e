"""Diagnostics for a terminal: the place, the source line with a marker, the calls that led there, and a hint."""

import re
from collections import Counter
from collections.abc import Iterable

from ..core.diagnostics import Diagnostic
from ..core.spans import Span
from .sheet import printable
from .terminal import Line, paragraph, width_of

COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_MOST_CALLS = 5
_MOST_ALIKE = 3  # warnings of one code, so that they do not push the table off the screen


def headline(diagnostic: Diagnostic) -> Line:
    """One line, whatever the width, as editors and grep expect."""
    place = f"{printable(str(diagnostic.at))}: " if diagnostic.at else ""
    label = f"{diagnostic.severity} {diagnostic.code}"
    return [(place, "bold"), (label, COLOURS[diagnostic.severity]), (f": {printable(diagnostic.message)}", "")]


def diagnostic_lines(diagnostics: Iterable[Diagnostic], width: int | None) -> list[Line]:
    lines: list[Line] = []
    warnings: Counter[str] = Counter()
    for diagnostic in diagnostics:
        warnings[diagnostic.code] += diagnostic.severity == "warning"
        if warnings[diagnostic.code] > _MOST_ALIKE:
            continue
        lines += [[], headline(diagnostic)]
        if diagnostic.at and diagnostic.at.first_line_text and diagnostic.severity != "note":
            lines += _excerpt(diagnostic.at, COLOURS[diagnostic.severity], width or 160)
        for block, name, at in diagnostic.calls[:_MOST_CALLS]:
            lines.append([(printable(f"  in {name}, the call of {block} at {at}"), "dim")])
        if diagnostic.hint:
            lines += paragraph(diagnostic.hint, width, "", [("  hint: ", "green")])
    for code, count in warnings.items():
        if count > _MOST_ALIKE:
            lines += [[], [(f"{count - _MOST_ALIKE} more of {code}; cnncalc check lists them", "dim")]]
    return lines


def _excerpt(at: Span, style: str, width: int) -> list[Line]:
    gutter = f"  {at.line} | "
    room, column = max(width - len(gutter) - 2, 40), max(at.column - 1, 0)
    start = column - room // 2 if column > room - 20 else 0
    line = at.first_line_text.replace("\t", " ")
    before = "…" * bool(start) + printable(line[start:column])
    after = printable(line[column : start + room]) + "…" * (len(line) > start + room)
    word = re.match(r"\"[^\"]*\"|'[^']*'|[^,:{}\[\]#]*[^\s,:{}\[\]#]", after)
    marker = " " * width_of(before) + "^" * max(width_of(word[0]) if word else 1, 1)
    return [[(gutter, "dim"), (before + after, "")], [(" " * (len(gutter) - 2) + "| ", "dim"), (marker, style)]]
