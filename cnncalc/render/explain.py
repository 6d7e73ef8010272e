"""The working, for a terminal, in Markdown and in LaTeX."""

from collections.abc import Iterator, Sequence

from ..analysis.explain.notation import Notation
from ..analysis.explain.sections import Explanation
from ..analysis.explain.statements import Statement
from .sheet import Column, Sheet, printable
from .terminal import Line, paragraph

FORMATS = {"text": (".txt",), "markdown": (".md", ".markdown"), "latex": (".tex",)}
_LATEX = Notation(
    lambda term: f"{term.value:,}".replace(",", "{,}"),
    "-",
    (r" \times ", r" \times ", r" \cdot "),
    r"\lfloor {} / {} \rfloor",
    r"\lceil {} / {} \rceil",
    "{}^{{{}}}",
)


def _label(statement: Statement) -> str:
    """`height, width: field` reads better as `field`, since it holds for every axis."""
    axes, _, what = statement.label.partition(": ")
    return what if what and axes in ("length", "height, width", "depth, height, width") else statement.label


def _with_formulas(sections: Sequence[Explanation]) -> Iterator[tuple[Explanation, list[tuple[Statement, str]]]]:
    """A formula is put in words the first time that it is used."""
    seen = {""}
    for section in sections:
        pairs = []
        for statement in section.statements:
            formula = statement.formula if any(map(str.isalpha, statement.formula)) else ""
            pairs.append((statement, "" if formula in seen else formula))
            seen.add(formula)
        yield section, pairs


def _grid(section: Explanation, mark: str) -> Sheet:
    columns = [
        Column("channel", "channel \\ filter"),
        *(Column("filter", str(each), True) for each in range(len(section.grid[0]))),
    ]
    return Sheet(
        columns, [[str(channel), *(mark * reads for reads in row)] for channel, row in enumerate(section.grid)]
    )


def lines(sections: Sequence[Explanation], width: int | None) -> list[Line]:
    page: list[Line] = []
    labels = max((len(_label(statement)) for section in sections for statement in section.statements), default=0)
    for section, statements in _with_formulas(sections):
        page += [
            [],
            [(printable(section.name), "bold cyan"), (f"  {section.about.removeprefix(f'{section.name}, ')}", "")],
        ]
        for statement, formula in statements:
            lead = (f"  {_label(statement):<{labels}}  ", "red" if statement.label == "error" else "green")
            if formula:
                page += paragraph(formula, width, "dim", [lead])
                lead = (" " * len(lead[0]), "")
            page += paragraph(statement.text, width, "", [lead])
        if section.grid:
            page.append([("  filter    " + "".join(f"{each:>3}" for each in range(len(section.grid[0]))), "dim")])
            for channel, row in enumerate(section.grid):
                page.append(
                    [(f"  channel {channel:<2}", "dim"), ("".join("  X" if reads else "  ." for reads in row), "")]
                )
    return page[1:]


def markdown(title: str, sections: Sequence[Explanation], errors: Sequence[str]) -> str:
    from .markdown import escape, table

    parts = [f"# {escape(title)}"]
    for section, statements in _with_formulas(sections):
        rows = [(_label(statement), statement.text, formula) for statement, formula in statements]
        columns = [Column("figure", "figure"), Column("working", "working"), Column("formula", "formula")]
        parts += [f"## {escape(section.name)}", escape(section.about), table(Sheet(columns, rows))]
        parts += [table(_grid(section, "X"))] if section.grid else []
    parts += [f"**Error:** {escape(error)}" for error in errors]
    return "\n\n".join(part.rstrip("\n") for part in parts if part) + "\n"


def latex(title: str, sections: Sequence[Explanation], errors: Sequence[str]) -> str:
    from .latex import document, escape, table

    parts = [rf"\subsection*{{{escape(title)}}}"]
    for section in sections:
        parts += [rf"\paragraph{{{escape(section.name)}}} {escape(section.about)}\leavevmode", r"\begin{itemize}"]
        for statement in section.statements:
            equation = statement.term and f"${_LATEX.equation(statement.term)}$"
            parts.append(
                rf"\item {escape(_label(statement))}: {'; '.join(filter(None, (equation, escape(statement.note))))}"
            )
        parts += [r"\end{itemize}", *([table(_grid(section, "X")).rstrip("\n")] if section.grid else [])]
    return document("\n".join(parts + [rf"\paragraph{{Error}} {escape(error)}" for error in errors]) + "\n")
