"""The sentences that follow a diagnostic's message, the same in every format."""

from ..core.diagnostics import Diagnostic

_MOST_CALLS = 5


def call_lines(diagnostic: Diagnostic) -> list[str]:
    """Describes the innermost block calls that led to a diagnostic."""
    return [f"in {call.name}, the call of {call.block} at {call.at}" for call in diagnostic.calls[:_MOST_CALLS]]


def context_lines(diagnostic: Diagnostic) -> list[str]:
    """Lists a diagnostic's block calls and then its hint."""
    lines = call_lines(diagnostic)
    if diagnostic.hint:
        lines.append(f"hint: {diagnostic.hint}")
    return lines


def message_with_hint(diagnostic: Diagnostic) -> str:
    """Puts a diagnostic's message and its hint on one line."""
    if diagnostic.hint:
        return f"{diagnostic.message} (hint: {diagnostic.hint})"
    return diagnostic.message
