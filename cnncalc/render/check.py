"""The results of `check`: for people, as JSON, as GitHub's annotations, and as SARIF."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from .. import __version__
from ..analysis.report import JSON_FORMAT
from ..core import codes
from ..core.counts import Counts
from ..core.diagnostics import Diagnostic
from .diagnostics import headline
from .json import dumps
from .sheet import printable
from .terminal import Line, paragraph

FORMATS = {"text": (".txt",), "json": (".json",), "github": (), "sarif": (".sarif",)}


class Checked(NamedTuple):
    source: str
    passed: bool
    totals: Counts | None
    diagnostics: list[Diagnostic]
    paths: Sequence[Path]  # that were read


class Results(NamedTuple):
    files: Sequence[Checked]
    skipped: Sequence[Path]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """A fault in a file that many include is said once."""
        return list({str(each): each for file in self.files for each in file.diagnostics}.values())

    @property
    def counts(self) -> dict[str, int]:
        severities = Counter(each.severity for each in self.diagnostics)
        failed = sum(not file.passed for file in self.files)
        return {
            "checked": len(self.files),
            "failed": failed,
            "skipped": len(self.skipped),
            "errors": severities["error"],
            "warnings": severities["warning"],
        }

    @property
    def summary(self) -> str:
        def some(count: int, noun: str) -> str:
            return f"{count:,} {noun}{'s' * (count != 1)}"

        checked, failed, skipped, errors, warnings = self.counts.values()
        found = (
            f"{failed:,} failed, {some(errors, 'error')}, {some(warnings, 'warning')}"
            if errors or warnings
            else "all passed"
        )
        return f"Checked {some(checked, 'spec')}: {found}." + f" Skipped {some(skipped, 'other file')}." * bool(skipped)


def _context(diagnostic: Diagnostic) -> list[str]:
    calls = [f"in {name}, the call of {block} at {at}" for block, name, at in diagnostic.calls[:5]]
    return calls + [f"hint: {diagnostic.hint}"] * bool(diagnostic.hint)


def lines(results: Results, width: int | None) -> list[Line]:
    page: list[Line] = []
    for diagnostic in results.diagnostics:
        page += [
            headline(diagnostic),
            *(line for text in _context(diagnostic) for line in paragraph(text, width, "dim", [("  ", "")])),
        ]
    return [*page, [(results.summary, "bold red" if results.counts["failed"] else "bold green")]]


def json(results: Results) -> str:
    files = [
        {"source": each.source, "ok": each.passed, "totals": each.totals and each.totals._asdict()}
        for each in results.files
    ]
    return dumps(
        {
            "format": JSON_FORMAT,
            "ok": not results.counts["failed"],
            "summary": results.counts,
            "files": files,
            "skipped": list(map(str, results.skipped)),
            "diagnostics": [each.to_dict() for each in results.diagnostics],
        }
    )


def _relative(file: str) -> Path:
    """Code hosts look for a file from the folder that the job runs in."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def github(results: Results) -> str:
    def escape(text: object, reserved: str = "") -> str:
        return "".join(
            quote(character, safe="") if character in f"%\r\n{reserved}" else character for character in str(text)
        )

    commands = []
    for each in results.diagnostics:
        properties = {
            "file": each.file and _relative(each.file).as_posix(),
            "line": each.line,
            "col": each.column,
            "title": each.code,
        }
        where = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items() if value)
        message = "\n".join(map(printable, (each.message, *_context(each))))
        commands.append(f"::{'notice' if each.severity == 'note' else each.severity} {where}::{escape(message)}\n")
    return "".join(commands) + results.summary + "\n"


def sarif(results: Results) -> str:
    meanings = codes.ERRORS | codes.WARNINGS | codes.NOTES
    rules = [
        {"id": code, "shortDescription": {"text": meanings[code]}}
        for code in sorted({each.code for each in results.diagnostics})
    ]
    run = {
        "tool": {"driver": {"name": "cnncalc", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, results.diagnostics)),
    }
    return dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_result(diagnostic: Diagnostic) -> dict[str, Any]:
    text = "\n".join((diagnostic.message, *_context(diagnostic)))
    result: dict[str, Any] = {"ruleId": diagnostic.code, "level": diagnostic.severity, "message": {"text": text}}
    if diagnostic.file:
        path = _relative(diagnostic.file)
        uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
        region = {"startLine": diagnostic.line or 1, "startColumn": diagnostic.column or 1}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]
    return result
