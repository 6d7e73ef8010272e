"""Values and names as a spec writes them."""

import re
from fractions import Fraction
from typing import Any

from ...core.shapes import AXES

_PLAIN = re.compile(r"\w(?:[\w ./()+×'-]*[\w.)])?")
_YAML_WORDS = ("true", "false", "null", "none", "yes", "no", "on", "off")
# A step of such a name could not be passed to a block.
RESERVED = ("input", "index", *AXES, "true", "false", "none", "null", "and", "or", "not", "if", "else")


def quote(text: str) -> str:
    """Any text, on one line, that reads back as itself inside brackets too."""
    if _PLAIN.fullmatch(text) and text.lower() not in _YAML_WORDS and text.count("(") == text.count(")"):
        return text
    return f'"{"".join(map(_escaped, text))}"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    code = 0xFFFD if 0xD800 <= ord(character) < 0xE000 else ord(character)
    return character if character.isprintable() else f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def step_name(name: str) -> str:
    """Changed only where the language would read it as something else."""
    name = re.sub(r"[(),：]", "_", name[-150:].strip())
    is_value = name.lower() in (*RESERVED, "", "~") or name.replace(".", "").isdigit()
    return f"step_{name}" if is_value else name


def value_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return repr(float(value)) if Fraction(repr(float(value))) == value else f"{value.numerator}/{value.denominator}"
    if not isinstance(value, tuple):
        return str(value)
    if len(value) > 1 and all(type(each) is int and each >= 0 for each in value):
        return "x".join(map(str, value))
    return _list_text(value)


def _list_text(value: Any) -> str:
    return f"[{', '.join(map(_list_text, value))}]" if isinstance(value, tuple) else value_text(value)


def flow(options: dict[str, str]) -> str:
    return f"{{{', '.join(f'{name}: {text}' for name, text in options.items())}}}"
