"""Gives a row's arguments the names of its block's, and applies the scale to them."""

from fractions import Fraction
from itertools import pairwise, takewhile
from math import floor

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import listed
from ...spec.compiling.program import BlockDefinition
from ...spec.expressions.values import BareWord, Value, ValueList
from ...spec.parsing.items import Item
from .modules import is_ours
from .settings import Settings
from .table import Row, whole, wrong_value

_MODES = ("nearest", "bilinear", "bicubic")


def takes_repeats(block: BlockDefinition) -> bool:
    """Whether the row's repeats become the argument n, rather than repeating the whole module."""
    return ("c2", "n") in pairwise(block.names)


def takes_channels(block: BlockDefinition) -> bool:
    """Whether it starts as the package's classes do, with input channels that the row leaves out."""
    return block.names[:2] == ("c1", "c2")


def lengths(block: BlockDefinition, arguments: dict[str, Value]) -> dict[str, Value]:
    """An argument x_count is the length of the list x."""
    counts = {f"{name}_count": len(value) for name, value in arguments.items() if isinstance(value, ValueList)}
    return {name: count for name, count in counts.items() if name in block.defaults}


def bind(row: Row, block: BlockDefinition, values: list[Value], settings: Settings) -> dict[str, Value]:
    filled = {"sources", *(f"{name}_count" for name in block.names)}
    filled.update(["n"] * takes_repeats(block) + ["c1"] * takes_channels(block))
    names = [name for name in takewhile("sources".__ne__, block.names) if name not in filled]
    items: list[Item] = row.arguments.items
    if block.label == "A2C2f" and settings.scale in ("l", "x"):
        values, items = [*values, True, Fraction(6, 5)], [*items, row.arguments, row.arguments]
    _check_count(row, block, names, values, filled)
    arguments = dict(zip(names, values))
    for (name, value), item in zip(arguments.items(), items):
        if name == "npr" or name == "c2" == names[0]:
            arguments[name] = settings.scaled_channels(whole(value, f"{block.label}'s {name}", item))
        elif is_ours(block.at):
            _check_value(block, name, value, item)
    if block.label == "C3k2" and settings.scale in ("m", "l", "x") and "c3k" in names:
        arguments["c3k"] = True
    if block.label == "A2C2f" and isinstance(area := arguments.get("area"), int):
        arguments["area"] = max(1, area)  # files write -1 for none, and the True of a large scale may land here
    ratio, channels = arguments.get("e"), arguments.get("c2")
    # The package multiplies in floating point, where 360 × 0.35 falls short of 126.
    if (
        isinstance(ratio, Fraction)
        and isinstance(channels, int)
        and int(channels * float(ratio)) < floor(channels * ratio)
    ):
        arguments["e"] = Fraction(int(channels * float(ratio)), channels)
    return arguments


def _check_count(row: Row, block: BlockDefinition, names: list[str], values: list[Value], filled: set[str]) -> None:
    signature = f"its arguments are [{', '.join(names)}]"
    if "anchors" in values and is_ours(block.at):
        hint = "that is the head of the older yolov5 repository; that of the ultralytics package takes none"
        raise SourceError(Code.UNSUPPORTED, f"{block.label} is given anchors", hint, row.arguments)
    if len(values) > len(names):
        message = f"{block.label} takes at most {len(names)} arguments, but is given {len(values)}"
        raise SourceError(Code.UNKNOWN_OPTION, message, signature, row.arguments)
    if missing := [name for name in block.required if name not in {*names[: len(values)], *filled}]:
        raise SourceError(Code.MISSING_OPTION, f"{block.label} needs {listed(missing)}", signature, row.arguments)


def _check_value(block: BlockDefinition, name: str, value: Value, item: Item) -> None:
    """Our blocks would report these in the words of the spec language."""
    what = f"{block.label}'s {name}"
    if value is None and name in ("nc", "kpt_shape"):
        raise SourceError(
            Code.UNKNOWN_NAME, f"the file has no {name}", f"add it as a key, or give --set {name}=...", item
        )
    if name in ("nc", "nm", "ne"):
        whole(value, what, item)
    elif name == "mode":
        if value not in _MODES:
            raise wrong_value(what, listed(_MODES, "or"), value, item)
    elif isinstance(value, BareWord) and value not in ("same", "valid"):
        raise wrong_value(what, "a number, True, False or None", value, item)
    elif name == "k" and block.label == "SPP" and not isinstance(value, ValueList):
        raise wrong_value(what, "a list", value, item)
