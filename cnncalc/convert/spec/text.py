"""Writes values and names as a spec has them."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from ...spec.compiling.spec_file import RESERVED_WORDS
from ...spec.expressions.compiler import CONSTANT_WORDS
from ...spec.expressions.values import BOOLEAN_WORDS

LINE_WIDTH = 120

_NEEDS_NO_QUOTES = re.compile(r"\w(?:[\w ./()+×'-]*[\w.)])?")
_LONGEST_STEP_NAME = 150
_SURROGATES = range(0xD800, 0xE000)
_LARGEST_SHORT_ESCAPE = 0xFFFF


def quote(text: str) -> str:
    """Writes any text on one line, so that it reads back as itself inside brackets too."""
    is_keyword = text.lower() in (*CONSTANT_WORDS, *BOOLEAN_WORDS)
    if _NEEDS_NO_QUOTES.fullmatch(text) and not is_keyword and text.count("(") == text.count(")"):
        return text
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    if character.isprintable():
        return character
    code = ord(character)
    if code in _SURROGATES:
        return "\\ufffd"  # the replacement character
    if code <= _LARGEST_SHORT_ESCAPE:
        return f"\\u{code:04x}"
    return f"\\U{code:08x}"


def step_name(name: str) -> str:
    """Changes a name only where a spec would read it as something else."""
    name = re.sub(r"[(),：]", "_", name[-_LONGEST_STEP_NAME:].strip())
    if name.lower() in (*RESERVED_WORDS, "", "~") or name.replace(".", "").isdigit():
        return f"step_{name}"
    return name


def value_text(value: object) -> str:
    """Writes the value of an option. Sizes are written as in 3x5."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        decimal = repr(float(value))
        return decimal if Fraction(decimal) == value else f"{value.numerator}/{value.denominator}"
    if not isinstance(value, tuple):
        return str(value)
    if len(value) > 1 and all(type(item) is int and item >= 0 for item in value):
        return "x".join(map(str, value))
    return _nested_list_text(value)


def _nested_list_text(value: object) -> str:
    if isinstance(value, tuple):
        return inline_list(map(_nested_list_text, value))
    return value_text(value)


def inline_list(items: Iterable[str]) -> str:
    return "[" + ", ".join(items) + "]"


def inline_mapping(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {text}" for key, text in entries.items()) + "}"
