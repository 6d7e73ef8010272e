"""Darknet's syntax: sections of key=value lines, read as its own parser reads them."""

import re
from collections.abc import Callable, Collection
from fractions import Fraction

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.spans import SourceFile, Span
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from ..tables import whole_number

_LINE = re.compile(r"^[^\S\n]*([^\s#;].*)", re.MULTILINE)
_HEADER = re.compile(r"\[(\w+)\]")
_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_INTEGER = re.compile(r"[+-]?[0-9]+")
_COMMENT = re.compile(r"[#;]|//")
_MOST_KEYS = 1_000
# Keys that change no figure, but look like a misspelling of one that does.
_HARMLESS = frozenset(("batch", "scale", "scales", "side", "max", "map", "group_id", "pad", "class_scale"))
_IN_OTHER_FRAMEWORKS = {
    **dict.fromkeys(("kernel", "kernel_size", "pool_size"), "size"),
    **dict.fromkeys(("bn", "batchnorm", "batch_norm"), "batch_normalize"),
    **dict.fromkeys(("nc", "num_classes"), "classes"),
    **dict.fromkeys(("units", "out_features"), "output"),
    "out_channels": "filters",
}


class Section:
    def __init__(self, name: str, at: Span) -> None:
        self.name = name
        self.at = at
        self.options: dict[str, Scalar] = {}  # a value, at the place of its key
        self.repeated: dict[str, Scalar] = {}  # a later, different value, which Darknet never reads
        self.faults: list[SourceError] = []

    def place(self, key: str) -> Span:
        return self.options.get(key, self.at)


class Options:
    """One reading of a section. `note` is told where Darknet reads something other than what seems written."""

    def __init__(self, section: Section, note: Callable[[SourceError], None]) -> None:
        self.section = section
        self.note = note

    def text(self, key: str, default: str = "") -> str:
        value = self.section.options.get(key)
        if value is None:
            return default
        if later := self.section.repeated.get(key):
            message = f"Darknet reads the first {key}, {quoted(value.text)} on line {value.line}, and not this one"
            self.note(SourceError(Code.ASSUMED, message, "keep one of them", later))
        return value.text

    def number(self, key: str, default: int, least: int | None = 0) -> int:
        if key not in self.section.options:
            return default
        value = self._integer(key, self.text(key))
        if least is not None and value < least:
            raise SourceError(
                Code.BAD_VALUE, f"{key} must be at least {least}, but is {value}", at=self.section.place(key)
            )
        return value

    def count(self, key: str, default: int = 1) -> int:
        return self.number(key, default, least=1)

    def flag(self, key: str) -> bool:
        return self.number(key, 0, least=None) != 0

    def numbers(self, key: str) -> list[int]:
        if key not in self.section.options:
            raise SourceError(Code.MISSING_OPTION, f"[{self.section.name}] needs {key}", f"add a line such as {key}=-1")
        return [self._integer(key, each) for each in self.text(key).split(",")]

    def rate(self, key: str) -> Fraction | None:
        text = self.text(key)
        return Fraction(text) if re.fullmatch(r"0?\.[0-9]{1,20}|0", text) else None

    def check_spelling(self, keys: Collection[str]) -> None:
        """Darknet passes over a key that it does not know, and builds another network than was meant."""
        absent = [key for key in keys if key not in self.section.options]
        for written, at in self.section.options.items():
            if written in keys or written in _HARMLESS:
                continue
            word = _IN_OTHER_FRAMEWORKS.get(written, written).lower()
            if meant := next((key for key in absent if _one_slip_apart(word, key)), None):
                message = f"Darknet does not read {quoted(written)}, so [{self.section.name}] has no {meant}"
                raise SourceError(Code.UNKNOWN_OPTION, message, f"write {meant}", at)

    def _integer(self, key: str, text: str) -> int:
        at = self.section.place(key)
        match = _INTEGER.match(text)
        if not match or lookalike_hint(text):
            hint = "Darknet reads no quotes" if text[:1] in ("'", '"') else "Darknet reads digits, and no formula"
            message = f"{key} must be a whole number, but is {quoted(text)}"
            raise SourceError(Code.BAD_VALUE, message, lookalike_hint(text) or hint, at)
        value, rest = whole_number(match[0], at), text[match.end() :]
        if rest.strip(".0"):
            hint = "it stops at the first character that is no digit"
            self.note(SourceError(Code.ASSUMED, f"Darknet reads {quoted(f'{key}={text}')} as {value}", hint, at))
        return value


def _one_slip_apart(written: str, key: str) -> bool:
    """A letter more, less, wrong or out of place."""
    if written == key or abs(len(written) - len(key)) > 1 or len(key) < 4:
        return written == key
    return not _shortened(written).isdisjoint(_shortened(key))


def _shortened(word: str) -> set[str]:
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}


def parse(source: SourceFile) -> list[Section]:
    """Raises a `SourceError` where there is nothing to go on with."""
    sections: list[Section] = []
    line, offset = 1, 0
    for count, match in enumerate(_LINE.finditer(source.text)):
        line, offset = line + source.text.count("\n", offset, match.start()), match.start()
        at = Span(source, line, match.start(1) - offset + 1)
        if count > limits.VALUES or len(sections) > limits.LAYERS:
            raise SourceError(
                Code.LIMIT, f"the file has more than {limits.VALUES:,} lines or {limits.LAYERS:,} sections", at=at
            )
        text, *comment = _COMMENT.split("".join(match[1].split()), maxsplit=1)
        if header := _HEADER.fullmatch(text):
            sections.append(Section(header[1].lower(), at))
        elif text.startswith(("[", "［", "【")) or (text.endswith("]") and "=" not in text):
            # It keeps its place, so that the indexes of later sections hold.
            sections.append(Section("", at))
            hint = lookalike_hint(text) or "a section starts with a line such as [convolutional]"
            sections[-1].faults.append(
                SourceError(Code.SYNTAX, f"{quoted(text)} is not the name of a section", hint, at)
            )
        elif sections and len(sections[-1].options) >= _MOST_KEYS:
            raise SourceError(Code.LIMIT, f"a section has more than {_MOST_KEYS:,} keys", at=at)
        elif sections and text:
            _read_option(sections[-1], text, "".join(comment), at)
        elif text:
            raise SourceError(
                Code.SYNTAX, f"{quoted(text)} stands before the first section", "start the file with [net]", at
            )
    return sections


def _read_option(section: Section, text: str, comment: str, at: Span) -> None:
    key, equals, value = text.partition("=")
    if key in ("layers", "from") and "," in comment:
        message = f"Darknet reads what follows the comma in this comment as one more index of {key}"
        section.faults.append(SourceError(Code.SYNTAX, message, "give the comment a line of its own", at))
    elif equals and _KEY.fullmatch(key):
        scalar = Scalar(at.file, at.line, at.column, value)
        if section.options.setdefault(key, scalar).text != value:
            section.repeated.setdefault(key, scalar)
    # Lists of anchors and steps are often wrapped. Darknet passes over the rest, which bears on no figure.
    elif text.strip("0123456789,.") and len(section.faults) <= limits.DIAGNOSTICS:
        hint = "write key=value, or start a comment with #" if "：" in text else lookalike_hint(text)
        message = f"{quoted(at.first_line_text.strip())} is not key=value, so Darknet would pass over it"
        section.faults.append(
            SourceError(Code.SYNTAX, message, hint or "write key=value, or start a comment with #", at)
        )
