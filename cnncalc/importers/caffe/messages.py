"""A message of Protocol Buffers. There is no schema, so a field's type is checked when it is read."""

import re
from collections.abc import Collection, Sequence

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, listed, quoted
from ...core.options import Real, exact_number
from ...core.spans import Span
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from ..limits import parse_integer

# Fields, mostly of forks, that say how to compute and not what.
_TUNING_FIELD = re.compile(r"engine|mem_param|global_grad_scale|(?:default_)?(?:forward|backward)_(?:type|math)")
_FLAGS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_OCTAL = re.compile(r"0[0-7]{1,18}")
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,14}")
_DECIMAL = re.compile(r"[+-]?[0-9]+")
_REAL = re.compile(r"([+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?|inf|infinity))f?", re.IGNORECASE)


class ProtoMessage(Span):
    """Fields by their names in lower case. The span of a value starts at its field's name."""

    __slots__ = ("fields", "name")

    def __init__(self, at: Span, name: str) -> None:
        super().__init__(at.file, at.line, at.column, at.end_line, at.end_column)
        self.name = name
        self.fields: dict[str, list[Scalar | ProtoMessage]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def span_of(self, *names: str) -> Span:
        """Gives the span of the first of these fields that is present, or else that of the whole message."""
        for name in names:
            if name in self.fields:
                return self.fields[name][0]
        return self

    def unknown_fields(self, known: Collection[str]) -> list[str]:
        return [name for name in self.fields if name not in known and not _TUNING_FIELD.fullmatch(name)]

    def check_fields(self, known: Collection[str]) -> None:
        """Raises an error for the first field that is not known."""
        for name in self.unknown_fields(known):
            hint = did_you_mean(name, known, f"it has {listed(known)}")
            raise SourceError(Code.UNKNOWN_OPTION, f"{self.name} has no field {quoted(name)}", hint, self.span_of(name))

    # Repeated fields

    def messages(self, name: str) -> list["ProtoMessage"]:
        messages = []
        for value in self.fields.get(name, ()):
            if isinstance(value, Scalar):
                raise SourceError(
                    Code.STRUCTURE, f"{name} must hold fields in braces", f"write {name} {{ ... }}", value
                )
            messages.append(value)
        return messages

    def scalars(self, name: str) -> list[Scalar]:
        scalars = []
        for value in self.fields.get(name, ()):
            if isinstance(value, ProtoMessage):
                raise SourceError(Code.STRUCTURE, f"{name} takes a value, not braces", f"write {name}: ...", value)
            scalars.append(value)
        return scalars

    def texts(self, name: str) -> list[str]:
        return [scalar.text for scalar in self.scalars(name)]

    def integers(self, name: str, minimum: int | None = None) -> list[int]:
        numbers = []
        for scalar in self.scalars(name):
            number = _integer(name, scalar)
            if minimum is not None and number < minimum:
                raise SourceError(Code.BAD_VALUE, f"{name} must be at least {minimum}, but is {number}", at=scalar)
            numbers.append(number)
        return numbers

    # Single fields

    def message(self, name: str, known: Collection[str] | None = None) -> "ProtoMessage":
        """Reads a message, which is empty if it is absent. `known` lists the fields that it may have."""
        if not self._has_single(name):
            return ProtoMessage(self, name)
        message = self.messages(name)[0]
        if known is not None:
            message.check_fields(known)
        return message

    def text(self, name: str, default: str = "") -> str:
        if self._has_single(name):
            return self.texts(name)[0]
        return default

    def integer(self, name: str, default: int | None = None, minimum: int | None = None) -> int:
        """Reads a whole number. Without a default, the field is required."""
        if self._has_single(name):
            return self.integers(name, minimum)[0]
        if default is None:
            hint = f"add {name}: to {self.name} {{ }}"
            raise SourceError(Code.MISSING_OPTION, f"{self.name} needs {name}", hint, self)
        return default

    def choice(self, name: str, choices: Sequence[str], default: str) -> str:
        """Reads an enum, which is written as a word or as its position among the choices."""
        text = self.text(name, default)
        for position, choice in enumerate(choices):
            if text.upper() in (choice, str(position)):
                return choice
        message = f"{name} must be {listed(choices, 'or')}, but is {quoted(text)}"
        raise SourceError(Code.BAD_VALUE, message, did_you_mean(text, choices), self.span_of(name))

    def flag(self, name: str, default: bool = False) -> bool:
        text = self.text(name, str(default))
        flag = parse_flag(text)
        if flag is None:
            message = f"{name} must be true or false, but is {quoted(text)}"
            raise SourceError(Code.BAD_VALUE, message, at=self.span_of(name))
        return flag

    def _has_single(self, name: str) -> bool:
        """Whether a field is present. It is an error if it is repeated."""
        values = self.fields.get(name, ())
        if len(values) > 1:
            message = f"{name} is already given on line {values[0].line}"
            raise SourceError(Code.DUPLICATE_KEY, message, "keep one of them", values[1])
        return bool(values)


def _integer(name: str, scalar: Scalar) -> int:
    """Converts a whole number, which Protocol Buffers write as C does."""
    text = scalar.text
    if _OCTAL.fullmatch(text):
        return int(text, base=8)
    if _HEXADECIMAL.fullmatch(text):
        return int(text, base=16)
    if _DECIMAL.fullmatch(text):
        return parse_integer(text, scalar)
    message = f"{name} must be a whole number, but is {quoted(text)}"
    raise SourceError(Code.BAD_VALUE, message, lookalike_hint(text), scalar)


def parse_flag(text: str) -> bool | None:
    """Converts true or false, in any of their spellings. None if the text is neither."""
    return _FLAGS.get(text.lower())


def parse_real(text: str) -> Real | None:
    """Converts a number such as 0.5, 1e-5 or 2.f. None if the text is no number."""
    match = _REAL.fullmatch(text)
    if match is None:
        return None
    return exact_number(float(match[1]))
