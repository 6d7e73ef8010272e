"""The lines of an explanation."""

from typing import NamedTuple

from .notation import NUMBERS, WORDS
from .traced import Calculation, calculation_of


class Statement(NamedTuple):
    """One line: a figure, how it is calculated, and a remark."""

    label: str  # such as `params`, `height` or `height: padding`
    term: Calculation | None = None
    note: str = ""

    @property
    def text(self) -> str:
        """The calculation in numbers, and the note."""
        equation = NUMBERS.equation(self.term) if self.term else ""
        return "; ".join(part for part in (equation, self.note) if part)

    @property
    def formula(self) -> str:
        """The calculation in words. Empty for a plain number."""
        return WORDS.write(self.term) if self.term and self.term.operator else ""


class StatementList:
    """Collects statements. Later ones refer to earlier results by name, and axes that agree share a line."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.result_names: dict[Calculation, str] = {}

    def state(self, label: str, value: int, note: str = "", name: str | None = None) -> None:
        """Shows how a traced value is calculated. From here on it appears as one number, called `name` or `label`."""
        calculation = calculation_of(value)
        self.add(Statement(label, calculation.abbreviated(self.result_names), note))
        if calculation.operator:
            self.result_names.setdefault(calculation, name or label)

    def add(self, statement: Statement) -> None:
        for index, earlier in enumerate(self.statements):
            if _repeats_for_next_axis(statement, earlier):
                earlier_axes = earlier.label.partition(": ")[0]
                self.statements[index] = earlier._replace(label=f"{earlier_axes}, {statement.label}")
                return
        self.statements.append(statement)


def _repeats_for_next_axis(statement: Statement, earlier: Statement) -> bool:
    axis, _, figure = statement.label.partition(": ")
    earlier_axes, _, earlier_figure = earlier.label.partition(": ")
    is_later_axis = axis in ("height", "width") and earlier_axes.startswith(("depth", "height"))
    return is_later_axis and figure == earlier_figure and statement.text == earlier.text
