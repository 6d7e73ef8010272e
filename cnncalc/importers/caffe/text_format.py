"""Parses the text format of Protocol Buffers, without a schema, into messages that keep their spans."""

import re
from collections.abc import Iterator

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import SourceFile, Span
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from .messages import ProtoMessage

_TOKEN = re.compile(
    r"""
    (?: \s++ | \#.*+ )*+  # spaces and comments before the token
    (?: (?P<word> [A-Za-z0-9_.+-]++ )
      | (?P<string> "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' )
      | ( . | \Z )
    )
    """,
    re.VERBOSE,
)
_ESCAPED_QUOTE_OR_BACKSLASH = re.compile(r"""\\(["'\\])""")
_END_OF_FILE = ""
_CLOSERS = {"{": "}", "<": ">"}
_HINTS_BY_TOKEN = {
    '"': "the quote is not closed on its line",
    "'": "the quote is not closed on its line",
    "}": "look for a brace too many",
    "/": "comments start with #",
}


def parse_text_format(file: SourceFile) -> ProtoMessage:
    """Parses a whole file, or raises a `SourceError`."""
    message = ProtoMessage(Span(file, 1, 1), "the network")
    _TextFormatParser(file).read_fields(message, _END_OF_FILE, depth=0)
    return message


def _tokens(file: SourceFile) -> Iterator[tuple[str, Scalar]]:
    """Yields each token with its kind, which is "word", "string", `_END_OF_FILE`, or else the token's own text."""
    text = file.text
    line = 1
    line_start = 0
    for count, match in enumerate(_TOKEN.finditer(text)):
        start, end = match.span(match.lastindex or 0)
        line_breaks = text.count("\n", match.start(), start)
        if line_breaks:
            line += line_breaks
            line_start = text.rfind("\n", match.start(), start) + 1
        token = Scalar(file, line, start - line_start + 1, text[start:end], line, end - line_start + 1)
        if count > limits.VALUES:
            raise SourceError(Code.LIMIT, f"the file has more than {limits.VALUES:,} words and signs", at=token)
        yield match.lastgroup or token.text, token


class _TextFormatParser:
    """A recursive-descent parser that looks one token ahead."""

    def __init__(self, file: SourceFile) -> None:
        self._tokens = _tokens(file)
        self._kind, self._token = next(self._tokens)

    def read_fields(self, message: ProtoMessage, closer: str, depth: int) -> None:
        """Reads fields into a message, and stops before its closing sign."""
        if depth > limits.NESTING:
            raise SourceError(Code.LIMIT, f"the file is nested more than {limits.NESTING} deep", at=message)
        while self._kind != closer:
            if self._kind == _END_OF_FILE:
                raise _unclosed_error(message)
            name = self._read_name()
            if depth > 0 and self._kind in _CLOSERS and _is_misplaced_layer(name.text, message):
                raise _unclosed_error(message)
            for value in self._read_values(name, depth):
                message.fields.setdefault(name.text.lower(), []).append(value)
            self._take(",", ";")

    def _read_name(self) -> Scalar:
        """Reads a field's name and its colon, which may be left out before a message or a list."""
        if self._kind != "word" or not self._token.text.isidentifier():
            raise self._syntax_error("the name of a field")
        name = self._advance()
        if not self._take(":") and self._kind not in ("{", "<", "["):
            raise self._syntax_error(f"a colon or a brace after {quoted(name.text)}")
        return name

    def _read_values(self, name: Scalar, depth: int) -> list[Scalar | ProtoMessage]:
        """Reads one value, or a list of them in brackets."""
        if not self._take("["):
            return [self._read_value(name, depth)]
        values = []
        while not self._take("]"):
            values.append(self._read_value(name, depth))
            if not self._take(",") and self._kind != "]":
                raise self._syntax_error("a comma or ]")
        return values

    def _read_value(self, name: Scalar, depth: int) -> Scalar | ProtoMessage:
        if self._kind in _CLOSERS:
            return self._read_message(name, depth)
        if self._kind == "word":
            word = self._advance()
            return _field_value(name, word.text, word)
        if self._kind == "string":
            return self._read_strings(name)
        raise self._syntax_error(f"a value for {quoted(name.text)}")

    def _read_message(self, name: Scalar, depth: int) -> ProtoMessage:
        message = ProtoMessage(name, name.text.lower())
        opener = self._advance()
        self.read_fields(message, _CLOSERS[opener.text], depth + 1)
        closer = self._advance()
        message.end_line = closer.end_line
        message.end_column = closer.end_column
        return message

    def _read_strings(self, name: Scalar) -> Scalar:
        """Reads strings that follow each other, which are one value."""
        strings = []
        while self._kind == "string":
            strings.append(self._advance())
        text = "".join([string.text[1:-1] for string in strings])
        return _field_value(name, _ESCAPED_QUOTE_OR_BACKSLASH.sub(r"\1", text), strings[-1])

    def _advance(self) -> Scalar:
        """Moves on by one token, and returns the one that it passed."""
        token = self._token
        self._kind, self._token = next(self._tokens)
        return token

    def _take(self, *kinds: str) -> bool:
        """Passes the next token if it is of one of these kinds, and says whether it was."""
        if self._kind not in kinds:
            return False
        self._advance()
        return True

    def _syntax_error(self, expected: str) -> SourceError:
        text = self._token.text
        if self._kind == _END_OF_FILE:
            actual = "ended"
        elif text.isprintable():
            actual = quoted(text)
        else:
            actual = f"the character U+{ord(text[0]):04X}"
        message = f"the text does not parse: it needs {expected}, but has {actual}"
        hint = lookalike_hint(text) or _HINTS_BY_TOKEN.get(text, "a field is name: value, or name { fields }")
        return SourceError(Code.SYNTAX, message, hint, self._token)


def _field_value(name: Scalar, text: str, last_token: Scalar) -> Scalar:
    return Scalar(name.file, name.line, name.column, text, last_token.end_line, last_token.end_column)


def _is_misplaced_layer(name: str, outer: ProtoMessage) -> bool:
    """Whether a layer starts where none can, which shows that the message around it lacks its closing brace."""
    if name not in ("layer", "layers"):
        return False
    is_in_solver = outer.name.endswith("net_param")
    is_oldest_format = outer.name == "layers" and name == "layer"
    return not is_in_solver and not is_oldest_format


def _unclosed_error(unclosed: ProtoMessage) -> SourceError:
    message = f"the brace of this {unclosed.name} is not closed"
    return SourceError(Code.SYNTAX, message, "a } is missing here or inside", unclosed)
