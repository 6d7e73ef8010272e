"""Protocol Buffers' text format, read without a schema into nodes that keep their positions."""

import re
from collections.abc import Collection, Iterator

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, listed, quoted
from ...core.spans import SourceFile, Span
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from ..limits import parse_integer

_TOKEN = re.compile(
    r"""(?:\s++|\#.*+)*+(?:(?P<word>[A-Za-z0-9_.+-]++)|(?P<string>"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')|(.|\Z))"""
)
# Fields, mostly of forks, that say how to compute and not what.
_TUNING = re.compile(r"engine|mem_param|global_grad_scale|(?:default_)?(?:forward|backward)_(?:type|math)")
_CLOSERS = {"{": "}", "<": ">"}
_FLAGS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


class Message(Span):
    """Fields by their names in lower case. A value stands at the place of its name."""

    __slots__ = ("fields", "name")

    def __init__(self, at: Span, name: str) -> None:
        super().__init__(at.file, at.line, at.column)
        self.name = name
        self.fields: dict[str, list[Scalar | Message]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def place(self, *names: str) -> Span:
        return next((self.fields[name][0] for name in names if name in self.fields), self)

    def check_fields(self, known: Collection[str]) -> None:
        if name := next((name for name in self.fields if name not in known and not _TUNING.fullmatch(name)), None):
            hint = did_you_mean(name, known, f"it has {listed(known)}")
            raise SourceError(Code.UNKNOWN_OPTION, f"{self.name} has no field {quoted(name)}", hint, self.place(name))

    def messages(self, name: str) -> list["Message"]:
        values = self.fields.get(name, [])
        if wrong := next((each for each in values if isinstance(each, Scalar)), None):
            raise SourceError(Code.STRUCTURE, f"{name} must hold fields in braces", f"write {name} {{ ... }}", wrong)
        return values  # type: ignore[return-value]

    def scalars(self, name: str) -> list[Scalar]:
        values = self.fields.get(name, [])
        if wrong := next((each for each in values if isinstance(each, Message)), None):
            raise SourceError(Code.STRUCTURE, f"{name} takes a value, not braces", f"write {name}: ...", wrong)
        return values  # type: ignore[return-value]

    def message(self, name: str, known: str | None = None) -> "Message":
        """Empty if it is absent. `known` lists the fields that it may have."""
        message = self.messages(name)[0] if self._has_one(name) else Message(self, name)
        if known is not None:
            message.check_fields(known.split())
        return message

    def texts(self, name: str) -> list[str]:
        return [each.text for each in self.scalars(name)]

    def text(self, name: str, default: str = "") -> str:
        return self.texts(name)[0] if self._has_one(name) else default

    def numbers(self, name: str, least: int | None = None) -> list[int]:
        return [_integer(name, each, least) for each in self.scalars(name)]

    def number(self, name: str, default: int | None = None, least: int | None = None) -> int:
        if self._has_one(name):
            return self.numbers(name, least)[0]
        if default is None:
            raise SourceError(
                Code.MISSING_OPTION, f"{self.name} needs {name}", f"add {name}: to {self.name} {{ }}", self
            )
        return default

    def choice(self, name: str, choices: str, default: str = "") -> str:
        """The default is otherwise the first of the choices. They may also be given by number, from 0."""
        words = choices.split()
        text = self.text(name, default or words[0])
        if word := next((each for index, each in enumerate(words) if text.upper() in (each, str(index))), None):
            return word
        message = f"{name} must be {listed(words, 'or')}, but is {quoted(text)}"
        raise SourceError(Code.BAD_VALUE, message, did_you_mean(text, words), self.place(name))

    def flag(self, name: str, default: bool = False) -> bool:
        text = self.text(name, str(default))
        if text.lower() not in _FLAGS:
            raise SourceError(
                Code.BAD_VALUE, f"{name} must be true or false, but is {quoted(text)}", at=self.place(name)
            )
        return _FLAGS[text.lower()]

    def _has_one(self, name: str) -> bool:
        values = self.fields.get(name, ())
        if len(values) > 1:
            message = f"{name} is already given on line {values[0].line}"
            raise SourceError(Code.DUPLICATE_KEY, message, "keep one of them", values[1])
        return bool(values)


def _integer(name: str, value: Scalar, least: int | None) -> int:
    text = value.text
    if re.fullmatch(r"0[0-7]{1,18}|0[xX][0-9a-fA-F]{1,14}", text):  # Protocol Buffers read these as C does
        number = int(text, 16 if text[1] in "xX" else 8)
    elif re.fullmatch(r"[+-]?[0-9]+", text):
        number = parse_integer(text, value)
    else:
        raise SourceError(
            Code.BAD_VALUE, f"{name} must be a whole number, but is {quoted(text)}", lookalike_hint(text), value
        )
    if least is not None and number < least:
        raise SourceError(Code.BAD_VALUE, f"{name} must be at least {least}, but is {number}", at=value)
    return number


class _Parser:
    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.tokens = self._tokens()
        self.kind, self.token = next(self.tokens)

    def _tokens(self) -> Iterator[tuple[str, Scalar]]:
        """Each with its kind: word, string, or the sign itself, which is empty at the end."""
        source, text = self.source, self.source.text
        line, line_start, offset = 1, 0, 0
        for count, match in enumerate(_TOKEN.finditer(text)):
            start = match.start(match.lastindex or 0)
            if breaks := text.count("\n", offset, start):
                line, line_start = line + breaks, text.rfind("\n", offset, start) + 1
            offset = match.end()
            token = Scalar(source, line, start - line_start + 1, text[start:offset])
            if count > limits.VALUES:
                raise SourceError(Code.LIMIT, f"the file has more than {limits.VALUES:,} words and signs", at=token)
            yield match.lastgroup or token.text, token

    def take(self, *kinds: str) -> Scalar | None:
        if self.kind not in kinds:
            return None
        token = self.token
        self.kind, self.token = next(self.tokens)
        return token

    def fields(self, message: Message, closer: str, depth: int) -> Message:
        if depth > limits.NESTING:
            raise SourceError(Code.LIMIT, f"the file is nested more than {limits.NESTING} deep", at=message)
        while self.kind != closer:
            if not self.kind:
                raise _unclosed(message)
            name = self.take("word")
            if name is None or not name.text.isidentifier():
                raise self.unexpected("the name of a field", name)
            if not self.take(":") and self.kind not in ("{", "<", "["):
                raise self.unexpected(f"a colon or a brace after {quoted(name.text)}")
            if depth and self.kind in _CLOSERS and _is_stray_layer(name.text, message):
                raise _unclosed(message)
            if values := self.values(name, depth):
                message.fields.setdefault(name.text.lower(), []).extend(values)
            self.take(",", ";")
        return message

    def values(self, name: Scalar, depth: int) -> list[Scalar | Message]:
        if not self.take("["):
            return [self.value(name, depth)]
        values = []
        while not self.take("]"):
            values.append(self.value(name, depth))
            if not self.take(",") and self.kind != "]":
                raise self.unexpected("a comma or ]")
        return values

    def value(self, name: Scalar, depth: int) -> Scalar | Message:
        if opener := self.take(*_CLOSERS):
            message = self.fields(Message(name, name.text.lower()), _CLOSERS[opener.text], depth + 1)
            self.take(self.kind)
            return message
        if word := self.take("word"):
            return Scalar(name.file, name.line, name.column, word.text)
        parts = []
        while string := self.take("string"):
            parts.append(re.sub(r"""\\(["'\\])""", r"\1", string.text[1:-1]))
        if not parts:
            raise self.unexpected(f"a value for {quoted(name.text)}")
        return Scalar(name.file, name.line, name.column, "".join(parts))

    def unexpected(self, wanted: str, token: Scalar | None = None) -> SourceError:
        token = token or self.token
        found = quoted(token.text) if token.text.isprintable() else f"the character U+{ord(token.text[0]):04X}"
        hints = {
            '"': "the quote is not closed on its line",
            "}": "look for a brace too many",
            "/": "comments start with #",
        }
        hint = lookalike_hint(token.text) or hints.get(token.text.replace("'", '"'))
        message = f"the text does not parse: it needs {wanted}, but has {found if token.text else 'ended'}"
        return SourceError(Code.SYNTAX, message, hint or "a field is name: value, or name { fields }", token)


def _is_stray_layer(name: str, outer: Message) -> bool:
    """Only a solver's network holds layers, and in the oldest format `layers` holds a `layer`."""
    may_hold = outer.name.endswith("net_param") or (outer.name, name) == ("layers", "layer")
    return name in ("layer", "layers") and not may_hold


def _unclosed(message: Message) -> SourceError:
    return SourceError(
        Code.SYNTAX, f"the brace of this {message.name} is not closed", "a } is missing here or inside", message
    )


def parse(source: SourceFile) -> Message:
    """Raises a `SourceError`."""
    return _Parser(source).fields(Message(Span(source, 1, 1), "the network"), "", 0)
