"""Reads the values of a section as Darknet does, and says where that is not what the file seems to mean."""

import re
from collections.abc import Collection
from fractions import Fraction

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.quantities import POINTED_THOUSANDS
from ...spec.parsing.hints import lookalike_hint
from ..limits import parse_integer
from .syntax import CfgSection

_INTEGER = re.compile(r"[+-]?[0-9]+")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,18}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?")
# Keys of Darknet that look like a misspelling of another.
_LOOKALIKE_KEYS = frozenset(("batch", "scale", "scales", "side", "max", "map", "group_id", "pad", "class_scale"))
_KEYS_OF_OTHER_FRAMEWORKS = {
    "kernel": "size",
    "kernel_size": "size",
    "pool_size": "size",
    "bn": "batch_normalize",
    "batchnorm": "batch_normalize",
    "batch_norm": "batch_normalize",
    "nc": "classes",
    "num_classes": "classes",
    "units": "output",
    "out_features": "output",
    "out_channels": "filters",
}
_SHORTEST_KEY_TO_GUESS = 4  # too many words are one typo away from a shorter key


class SectionOptions:
    """The options of one section, during one build. A wrong value raises a `SourceError`."""

    def __init__(self, section: CfgSection, builder: Builder) -> None:
        self._section = section
        self._builder = builder

    def __contains__(self, key: str) -> bool:
        return key in self._section.options

    def text(self, key: str, default: str = "") -> str:
        if key not in self:
            return default
        first = self._section.options[key]
        if repeated := self._section.repeated_options.get(key):
            message = f"Darknet reads the first {key}, {quoted(first.value)} on line {first.at.line}, and not this one"
            self._builder.note(message, "keep one of them", repeated.at)
        return first.value

    def word(self, key: str, default: str) -> str:
        """Reads a word as Darknet compares it, which is together with any comment after it."""
        if key not in self:
            return default
        return self.text(key) + "".join(self._section.options[key].comment.split())

    def integer(self, key: str, default: int, minimum: int | None = 0) -> int:
        if key not in self:
            return default
        value = self._parse_integer(key, self.text(key))
        if minimum is not None and value < minimum:
            message = f"{key} must be at least {minimum}, but is {value}"
            raise SourceError(Code.BAD_VALUE, message, at=self._section.span_of(key))
        return value

    def count(self, key: str, default: int = 1) -> int:
        """Reads a whole number from 1."""
        return self.integer(key, default, minimum=1)

    def flag(self, key: str) -> bool:
        return self.integer(key, 0, minimum=None) != 0

    def integers(self, key: str) -> list[int]:
        """Reads a list that the section must have."""
        if key not in self:
            message = f"[{self._section.name}] needs {key}"
            raise SourceError(Code.MISSING_OPTION, message, f"add a line such as {key}=-1")
        return [self._parse_integer(key, text) for text in self.text(key).split(",")]

    def decimal(self, key: str, default: Fraction) -> Fraction:
        """Reads a constant that changes no figure. As with C's `atof`, a text that starts with no number is 0."""
        if key not in self:
            return default
        number = _DECIMAL.match(self.text(key))
        return Fraction(number[0] if number else 0)

    def not_understood(self, **defaults: int) -> tuple[tuple[str, str], ...]:
        """Lists those of the keys that differ from their defaults, for a layer that has no option for them."""
        changed = [key for key, default in defaults.items() if self.decimal(key, Fraction(default)) != default]
        return tuple((key, self.text(key)) for key in changed)

    def check_spelling(self, keys: Collection[str]) -> None:
        """Refuses a misspelling of one of the keys. Darknet would skip it, and build another network than was meant."""
        absent = [key for key in keys if key not in self]
        for written, option in self._section.options.items():
            if written in keys or written in _LOOKALIKE_KEYS:
                continue
            word = _KEYS_OF_OTHER_FRAMEWORKS.get(written, written).lower()
            for key in absent:
                if _is_within_one_typo(word, key):
                    message = f"Darknet does not read {quoted(written)}, so [{self._section.name}] has no {key}"
                    raise SourceError(Code.UNKNOWN_OPTION, message, f"write {key}", option.key_at)

    def _parse_integer(self, key: str, text: str) -> int:
        """Reads the digits at the start of a text, as C's `atoi` does."""
        at = self._section.span_of(key)
        digits = _INTEGER.match(text)
        if not digits or lookalike_hint(text):
            message = f"{key} must be a whole number, but is {quoted(text)}"
            raise SourceError(Code.BAD_VALUE, message, _not_an_integer_hint(text), at)
        value = parse_integer(digits[0], at)
        unread = text[digits.end() :]
        if unread.strip(".0") or POINTED_THOUSANDS.fullmatch(text):
            message = f"Darknet reads {quoted(f'{key}={text}')} as {value}"
            self._builder.note(message, "it stops at the first character that is no digit", at)
        return value


def _not_an_integer_hint(text: str) -> str:
    if hint := lookalike_hint(text):
        return hint
    if text.startswith(("'", '"')):
        return "Darknet reads no quotes"
    return "Darknet reads digits, and no formula"


def _is_within_one_typo(word: str, key: str) -> bool:
    """Whether a word is the key, or has one letter more, less, wrong or out of place."""
    if word == key:
        return True
    if abs(len(word) - len(key)) > 1 or len(key) < _SHORTEST_KEY_TO_GUESS:
        return False
    return not _deletions(word).isdisjoint(_deletions(key))


def _deletions(word: str) -> set[str]:
    """Lists a word, and what is left of it without each one of its letters."""
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}
