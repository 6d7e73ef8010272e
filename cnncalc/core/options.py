"""How a layer declares an option. Validation, the JSON Schema and the reference all read this."""

from fractions import Fraction
from typing import Any, Literal, NamedTuple

PerAxis = int | tuple[int, ...]
Padding = int | str | tuple[int | tuple[int, int], ...]
Ratio = int | Fraction
Axis = str | int  # a name; importers give a position in the channels-first shape
Table = tuple[tuple[int, ...], ...]

Kind = Literal[
    "count",  # a whole number from 1
    "position",  # any whole number
    "number",
    "rate",  # from 0 to 1
    "flag",
    "sizes",  # a count for each axis
    "offsets",  # a whole number from 0 for each axis
    "ratios",  # a positive number for each axis
    "padding",
    "margins",  # padding in numbers alone, where a negative one trims
    "shape",
    "dimensions",  # counts, in the order written
    "axis",
    "order",
    "table",
    "choice",
]
PADDING_WORDS = ("valid", "same", "full", "causal")
REQUIRED: Any = object()


class Option(NamedTuple):
    kind: Kind
    description: str
    default: Any
    aliases: tuple[str, ...]
    choices: tuple[str, ...]


def option(kind: Kind, description: str, *, default: Any = REQUIRED, aliases: str = "", choices: str = "") -> Any:
    """Declares a field of a layer. `aliases` and `choices` are words with spaces between them."""
    words = PADDING_WORDS if kind == "padding" else tuple(choices.split())
    return Option(kind, description, default, tuple(aliases.split()), words)
