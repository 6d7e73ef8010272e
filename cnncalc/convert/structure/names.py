"""Splits and numbers the names of types."""

import re

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")


def split_words(name: str) -> list[str]:
    """Splits a name in snake_case or CamelCase into its words."""
    return re.findall(r"[^\W_]+", _CAMEL_CASE_BOUNDARY.sub("_", name))


def numbered(type: str, number: int) -> str:
    """Names the nth layer of a type: conv2, or relu6_2 where the type ends in a digit."""
    separator = "_" if type[-1:].isdigit() else ""
    return f"{type}{separator}{number}"
