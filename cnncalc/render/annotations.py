"""Diagnostics for a code host to show beside the code: GitHub's workflow commands, and SARIF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..core import codes
from ..core.diagnostics import Diagnostic
from .diagnostic_text import context_lines
from .json import format_json
from .text import printable

_GITHUB_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_RESERVED_IN_MESSAGES = "%\r\n"
_RESERVED_IN_PROPERTIES = "%\r\n:,"


def github_annotations(diagnostics: Sequence[Diagnostic], summary: str) -> str:
    """Writes a workflow command for each diagnostic, and then a line for the job's log."""
    lines = [_github_command(diagnostic) for diagnostic in diagnostics]
    return "\n".join([*lines, summary]) + "\n"


def _github_command(diagnostic: Diagnostic) -> str:
    properties = []
    for key, value in _github_properties(diagnostic).items():
        if value:
            properties.append(f"{key}={_percent_encode(str(value), _RESERVED_IN_PROPERTIES)}")
    lines = [printable(line) for line in (diagnostic.message, *context_lines(diagnostic))]
    message = _percent_encode("\n".join(lines), _RESERVED_IN_MESSAGES)
    return f"::{_GITHUB_COMMANDS[diagnostic.severity]} {','.join(properties)}::{message}"


def _github_properties(diagnostic: Diagnostic) -> dict[str, object]:
    properties: dict[str, object] = {}
    if diagnostic.file:
        properties["file"] = _relative_path(diagnostic.file).as_posix()
    properties["line"] = diagnostic.line
    properties["col"] = diagnostic.column
    properties["endLine"] = diagnostic.end_line
    # GitHub takes an end column only for an annotation on one line.
    if diagnostic.end_line == diagnostic.line:
        properties["endColumn"] = diagnostic.end_column
    properties["title"] = diagnostic.code
    return properties


def _percent_encode(text: str, reserved: str) -> str:
    return text.translate({ord(character): quote(character, safe="") for character in reserved})


def sarif_log(diagnostics: Sequence[Diagnostic]) -> str:
    """Writes diagnostics as a SARIF 2.1.0 log."""
    meanings = codes.ERRORS | codes.WARNINGS | codes.NOTES
    used_codes = sorted({diagnostic.code for diagnostic in diagnostics})
    rules = [{"id": code, "shortDescription": {"text": meanings[code]}} for code in used_codes]
    run = {
        "tool": {"driver": {"name": "cnncalc", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(diagnostic) for diagnostic in diagnostics],
    }
    return format_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_result(diagnostic: Diagnostic) -> dict[str, Any]:
    text = "\n".join([diagnostic.message, *context_lines(diagnostic)])
    result: dict[str, Any] = {"ruleId": diagnostic.code, "level": diagnostic.severity, "message": {"text": text}}
    if diagnostic.file:
        location = {"artifactLocation": {"uri": _uri(diagnostic.file)}, "region": _sarif_region(diagnostic)}
        result["locations"] = [{"physicalLocation": location}]
    return result


def _sarif_region(diagnostic: Diagnostic) -> dict[str, int]:
    region = {"startLine": diagnostic.line or 1, "startColumn": diagnostic.column or 1}
    if diagnostic.end_line and diagnostic.end_column:
        region["endLine"] = diagnostic.end_line
        region["endColumn"] = diagnostic.end_column
    return region


def _uri(file: str) -> str:
    path = _relative_path(file)
    if path.is_absolute():
        return path.as_uri()
    return quote(path.as_posix(), errors="surrogateescape")


def _relative_path(file: str) -> Path:
    """Makes a path relative to the working folder if it is inside it, because code hosts look for it from there."""
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd())
    return path
