from collections.abc import Callable
from typing import NamedTuple

from .traced import Term


class Notation(NamedTuple):
    number: Callable[[Term], str] = lambda term: f"{term.value:,}".replace("-", "−")
    minus: str = "−"
    times: tuple[str, str, str] = (" × ", "×", "·")  # outermost, inner, and after a coefficient
    floor: str = "⌊{} / {}⌋"
    ceil: str = "⌈{} / {}⌉"
    power: str = "{}^{}"

    def write(self, term: Term, outermost: bool = True) -> str:
        def operand(index: int, *enclosed: str) -> str:
            each = term.operands[index]
            text = self.write(each, outermost=False)
            return f"({text})" if each.operator in enclosed or (index and text.startswith(self.minus)) else text

        match term.operator:
            case "+":
                return f"{operand(0)} + {operand(1)}"
            case "-":
                return f"{operand(0)} {self.minus} {operand(1, '+', '-')}"
            case "*":
                is_coefficient = term.operands[0] == Term(2) and term.operands[1].name.endswith("padding")
                return (
                    operand(0, "+", "-")
                    + self.times[2 if is_coefficient else 0 if outermost else 1]
                    + operand(1, "+", "-")
                )
            case "negative":
                return self.minus + operand(0, "+", "-")
            case "floor" | "ceil":
                form: str = getattr(self, term.operator)
                return form.format(operand(0, "+", "-"), operand(1, "+", "-", "*", "power"))
            case "power":
                return self.power.format(operand(0, "+", "-", "*"), operand(1, "+", "-", "*"))
        return self.number(term)

    def equation(self, term: Term) -> str:
        result = self.number(Term(term.value))
        return f"{self.write(term)} = {result}" if term.operator else result


NUMBERS = Notation()
WORDS = Notation(lambda term: term.name or NUMBERS.number(term), times=(" × ", " × ", "·"))
