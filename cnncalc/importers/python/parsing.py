"""Parses a script or a notebook into syntax trees."""

import ast
import warnings
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.spans import SourceFile, Span


class CodeBlock(NamedTuple):
    """A whole script, or one cell of a notebook."""

    file: SourceFile
    statements: list[ast.stmt]
    error: SourceError | None = None  # why a cell does not parse


def parse_python(file: SourceFile, text: str) -> list[ast.stmt]:
    """Parses code whose lines are those of `file`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except SyntaxError as error:
        at = Span(file, error.lineno or 1, error.offset or 1)
        raise SourceError(Code.SYNTAX, f"this is not valid Python: {error.msg}", at=at) from None
    except (ValueError, RecursionError, MemoryError):
        raise SourceError(Code.SYNTAX, "Python cannot parse this file", at=Span(file, 1, 1)) from None


def parse_file(file: SourceFile) -> list[CodeBlock]:
    return [CodeBlock(file, parse_python(file, file.text))]
