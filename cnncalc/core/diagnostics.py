"""Diagnostics are records. Inner code raises a `Fault`; the builder adds where it happened."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from . import codes
from .source import Position

Severity = Literal["error", "warning", "note"]


class Call(NamedTuple):
    """A block call on the way to a diagnostic."""

    block: str
    name: str
    at: Position


class Diagnostic(NamedTuple):
    code: str
    message: str
    hint: str | None = None
    at: Position | None = None
    layer: str | None = None
    calls: tuple[Call, ...] = ()  # innermost first

    @property
    def severity(self) -> Severity:
        return "warning" if self.code in codes.WARNINGS else "note" if self.code in codes.NOTES else "error"

    @property
    def file(self) -> str | None:
        return self.at.source.name if self.at else None

    @property
    def line(self) -> int | None:
        return (self.at.line or None) if self.at else None

    @property
    def column(self) -> int | None:
        return (self.at.column or None) if self.at else None

    def __str__(self) -> str:
        return f"{f'{self.at}: ' if self.at else ''}{self.severity} {self.code}: {self.message}"

    def to_dict(self) -> dict[str, object]:
        keys = ("severity", "code", "message", "hint", "file", "line", "column", "layer")
        calls = [
            {"block": block, "name": name, "file": at.source.name, "line": at.line or None, "column": at.column or None}
            for block, name, at in self.calls
        ]
        return {key: getattr(self, key) for key in keys} | {"calls": calls}


class Fault(Exception):
    """Something wrong with the source."""

    def __init__(self, code: str, message: str, hint: str | None = None, at: Position | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.at = at

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, self.message, self.hint, self.at)

    def diagnostic(self, at: Position | None = None) -> Diagnostic:
        return Diagnostic(self.code, self.message, self.hint, self.at or at)


class UsageError(Fault):
    """Something wrong with the request rather than the source: exit status 2."""


class PastLimit(Exception):
    """Ends a build. It is no `Fault`, so that the code that recovers from faults lets it through."""


def quoted(text: object) -> str:
    """A user's word inside a message, short enough to read."""
    text = str(text)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def listed(words: Iterable[object], last: str = "and") -> str:
    *rest, final = [str(word) for word in words] or ["none"]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def nearest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    from difflib import get_close_matches  # only a broken source pays for the import
    from itertools import islice

    by_lower_case = {name.lower(): name for name in islice(known, 500) if len(name) <= 60}
    return [by_lower_case[match] for match in get_close_matches(word[:60].lower(), by_lower_case, count)]


def did_you_mean(word: str, known: Iterable[str], otherwise: str | None = None, count: int = 1) -> str | None:
    matches = nearest(word, known, count)
    return f"did you mean {listed(map(quoted, matches), 'or')}?" if matches else otherwise
