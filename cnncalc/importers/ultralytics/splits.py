"""YOLOv9's CBLinear gives a list of maps, from which each CBFuse picks one."""

from itertools import accumulate

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...spec.expressions.values import Value, ValueList
from .table import Row, whole, wrong_value


def cuts_of(row: Row, widths: Value) -> list[int]:
    """The channels at which the pieces of a CBLinear start, and the last one ends."""
    if not isinstance(widths, ValueList) or not widths:
        raise wrong_value("CBLinear's first argument", "a list of channels", widths, row.arguments)
    return [0, *accumulate(whole(each, "each width of CBLinear", row.arguments) for each in widths)]


def picked(row: Row, indexes: Value, sources: list[Node], cuts: dict[Node, list[int]]) -> dict[str, Value]:
    """The arguments of CBFuse's block."""
    *lists, last = sources
    if not lists or last in cuts or any(each not in cuts for each in lists):
        raise SourceError(Code.BAD_VALUE, "CBFuse reads rows of CBLinear, and then one other row", at=row.sources)
    if not isinstance(indexes, ValueList) or len(indexes) < len(lists):
        raise wrong_value("CBFuse's idx", f"a list of {len(lists)} indexes", indexes, row.arguments)
    spans = []
    for value, source in zip(indexes, lists):
        index, count = whole(value, "each index of CBFuse", row.arguments, least=None), len(cuts[source]) - 1
        if not -count <= index < count:
            raise SourceError(
                Code.OUT_OF_RANGE, f"CBFuse picks piece {index} of a CBLinear that has {count}", at=row.arguments
            )
        spans.append(cuts[source][index % count : index % count + 2])
    starts, stops = map(ValueList, zip(*spans))
    return {"starts": starts, "stops": stops, "count": len(lists), "size": ValueList(last.shape[1:])}
