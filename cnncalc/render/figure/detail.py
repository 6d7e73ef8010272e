"""Chooses how far a figure opens its blocks when no depth is asked for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...analysis.outline import Block, Element

# The elements that are drawn as one box: a single row or block, or numbered blocks of one type that follow each other.
Series = list[Element]

# These only hold other modules, so their names tell a reader nothing.
CONTAINER_TYPES = ("Sequential", "nn.Sequential", "ModuleList", "ModuleDict")
_MAX_LEVELS_OPENED = 8
_NUMBERED_NAME = re.compile(r"(?P<stem>.*\D|)(?P<number>\d+)", re.DOTALL)


def choose_detail(whole: Element, max_boxes: int) -> list[Series]:
    """Opens the blocks in `whole` level by level, while the boxes stay few and blocks of one type are shown alike."""
    top_depth = whole.depth + 1
    best = _merge_numbered_blocks(whole.cut(top_depth))
    for depth in range(top_depth, top_depth + _MAX_LEVELS_OPENED):
        if len(best) > max_boxes or not any(series[0].group for series in best):
            break
        elements = list(_open_containers(whole.cut(depth)))
        if any(map(is_repeated_layer, elements)):
            elements = _keep_repeated_layers_closed(elements, best)
        deeper = _merge_numbered_blocks(elements)
        if len(deeper) > max_boxes or _has_type_both_open_and_closed(elements):
            break
        best = deeper
    return best


def name_of(series: Series) -> str:
    """Names a series after the step that repeats it, or else as a range such as `block1–6`."""
    first = series[0]
    if len(series) == 1:
        return first.name
    if isinstance(first.parent, Block) and first.parent.group.repeats == len(series):
        return first.parent.name
    last_name = _NUMBERED_NAME.fullmatch(series[-1].name)
    assert last_name
    return f"{first.name}–{last_name['number']}"


def _open_containers(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        if element.group and element.type in CONTAINER_TYPES:
            yield from _open_containers(element.children)
        else:
            yield element


def is_repeated_layer(element: Element) -> bool:
    """Whether an element is the repeats of a plain layer, and not of a block."""
    return isinstance(element, Block) and element.is_repeat and element.group.type == element.nodes[0].layer.type


def _keep_repeated_layers_closed(elements: Sequence[Element], shallower: Sequence[Series]) -> list[Element]:
    """Closes the repeated layers that were closed one level up, so that they look like those found at this level."""
    closed = [series[0] for series in shallower if is_repeated_layer(series[0])]
    holder = {node: element for element in closed for node in element.nodes}
    return list(dict.fromkeys(holder.get(element.last_node, element) for element in elements))


def _has_type_both_open_and_closed(elements: Sequence[Element]) -> bool:
    closed_types = {element.group.type for element in elements if element.group}
    open_blocks = {block for element in elements for block in element.enclosing_blocks()}
    return any(block.group.type in closed_types for block in open_blocks if not block.is_repeat)


def _merge_numbered_blocks(elements: Sequence[Element]) -> list[Series]:
    """Makes one series of a chain such as `block1`, `block2`, `block3`, which an imported model never calls repeats."""
    reader_counts = Counter(tensor for element in elements for tensor in element.inputs)
    merged: list[Series] = []
    for element in elements:
        previous = merged[-1][-1] if merged else None
        if previous and _is_next_in_series(previous, element) and reader_counts[previous.last_node] == 1:
            merged[-1].append(element)
        else:
            merged.append([element])
    return merged


def _is_next_in_series(previous: Element, element: Element) -> bool:
    if not (_is_single_call(previous) and _is_single_call(element)):
        return False
    if element.type != previous.type or element.parent is not previous.parent:
        return False
    if element.inputs != [previous.last_node] or element.last_node.shape != previous.last_node.shape:
        return False
    stem = _stem(element.name)
    return stem is not None and stem == _stem(previous.name)


def _is_single_call(element: Element) -> bool:
    return isinstance(element, Block) and not element.is_repeat and element.type not in CONTAINER_TYPES


def _stem(name: str) -> str | None:
    """A name without the number at its end. None if it has no number."""
    match = _NUMBERED_NAME.fullmatch(name)
    return match["stem"] if match else None
