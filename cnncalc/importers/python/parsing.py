"""Parses a script or a notebook into syntax trees."""

import ast
import os
import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.spans import SourceFile, Span
from .private_names import mangle_private_names

_MOST_SHARED_TREES = 128  # enough for the files that one of timm's models imports
_WRITE_FILE = re.compile(
    r"(?P<blank_lines>\s*)%%(?:writefile|file) +(?P<appends>(?:-a|--append) +)?[\"']?(?P<name>[^\s\"']+).*"
)
_CHANGE = (
    r"^(?:class|def) +(?P<defined>\w+)"
    r"|^[ \t]*(?P<changed>\w+)(?:[\w.\[\]-]* *[-+*/]?=(?!=)|[\w.]*\.(?:add|add_module|append|extend|insert|pop)\()"
)


class CodeBlock(NamedTuple):
    """A whole script, or one cell of a notebook."""

    file: SourceFile
    statements: list[ast.stmt]
    error: SourceError | None = None  # why a cell does not parse


def parse_python(file: SourceFile, text: str, *, is_shared: bool = False) -> list[ast.stmt]:
    """Parses code whose lines are those of `file`.

    A shared tree is given again for as long as the file's text stays the same, so the caller must not change it.
    """
    try:
        tree = _shared_syntax_tree(text, file.name, file.cell) if is_shared else _syntax_tree(text)
    except SyntaxError as error:
        at = Span(file, error.lineno or 1, error.offset or 1)
        raise SourceError(Code.SYNTAX, f"this is not valid Python: {error.msg}", at=at) from None
    except (ValueError, RecursionError, MemoryError):
        raise SourceError(Code.SYNTAX, "Python cannot parse this file", at=Span(file, 1, 1)) from None
    return tree.body


def _syntax_tree(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    mangle_private_names(tree, text)
    return tree


@lru_cache(maxsize=_MOST_SHARED_TREES)
def _shared_syntax_tree(text: str, file_name: str, cell: int | None) -> ast.Module:
    """Parses a text once for each place that has it, since a node stands for one place."""
    return _syntax_tree(text)


def _code_files(file: SourceFile, path: Path) -> Sequence[SourceFile]:
    """Gives a script's whole text, or the code of each cell of a notebook."""
    if path.suffix.lower() != ".ipynb":
        return [file]
    from .notebooks import code_cells  # a script does not pay for the import

    return code_cells(file)


def parse_file(file: SourceFile, path: Path, *, is_shared: bool = False) -> list[CodeBlock]:
    """Parses a script, or each cell of a notebook. One that fails is tried again without IPython's magics."""
    blocks = []
    for code in _code_files(file, path):
        try:
            blocks.append(CodeBlock(code, parse_python(code, code.text, is_shared=is_shared)))
        except SourceError:
            blocks.append(_parse_without_magics(code))
    return blocks


def _parse_without_magics(code: SourceFile) -> CodeBlock:
    """Parses a cell, or a script that was exported from a notebook. Only a cell is allowed not to parse."""
    from .notebooks import without_magics

    try:
        return CodeBlock(code, parse_python(code, _without_async_argument(without_magics(code.text))))
    except SourceError as error:
        if code.cell is None:
            raise
        return CodeBlock(code, [], error)


def _without_async_argument(text: str) -> str:
    """Renames the argument in `x.cuda(async=True)`, which is from before `async` was a keyword. No column moves."""
    return re.sub(r"(\.cuda\([^()\n]*)\basync(?= *=)", r"\1_sync", text)


def files_written_by(blocks: Sequence[CodeBlock]) -> dict[str, list[SourceFile]]:
    """Finds the cells that start with `%%writefile`, by the name of the file that they write."""
    cells: dict[str, list[SourceFile]] = {}
    for block in blocks:
        if not block.statements and (magic := _WRITE_FILE.match(block.file.text)):
            cells.setdefault(os.path.normpath(magic["name"]), []).append(block.file)
    return cells


def parse_written_file(cells: Sequence[SourceFile]) -> list[CodeBlock]:
    """Parses what `%%writefile` puts into a file. Its lines stay those of the cell."""
    cell = cells[-1]
    magic = _WRITE_FILE.match(cell.text)
    assert magic is not None
    if len(cells) > 1 or magic["appends"]:
        raise SourceError(Code.UNSUPPORTED, "the notebook writes it in more than one step", at=Span(cell, 1, 1))
    return [CodeBlock(cell, parse_python(cell, magic["blank_lines"] + cell.text[magic.end() :]))]


def names_at_risk(block: CodeBlock) -> set[str]:
    """The variables that a cell which does not parse looks as if it would set or change."""
    return {match["defined"] or match["changed"] for match in re.finditer(_CHANGE, block.file.text, re.MULTILINE)}


def imported_names(block: CodeBlock) -> set[str]:
    """The variables that the imports of a cell which does not parse would set."""
    names = set()
    for line in re.findall(r"^(?:from +\S+ +)?import +([\w., ]+)", block.file.text, re.MULTILINE):
        names.update(re.findall(r"(\w+)[\w.]* *(?:,|$)", line))
    return names
