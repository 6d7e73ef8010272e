"""Pieces of Python: expressions with holes, safe names, and lines that fit."""

import keyword
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple
from unicodedata import normalize

from ...core.names import UniqueNames
from ...render.text import printable
from ..templates import Slot

WIDTH = 88


class Keyword(NamedTuple):
    """An argument after others, which is left out where it has its default."""

    name: str
    slot: Slot


# A number stands for that one of the tensors that the expression is applied to.
Expression = tuple[str | int | Slot | Keyword, ...]


class Operation(NamedTuple):
    """What a layer comes to, or a piece of that. It has the constructor of a module, an expression, or both."""

    module: Expression | None = None
    expression: Expression | None = None
    tensors: tuple[str, ...] = ()  # the module's weights and buffers, in the layer's order
    suffix: str = ""  # of its name, where a layer has several modules

    @property
    def pieces(self) -> Expression:
        return (*(self.module or ()), *(self.expression or ()))

    @property
    def slots(self) -> list[Slot]:
        slots = (each.slot if isinstance(each, Keyword) else each for each in self.pieces)
        return list(dict.fromkeys(each for each in slots if isinstance(each, Slot)))

    @property
    def form(self) -> Hashable:
        return tuple(each.name if isinstance(each, Slot | Keyword) else each for each in self.pieces)


def call(function: str, *arguments: str | int | Slot | Expression, **keywords: Slot) -> Expression:
    pieces: list[str | int | Slot | Keyword] = [f"{function}("]
    for index, argument in enumerate(arguments):
        pieces += [", "] * bool(index) + list(argument if isinstance(argument, tuple) else [argument])
    return (*pieces, *(Keyword(*pair) for pair in keywords.items()), ")")


def method(name: str, *arguments: str | int | Slot | Expression) -> Expression:
    return (0, *call(f".{name}", *arguments))


def literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, Fraction):
        return repr(float(value))
    return f'"{value}"' if isinstance(value, str) else repr(value)


def value_of(slot: Slot) -> str:
    return str(slot.term) if slot.term else literal(slot.value)


def spell(code: Expression, tensors: Sequence[str] = (), say: Callable[[Slot], str] = value_of) -> str:
    text = ""
    for piece in code:
        if isinstance(piece, Keyword):
            text += "" if piece.slot.is_default else f"{', ' * (text[-1] != '(')}{piece.name}={say(piece.slot)}"
        else:
            text += tensors[piece] if isinstance(piece, int) else say(piece) if isinstance(piece, Slot) else piece
    return text


def spaced_slices(text: str) -> str:
    """PEP 8 puts spaces around the colon of a slice whose bounds are more than numbers."""

    def spaced(match: re.Match[str]) -> str:
        return " : ".join(match[0].split(":")).strip() if "self." in match[0] else match[0]

    return re.sub(r"(?<=, )[\w .*-]*:[\w .*:-]*", spaced, text)


class Identifiers(UniqueNames):
    def __init__(self, reserved: Iterable[str] = (), separator: str = "_") -> None:
        super().__init__(reserved, separator)

    def take(self, wanted: str, fallback: str = "layer") -> str:
        letters = (each if f"a{each}".isidentifier() and each.isprintable() else "_" for each in wanted[:60])
        name = re.sub(r"[\W_]+", "_", normalize("NFKC", "".join(letters))).strip("_")
        if not name.isidentifier():
            name = f"{fallback}_{name}" if name and f"a{name}".isidentifier() else fallback
        return super().take(f"{name}_" if keyword.iskeyword(name) else name)


def docstring(paragraphs: Sequence[str], indent: str = "") -> list[str]:
    from textwrap import wrap

    def escaped(text: str) -> str:
        text = printable(" ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"'))
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)

    lines: list[str] = []
    for text in filter(None, map(escaped, paragraphs)):
        lines += [""] * bool(lines) + wrap(
            text, WIDTH - len(indent) - 6, break_long_words=False, break_on_hyphens=False
        )
    lines = [f'"""{"".join(lines)}"""'] if len(lines) < 2 else [f'"""{lines[0]}', *lines[1:], '"""']
    return [indent + line if line else "" for line in lines]


def fit(line: str, indent: str) -> list[str]:
    """Breaks a long line at its brackets. The line holds no text of the user's but identifiers."""
    if len(indent + line) <= WIDTH or (bracket := _longest_bracket(line)) is None:
        return [indent + line]
    start, end, commas = bracket
    inner, deeper = line[start + 1 : end], indent + "    "
    if len(deeper + inner) <= WIDTH or not commas:
        body = fit(inner, deeper)
    else:
        items = [line[left + 1 : right].strip() for left, right in zip([start, *commas], [*commas, end])]
        body = [each for item in items if item for each in fit(f"{item},", deeper)]
    return [indent + line[: start + 1], *body, *fit(line[end:], indent)]


def _longest_bracket(line: str) -> tuple[int, int, list[int]] | None:
    """Where it opens and closes, and its own commas."""
    brackets, commas, depth, start = [], list[int](), 0, 0
    for match in re.finditer(r"[(\[)\],]", line):
        if match[0] in "([":
            start, commas = (start, commas) if depth else (match.start(), [])
            depth += 1
        elif match[0] == ",":
            commas += [match.start()] * (depth == 1)
        elif depth:
            depth -= 1
            if not depth and match.start() > start + 1:
                brackets.append((start, match.start(), commas))
    return max(brackets, key=lambda each: each[1] - each[0], default=None)
