"""The keys and rows of an Ultralytics file, with their values read as the package reads them."""

import re
from collections.abc import Mapping as AnyMapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import nearest, quoted
from ...core.spans import SourceFile, Span
from ...spec.expressions.scope import Scope
from ...spec.expressions.values import Value, ValueList, format_value
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.hints import lookalike_hint, word_hint
from ...spec.parsing.items import Item, ListItem, MappingItem, ReportError, Scalar, unique_pairs
from ..tables import whole_number

SETTINGS = ("nc", "kpt_shape", "reg_max", "end2end", "depth_multiple", "width_multiple", "activation", "channels")
_KEYS = (*SETTINGS, "scales", "backbone", "head")
_WORDS: dict[str, Value] = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **dict.fromkeys(("none", "null", "~", ""), None),
}
_ROW = "a row is [from, repeats, module, args], as in [-1, 1, Conv, [64, 3, 2]]"


class Row(NamedTuple):
    at: Span
    sources: Item
    repeats: Item
    module: Scalar
    arguments: ListItem


def read_keys(root: Item, complain: ReportError) -> dict[str, Item]:
    """The package passes over a key that it does not know, so a misspelt one would quietly change the figures."""
    if not isinstance(root, MappingItem):
        raise SourceError(Code.STRUCTURE, "an Ultralytics file is a mapping, with backbone and head", at=root)
    keys = {key.text.lower(): value for key, value in unique_pairs(root.pairs, complain, str.lower)}
    for key, value in root.pairs:
        name = key.text.lower()
        if name in (*_KEYS, "scale", "anchors", "ch"):
            continue
        absent = [each for each in _KEYS if each not in keys and abs(len(each) - len(name)) <= 1]
        meant = [each for each in nearest(name, absent) if len({*each} ^ {*name}) <= 2]
        hint = word_hint(key.text) or (f"did you mean {quoted(meant[0])}?" if meant else None)
        if not hint and isinstance(value, ListItem) and any(isinstance(_row(each), Row) for each in value.items[:1]):
            hint = "it reads rows from backbone and head alone"
        if hint:
            fault = SourceError(Code.UNKNOWN_KEY, f"Ultralytics does not read the key {quoted(key.text)}", hint, key)
            if not {"backbone", "head"} <= keys.keys():
                raise fault  # more to the point than that a part is missing
            complain(fault)
    if "scale" in keys and isinstance(keys["scale"], MappingItem):
        complain(SourceError(Code.UNKNOWN_KEY, "scale names one scale", "did you mean 'scales'?", keys["scale"]))
    return keys


def read_rows(keys: dict[str, Item], root: Item) -> list[Row | SourceError]:
    """A row with a fault keeps its place, so that the indexes of later rows hold."""
    items: list[Item] = []
    for name in ("backbone", "head"):
        part = keys.get(name)
        if not isinstance(part, ListItem):
            message = f"{name} must be a list of rows" if part else f"the file has no {name}"
            hint = lookalike_hint(part.text) if isinstance(part, Scalar) else None
            raise SourceError(Code.STRUCTURE, message, hint or f"{_ROW}; write {name}: [] for none", part or root)
        items += part.items
    if not 0 < len(items) <= limits.LAYERS:
        raise SourceError(
            Code.LIMIT if items else Code.STRUCTURE, f"a table has from 1 to {limits.LAYERS:,} rows", at=root
        )
    return [_row(item) for item in items]


def _row(item: Item) -> Row | SourceError:
    slip = lookalike_hint(item.first_line_text)
    if not isinstance(item, ListItem) or len(item.items) != 4:
        parts = f"{len(item.items)} parts, not 4" if isinstance(item, ListItem) else "no brackets around it"
        return SourceError(Code.STRUCTURE, f"the row has {parts}", slip or _ROW, item)
    sources, repeats, module, arguments = item.items
    if not isinstance(module, Scalar):
        return SourceError(Code.STRUCTURE, "the third part of a row must be the name of a module", slip or _ROW, module)
    if not isinstance(arguments, ListItem):
        return SourceError(Code.STRUCTURE, "the arguments of a module must be a list", slip or _ROW, arguments)
    return Row(item, sources, repeats, module, arguments)


def value_of(item: Item, scope: Scope, names: AnyMapping[str, Value]) -> Value:
    """A Python literal, one of `names`, or else a word."""
    if isinstance(item, MappingItem):
        raise SourceError(
            Code.BAD_VALUE, "a value must be a number, a word or a list", lookalike_hint(item.first_line_text), item
        )
    if isinstance(item, ListItem):
        return ValueList([value_of(each, scope, names) for each in item.items])
    text = item.text.strip()
    if re.fullmatch(r"[+-]?[0-9]+", text):
        return whole_number(text, item)
    if re.fullmatch(r"[+-]?(?:[0-9]{1,18}\.[0-9]{0,30}|\.[0-9]{1,30})", text):
        number = Fraction(text)
        return number.numerator if number.denominator == 1 else number
    if text in names:
        return names[text]
    if re.fullmatch(r"[(\[][-0-9., ()\[\]]{0,100}", text):
        with suppress(SourceError):
            inner = parse_yaml(SourceFile("", text.replace("(", "[").replace(")", "]")), lambda _: None)
            return value_of(inner, scope, {})
    return _WORDS.get(text.lower(), scope.word(text))


def wrong_value(what: str, wanted: str, value: Value, at: Item | None) -> SourceError:
    hint = lookalike_hint(at.first_line_text) if at else None
    return SourceError(Code.BAD_VALUE, f"{what} must be {wanted}, but is {quoted(format_value(value))}", hint, at)


def whole(value: Value, what: str, at: Item | None, least: int | None = 1) -> int:
    if type(value) is not int or (least is not None and value < least):
        raise wrong_value(what, "a whole number" if least is None else f"a whole number from {least}", value, at)
    return value
