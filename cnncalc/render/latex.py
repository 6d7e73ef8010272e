"""The report as LaTeX, with booktabs. It compiles with pdfLaTeX's default fonts, whatever the names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

from ..analysis.report import Report
from .columns import footnote, heading, layer_sheet, summary
from .formats import View
from .markdown import aside
from .sheet import Cell, Sheet, cell_text, printable

_ROWS_ON_A_PAGE = 44
_TEXT = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
_TEXT |= {"|": "textbar", "`": "textasciigrave", "'": "textquotesingle", "…": "dots", "–": "textendash"}
_TEXT |= {"—": "textemdash", "‘": "textquoteleft", "’": "textquoteright", "“": "textquotedblleft"}
_TEXT |= {"”": "textquotedblright", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
_MATH = {"×": "times", "→": "rightarrow", "←": "leftarrow", "·": "cdot", "≤": "leq", "≥": "geq", "±": "pm"}
_MATH |= {"⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", "≈": "approx", "≠": "neq", "Δ": "Delta"}
_MATH |= {"Σ": "Sigma", "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "λ": "lambda", "μ": "mu", "σ": "sigma"}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc"))
_SPELLINGS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # After a row's \\, a bracket or a star would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"\\{name}{{}}" for character, name in _TEXT.items()},
    **{character: f"$\\{name}$" for character, name in _MATH.items()},
    "−": "$-$",
    '"': r"\texttt{\char34}",
}


def _spelling(character: str) -> str | None:
    """None for a character that pdfLaTeX lacks."""
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return " " if character.isspace() else None


def escape(text: str) -> str:
    """XeLaTeX and LuaLaTeX get every character; pdfLaTeX gets the code points of those that it lacks."""
    pieces = []
    for lacking, run in groupby(unicodedata.normalize("NFC", printable(text)), lambda each: not _spelling(each)):
        characters = "".join(run)
        if lacking:
            points = " ".join(f"U+{ord(each):04X}" for each in characters)
            pieces.append(rf"\ifdefined\Umathcode{{}}{characters}\else{{[{points}]}}\fi{{}}")
        else:
            pieces += [_spelling(each) or "" for each in characters]
    return re.sub(r"([-,])(?=\1)", r"\1{}", "".join(pieces))  # two in a row would make a ligature


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _tabular(sheet: Sheet, rows: Sequence[Sequence[Cell]], total: Sequence[Cell] | None) -> str:
    alignment = "".join("r" if column.right else "l" for column in sheet.columns)
    lines = [
        r"\sbox0{%",
        rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
        r"\toprule",
        _row(escape(column.heading) for column in sheet.columns),
        r"\midrule",
        *(_row(escape(cell_text(cell)) for cell in row) for row in rows),
        *([r"\midrule", _row(escape(cell_text(cell)) for cell in total)] if total else []),
        r"\bottomrule",
        r"\end{tabular}%",
        r"}\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
        r"\noindent\usebox0\par\medskip",
    ]
    return "\n".join(lines) + "\n"


def table(sheet: Sheet) -> str:
    """A tabular for each page's worth of rows, shrunk to the line where graphicx is loaded."""
    starts = range(0, len(sheet.rows) or 1, _ROWS_ON_A_PAGE)
    return "".join(
        _tabular(sheet, sheet.rows[start : start + _ROWS_ON_A_PAGE], sheet.total if start == starts[-1] else None)
        for start in starts
    )


def document(body: str, packages: str = "booktabs,graphicx") -> str:
    """A file that compiles by itself, and that another document can \\input."""
    # Once a document has begun, LaTeX gives both commands of the test one meaning: an error message.
    return (
        f"% Compile this file, or \\input it in a document with \\usepackage{{{packages}}}.\n"
        "\\ifx\\documentclass\\usepackage\\def\\cnncalcend{}\\else\\def\\cnncalcend{\\end{document}}\n"
        f"\\documentclass{{article}}\\usepackage{{{packages}}}\\usepackage[margin=2cm]{{geometry}}"
        f"\\begin{{document}}\\fi\n\n{body}\n\\cnncalcend\n"
    )


def render(report: Report, view: View) -> str:
    def paragraph(text: str, skip: str = "") -> str:
        return f"{{\\raggedright {text}\\par}}{skip}\n"

    parts = [paragraph(rf"\textbf{{{escape(report.name)}}}\quad {escape(heading(report))}", r"\nopagebreak\medskip")]
    if not report.ok:
        parts.append(paragraph(r"\textbf{This network has errors.}"))
        errors = (each for each in report.diagnostics if each.severity == "error")
        parts += [paragraph(escape(str(each)), r"\medskip") for each in errors]
    if report.network.nodes:
        parts.append(table(layer_sheet(report, view)))
    parts += [
        paragraph(escape(f"{label.strip()}: {value:,} {aside(note)}".strip())) for label, value, note in summary(report)
    ]
    if note := footnote(report):
        parts.append(paragraph(escape(note)))
    return document("".join(parts))
