"""Follows the paths through a node whose inputs or output have other axes than the network's input."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

from ...core.layer import axis_index
from ...core.node import Node
from ...core.shapes import Shape
from ...layers.joins import Concat
from ...layers.reshaping import Slice
from .layer_rules import apply_layer, shape_with_batch
from .merging import merge_parts
from .parts import Digit, Part, with_one_digit
from .paths import BATCH, CHANNELS, FIRST_SPATIAL_AXIS, Paths
from .patterns import UnknownField, WorkLimit, merge_patterns
from .reach import AxisPatterns, Reach


def follow_parts(node: Node, reaches: Mapping[Node, Reach], limit: WorkLimit) -> Reach:
    """Works out what reaches a node. Raises `UnknownField` if a path cannot be followed through its layer."""
    operands = _through_written_out_roll(node, reaches, limit) or _through_layer(node, reaches, limit)
    has_global_path = any(paths.has_global_path for paths in operands)
    for index, input in enumerate(node.inputs):
        reach = reaches[input]
        if reach.has_global_path or (reach.has_local_path and _is_computed_weight(node, index)):
            has_global_path = True

    parts = _join(operands, limit)
    if not any(parts):
        return Reach(has_global_path=has_global_path)
    if _are_feature_maps(parts, shape_with_batch(node)):
        return Reach(patterns=_patterns_of(parts, limit), has_global_path=has_global_path)
    return Reach(parts=parts, has_global_path=has_global_path)


def move_channels_last(node: Node, reach: Reach, limit: WorkLimit) -> Reach:
    """Gives what reaches a node's values once its channels are its last axis."""
    paths = _paths_of(node, reach, limit)
    paths.permute([BATCH, *range(FIRST_SPATIAL_AXIS, node.rank + 1), CHANNELS])
    return Reach(parts=_join([paths], limit))


def _through_layer(node: Node, reaches: Mapping[Node, Reach], limit: WorkLimit) -> list[Paths]:
    """Carries the paths of each input through a node's layer."""
    operands = []
    offsets = _offsets_of_inputs(node)
    for index, input in enumerate(node.inputs):
        if reaches[input].has_local_path and not _is_computed_weight(node, index):
            paths = _paths_of(input, reaches[input], limit)
            apply_layer(paths, node, index, offsets[index])
            if paths.shape != shape_with_batch(node):
                raise UnknownField
            operands.append(paths)
    return operands


def _through_written_out_roll(node: Node, reaches: Mapping[Node, Reach], limit: WorkLimit) -> list[Paths]:
    """Carries the paths through a concatenation of a tensor's end and its start, which is how ONNX writes a roll."""
    if not isinstance(node.layer, Concat) or len(node.inputs) != 2:
        return []
    end, start = node.inputs
    if not isinstance(end.layer, Slice) or not isinstance(start.layer, Slice) or end.inputs != start.inputs:
        return []
    whole = end.inputs[0]
    axis = axis_index(node.layer.axis, node.shape)
    if whole.shape != node.shape or start.layer.start != 0 or end.layer.start % node.shape[axis] != start.shape[axis]:
        return []
    paths = _paths_of(whole, reaches[whole], limit)
    paths.roll(axis + 1, end.shape[axis])
    return [paths]


def _offsets_of_inputs(node: Node) -> list[int]:
    """Gives the position at which each input starts along the axis of a concatenation. It is 0 in other layers."""
    if not isinstance(node.layer, Concat):
        return [0] * len(node.inputs)
    axis = axis_index(node.layer.axis, node.shape)
    return list(accumulate([input.shape[axis] for input in node.inputs], initial=0))


def _is_computed_weight(node: Node, index: int) -> bool:
    """Whether an input is a weight or a state that the model works out, which the layer uses at every position."""
    return index > 0 and node.layer.role in ("weighted", "norm", "activation") and not node.layer.is_global


def _paths_of(node: Node, reach: Reach, limit: WorkLimit) -> Paths:
    shape = shape_with_batch(node)
    if reach.parts:
        return Paths(shape, [list(parts) for parts in reach.parts], limit)
    start = (0,) * len(shape)
    parts = []
    for axis, patterns in enumerate(reach.patterns, FIRST_SPATIAL_AXIS):
        digits = (Digit(axis, 1, shape[axis]),)
        parts.append([Part(start, shape, digits, pattern) for pattern in patterns])
    return Paths(shape, parts, limit)


def _join(operands: list[Paths], limit: WorkLimit) -> tuple[tuple[Part, ...], ...]:
    """Joins the paths through all inputs. A layer that is global for one of them is so for the others too."""
    global_axes = set(chain.from_iterable(paths.global_axes for paths in operands))
    remaining = [paths.parts for paths in operands if any(paths.parts)]
    if len(set(map(len, remaining))) > 1:
        raise UnknownField  # the network's inputs have different numbers of axes
    joined = []
    for input_axis, parts_by_operand in enumerate(zip(*remaining)):
        parts = chain.from_iterable(parts_by_operand)
        local_parts = [part for part in parts if (part.pattern.origin, input_axis) not in global_axes]
        joined.append(merge_parts(local_parts, limit))
    return tuple(joined)


def _are_feature_maps(parts_by_axis: Sequence[Sequence[Part]], shape: Shape) -> bool:
    """Whether each axis of the input is back in its place, so that patterns can say all that the parts do."""
    if len(parts_by_axis) != len(shape) - FIRST_SPATIAL_AXIS or not all(parts_by_axis):
        return False
    for axis, parts in enumerate(parts_by_axis, FIRST_SPATIAL_AXIS):
        for part in parts:
            if part.shape != shape or any(digit.axis != axis for digit in part.digits):
                return False
            is_table = part.pattern.shift == 0 and len(part.pattern.intervals) > 1
            if is_table or (part.digits and part.digits[0].cycle != shape[axis]):
                return False  # the pattern does not go on beyond the ends of the axis
    return True


def _patterns_of(parts_by_axis: Sequence[Sequence[Part]], limit: WorkLimit) -> tuple[AxisPatterns, ...]:
    patterns_by_axis = []
    for axis, parts in enumerate(parts_by_axis, FIRST_SPATIAL_AXIS):
        patterns = [with_one_digit(part, axis, limit).pattern for part in parts]
        patterns_by_axis.append(merge_patterns(patterns, limit))
    return tuple(patterns_by_axis)
