"""Inside brackets YAML cuts `(3, 3)` and `max(1, x)` at the comma. These join the pieces again."""

import re

from ...core import limits
from .items import Item, MappingItem, Pair, Scalar


def _is_open(item: Item) -> bool:
    if not isinstance(item, Scalar) or "(" not in item.text:
        return False
    return item.text.count("(") > item.text.count(")") and len(item.text) <= limits.EXPRESSION_LENGTH


def _is_digits(item: Item) -> bool:
    return isinstance(item, Scalar) and len(item.text) < 40 and item.text.replace(", ", "").isdigit()


def _joined(first: Item, second: Scalar) -> Scalar:
    assert isinstance(first, Scalar)
    return Scalar(first.file, first.line, first.column, f"{first.text}, {second.text}")


def _is_blank(item: Item) -> bool:
    return isinstance(item, Scalar) and not item.text


def rejoin_pairs(pairs: list[Pair]) -> list[Pair]:
    """A piece that was cut off shows as a key without a value. `{params: 60,000}` is cut the same way."""
    joined = pairs[:1]
    for key, value in pairs[1:]:
        last_key, last_value = joined[-1]
        if _is_blank(last_value) and _is_open(last_key):
            joined[-1] = (_joined(last_key, key), value)
        elif _is_blank(value) and (_is_open(last_value) or (_is_digits(last_value) and _is_digits(key))):
            joined[-1] = (last_key, _joined(last_value, key))
        else:
            joined.append((key, value))
    return joined


def rejoin_items(items: list[Item]) -> list[Item]:
    """A piece that was cut off shows as an item of its own, after `a(b` or after `key: a(b`."""
    joined = items[:1]
    for item in items[1:]:
        last = joined[-1]
        if isinstance(item, Scalar) and _is_open(last):
            joined[-1] = _joined(last, item)
        elif (
            isinstance(item, Scalar)
            and isinstance(last, MappingItem)
            and len(last.pairs) == 1
            and _is_open(last.pairs[0][1])
        ):
            key, value = last.pairs[0]
            joined[-1] = MappingItem(last.file, last.line, last.column, [(key, _joined(value, item))])
        else:
            joined.append(item)
    return joined


def split_at_commas(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(r"[(\[)\],]", text):
        depth += (match[0] in "([") - (match[0] in ")]")
        if match[0] == "," and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part for part in (*parts, text[start:]) if part.strip()]
