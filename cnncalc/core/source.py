"""The text of a user's file, and places in it."""

from functools import cached_property


class Source:
    """A file's name as it is shown, and its text. A source without lines, such as a dict, has no text."""

    def __init__(self, name: str, text: str = "") -> None:
        self.name = name
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Position:
    """Lines and columns count from 1; 0 means that there is none."""

    __slots__ = ("column", "line", "source")

    def __init__(self, source: Source, line: int = 0, column: int = 0) -> None:
        self.source = source
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}" if self.line else self.source.name

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the place alone, and not the part of a file that a subclass holds."""
        return Position, (self.source, self.line, self.column)

    @property
    def source_line(self) -> str:
        lines = self.source.lines
        return lines[self.line - 1] if 0 < self.line <= len(lines) else ""
