"""Reads the definitions in `helpers/` as text, so that writing code needs no PyTorch."""

import ast
import re
from functools import cache
from pathlib import Path

_FILES = ("functions.py", "modules.py", "weighted.py")


@cache
def helper_definitions() -> dict[str, str]:
    """The text of each function and class, by name. Each comes after those that it uses."""
    definitions = {}
    for file in _FILES:
        text = (Path(__file__).parent / "helpers" / file).read_text(encoding="utf-8")
        lines = text.splitlines()
        for statement in ast.parse(text).body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                definitions[statement.name] = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
    return definitions


def helpers_used_by(code: str) -> list[str]:
    """Lists the definitions that some code needs, directly or through one another."""
    used: list[str] = []
    for name, definition in reversed(helper_definitions().items()):
        if re.search(rf"(?<![\w.]){name}[(,]", code):
            used.insert(0, definition)
            code += definition
    return used
