"""Inside brackets or braces, YAML cuts `(3, 3)`, `max(1, x)` and `60,000` at the comma. This joins the pieces again."""

import re
from itertools import pairwise
from typing import TypeGuard

from ...core import limits
from ...core.quantities import check_commas_between_values
from .items import Item, MappingItem, Pair, Scalar

_LONGEST_NUMBER = 40  # in characters


def rejoin_pairs(pairs: list[Pair]) -> list[Pair]:
    """Mends a mapping in braces, where a piece that was cut off shows as a key without a value."""
    rejoined = pairs[:1]
    for key, value in pairs[1:]:
        last_key, last_value = rejoined[-1]
        if _is_blank(last_value) and _has_open_parenthesis(last_key):
            rejoined[-1] = (_join(last_key, key), value)
        elif _is_blank(value) and _is_continued_by(last_value, key):
            rejoined[-1] = (last_key, _join(last_value, key))
        else:
            rejoined.append((key, value))
    return rejoined


def rejoin_items(items: list[Item]) -> list[Item]:
    """Mends a list in brackets, where a piece that was cut off shows as an item of its own."""
    rejoined = items[:1]
    for item in items[1:]:
        if isinstance(item, Scalar) and (whole := _join_to_item(rejoined[-1], item)):
            rejoined[-1] = whole
        else:
            rejoined.append(item)
    return rejoined


def check_list_commas(items: list[Item]) -> None:
    """Refuses a list such as `[512, 1,024]`, in which YAML has cut a number in two."""
    for first, second in pairwise(items):
        if isinstance(first, Scalar) and isinstance(second, Scalar) and second.text.startswith("0"):
            joined = _join(first, second)
            check_commas_between_values(joined.text, joined)


def split_at_commas(text: str) -> list[str]:
    """Splits text at the commas that no bracket encloses, and drops blank parts."""
    parts = []
    depth = 0
    start = 0
    for match in re.finditer(r"[(\[)\],]", text):
        if match[0] in "([":
            depth += 1
        elif match[0] in ")]":
            depth -= 1
        elif depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    parts.append(text[start:])
    return [part for part in parts if part.strip()]


def _join_to_item(item: Item, piece: Scalar) -> Item | None:
    """Joins a piece to `a(b` or to `key: a(b`. Returns None if the item is neither."""
    if isinstance(item, MappingItem) and len(item.pairs) == 1:
        key, value = item.pairs[0]
        if _has_open_parenthesis(value):
            pairs: list[Pair] = [(key, _join(value, piece))]
            return MappingItem(item.file, item.line, item.column, pairs, piece.end_line, piece.end_column)
    if _has_open_parenthesis(item):
        return _join(item, piece)
    return None


def _join(first: Scalar, second: Scalar) -> Scalar:
    has_no_space = (second.line, second.column) == (first.end_line, first.end_column + 1)
    text = f"{first.text},{second.text}" if has_no_space else f"{first.text}, {second.text}"
    return Scalar(first.file, first.line, first.column, text, second.end_line, second.end_column)


def _is_continued_by(value: Item, piece: Scalar) -> TypeGuard[Scalar]:
    return _has_open_parenthesis(value) or (_is_digits(value) and _is_digits(piece))


def _has_open_parenthesis(item: Item) -> TypeGuard[Scalar]:
    if not isinstance(item, Scalar) or len(item.text) > limits.EXPRESSION_LENGTH:
        return False
    return item.text.count("(") > item.text.count(")")


def _is_digits(item: Item) -> bool:
    return isinstance(item, Scalar) and len(item.text) < _LONGEST_NUMBER and re.sub(", ?", "", item.text).isdigit()


def _is_blank(item: Item) -> bool:
    return isinstance(item, Scalar) and not item.text
