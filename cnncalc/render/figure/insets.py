"""Chooses the blocks that a figure shows opened, in frames beside the network."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...analysis.outline import Block
from .boxes import Box, make_boxes
from .detail import CONTAINER_TYPES, choose_detail

_MAX_INSETS = 3
_MAX_TYPES_TRIED = 6  # some are too small or too large to be worth opening
_MAX_BOXES_IN_INSET = 14


class Inset(NamedTuple):
    """The inside of one call of a block that the main figure shows closed."""

    call: Block
    boxes: list[Box]


def choose_insets(boxes: Sequence[Box]) -> list[Inset]:
    """Opens one call each of the block types that have the most MACs."""
    macs: Counter[str] = Counter()
    examples: dict[str, Box] = {}
    for box in boxes:
        if box.kind != "block" or box.operation in CONTAINER_TYPES:
            continue
        block_type = box.operation
        macs[block_type] += sum(node.macs for node in box.nodes)
        # A call that is repeated is more typical than one that stands alone.
        if block_type not in examples or (box.repeats > 1 and examples[block_type].repeats == 1):
            examples[block_type] = box
    insets = [_open_first_call(examples[block_type]) for block_type, _ in macs.most_common(_MAX_TYPES_TRIED)]
    return [inset for inset in insets if inset][:_MAX_INSETS]


def _open_first_call(box: Box) -> Inset | None:
    """Makes the inset of a box. None if it would show only one layer, or too many."""
    assert box.block
    call = box.block.children[0] if box.block.is_repeat else box.block
    if not isinstance(call, Block):
        return None
    contents = choose_detail(call, _MAX_BOXES_IN_INSET)
    outputs = {node.name: node for node in call.outputs}
    if call.last_node in box.outputs:  # even if nothing reads it
        outputs[call.last_node.name] = call.last_node
    if not 1 < len(contents) <= _MAX_BOXES_IN_INSET or len(call.inputs) + len(outputs) > _MAX_BOXES_IN_INSET:
        return None
    inner_boxes = make_boxes(call.inputs, contents, outputs)
    for inner in inner_boxes:
        inner.name = inner.name.removeprefix(f"{call.name}.")
    if len(call.inputs) == 1:
        inner_boxes[0].name = "input"
    return Inset(call, inner_boxes)
