"""The working behind each figure, from the same code that produced it."""

from typing import NamedTuple

from .notation import NUMBERS, WORDS
from .traced import Term, term_of


class Statement(NamedTuple):
    label: str
    term: Term | None = None
    note: str = ""

    @property
    def text(self) -> str:
        return "; ".join(filter(None, (self.term and NUMBERS.equation(self.term), self.note)))

    @property
    def formula(self) -> str:
        """The same in words."""
        return WORDS.write(self.term) if self.term and self.term.operator else ""


class _Working:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.known: dict[Term, str] = {}

    def state(self, label: str, value: int, note: str = "", name: str | None = None) -> None:
        """From here on, `value` shows as a number called `name`. Axes that work out alike share a line."""
        term = term_of(value)
        self.add(Statement(label, term.collapsed(self.known), note))
        if term.operator:
            self.known.setdefault(term, name or label)

    def add(self, statement: Statement) -> None:
        for index, earlier in enumerate(self.statements):
            (axis, _, what), (other, _, other_what) = (each.label.partition(": ") for each in (statement, earlier))
            spatial = axis in ("height", "width") and other.startswith(("depth", "height"))
            if spatial and what == other_what and (statement[1:] == earlier[1:] or statement.text == earlier.text):
                self.statements[index] = earlier._replace(label=f"{other}, {statement.label}")
                return
        self.statements.append(statement)
