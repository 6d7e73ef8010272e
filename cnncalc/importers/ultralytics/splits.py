"""YOLOv9's CBLinear splits its output into a list of maps, from which each CBFuse picks one.

Here the output stays whole, and CBFuse slices its channels.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...spec.expressions.values import Value, ValueList
from .arguments import BlockArguments
from .table import ModuleRow
from .values import as_integer, wrong_value_error


def piece_ranges(row: ModuleRow, widths: Value) -> list[range]:
    """Lists the channels that each piece of a CBLinear takes."""
    if not isinstance(widths, ValueList) or not widths:
        raise wrong_value_error("CBLinear's first argument", "a list of channels", widths, row.arguments)
    channel_counts = [as_integer(width, "each width of CBLinear", row.arguments) for width in widths]
    boundaries = accumulate(channel_counts, initial=0)
    return [range(start, stop) for start, stop in pairwise(boundaries)]


def fuse_arguments(
    row: ModuleRow, indexes: Value, inputs: Sequence[Node], pieces: dict[Node, list[range]]
) -> BlockArguments:
    """Makes the arguments of CBFuse's block. `pieces` has those of every CBLinear, by its output."""
    *split_inputs, last_input = inputs
    if not split_inputs or last_input in pieces or any(input not in pieces for input in split_inputs):
        raise SourceError(Code.BAD_VALUE, "CBFuse reads rows of CBLinear, and then one other row", at=row.inputs)
    if not isinstance(indexes, ValueList) or len(indexes) < len(split_inputs):
        raise wrong_value_error("CBFuse's idx", f"a list of {len(split_inputs)} indexes", indexes, row.arguments)
    picked = [_pick(row, pieces[input], index) for input, index in zip(split_inputs, indexes)]
    return {
        "starts": ValueList([piece.start for piece in picked]),
        "stops": ValueList([piece.stop for piece in picked]),
        "count": len(picked),
        "size": ValueList([last_input.size(axis) for axis in range(1, last_input.rank)]),
    }


def _pick(row: ModuleRow, pieces: list[range], value: Value) -> range:
    index = as_integer(value, "each index of CBFuse", row.arguments, minimum=None)
    if not -len(pieces) <= index < len(pieces):
        message = f"CBFuse picks piece {index} of a CBLinear that has {len(pieces)}"
        raise SourceError(Code.OUT_OF_RANGE, message, at=row.arguments)
    return pieces[index]
