"""The values that `sweep` runs through: lists, and ranges that include both ends."""

import re
from decimal import Decimal

from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import quoted
from ..spec.parsing.commas import split_at_commas

MOST_COMBINATIONS = 20_000
_NUMBER = r"\s*(-?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18}))\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|:){_NUMBER}(?:(?:\.\.|:){_NUMBER})?")
_SHAPE = r"(\d{1,18}(?:[x×]\d{1,18})*)"
_SHAPE_RANGE = re.compile(rf"{_SHAPE}\.\.{_SHAPE}(?:(?:\.\.|:)(\d{{1,18}}))?")


def _count(start: Decimal | int, stop: Decimal | int, step: Decimal | int, text: str) -> int:
    if step <= 0 or stop < start:
        raise UsageError(Code.USAGE, f"the range {quoted(text)} is empty", "write start..stop:step, going up")
    if stop - start >= step * MOST_COMBINATIONS:
        raise UsageError(Code.USAGE, f"the range {quoted(text)} has more than {MOST_COMBINATIONS:,} values")
    return int((stop - start) // step) + 1


def values_of(text: str) -> list[str]:
    """`0.5,1`, `2..5` or `0.25..1:0.25`."""
    values = []
    for part in map(str.strip, split_at_commas(text.replace("，", ","))):
        if match := _RANGE.fullmatch(part):
            start, stop, step = (Decimal(number or 1) for number in match.groups())
            values += [f"{(start + index * step).normalize():f}" for index in range(_count(start, stop, step, part))]
        else:
            values.append(part)
    return values


def shapes_of(text: str) -> list[str]:
    """Shapes with commas between them, or `3x96x96..3x224x224:32`, where the axes that differ grow together."""
    if re.fullmatch(r"[^,()\[\]{}]+[x×][^,]+(?:,[^,]+[x×][^,]+)+", text):
        return [shape for part in text.split(",") for shape in shapes_of(part.strip())]
    if not (match := _SHAPE_RANGE.fullmatch(text)):
        return [text]
    first, last = ([int(size) for size in re.split("[x×]", shape)] for shape in match.groups()[:2])
    growth = {new - old for old, new in zip(first, last)} - {0} or {0}
    if len(first) != len(last) or len(growth) > 1:
        raise UsageError(
            Code.USAGE, f"the axes of {quoted(text)} do not grow by the same amount", "as in 3x96x96..3x224x224:32"
        )
    step = int(match[3] or 1)
    steps = range(_count(0, growth.pop(), step, text))
    return ["x".join(str(old + index * step * (old != new)) for old, new in zip(first, last)) for index in steps]
