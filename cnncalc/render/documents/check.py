"""The document of `cnncalc check`."""

from ...analysis.results import CheckResult
from ..document import DiagnosticList, Document, Paragraph


def check_document(result: CheckResult) -> Document:
    """Lists every diagnostic, and then the verdict."""
    verdict = Paragraph(check_verdict(result), "success" if result.ok else "error")
    return [DiagnosticList(result.diagnostics, verdict, also_on_stderr=False)]


def check_verdict(result: CheckResult) -> str:
    """Says how many specs were checked, and how they fared."""
    counts = result.counts
    outcome = "all passed"
    if counts["errors"] or counts["warnings"]:
        errors = _counted(counts["errors"], "error")
        warnings = _counted(counts["warnings"], "warning")
        outcome = f"{counts['failed']:,} failed, {errors}, {warnings}"
    verdict = f"Checked {_counted(counts['checked'], 'spec')}: {outcome}."
    if counts["unchecked"]:
        verdict += f" Skipped {_counted(counts['unchecked'], 'path')} that may hold a network."
    if counts["skipped"]:
        verdict += f" Skipped {_counted(counts['skipped'], 'other file')}."
    return verdict


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
