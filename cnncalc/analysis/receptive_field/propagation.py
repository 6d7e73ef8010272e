"""Walks a network, and works out the field of each node from those of its inputs."""

from collections.abc import Callable
from itertools import chain
from math import prod
from typing import TypeVar

from ...core.layer import POINTWISE, axis_index
from ...core.network import Network
from ...core.node import Node
from ...core.window import AxisMap
from ...layers.activations import Elementwise
from ...layers.attention import ClassToken, Select
from ...layers.joins import Concat
from ...layers.pooling import AdaptivePooling, GlobalPooling
from ...layers.reshaping import Flatten
from .patterns import FieldPattern, UnknownField, WorkLimit, map_pattern, measure_patterns, merge_patterns
from .reach import ONLY_GLOBAL, AxisPatterns, Reach, ReceptiveField

ArgumentT = TypeVar("ArgumentT")
ResultT = TypeVar("ResultT")


def receptive_fields(network: Network) -> dict[Node, ReceptiveField]:
    """Works out the field of every node."""
    limit = WorkLimit()
    reaches: dict[Node, Reach] = {}
    fields: dict[Node, ReceptiveField] = {}
    for node in network.inputs:
        own_pixel = FieldPattern(origin=node, shift=1, intervals=((0, 0),))
        reaches[node] = Reach(patterns=((own_pixel,),) * (node.rank - 1))
        fields[node] = _measure(node, reaches[node], limit)
    for node in network.nodes:
        outcome = node.outcome
        if outcome.axis_maps == POINTWISE and len(node.inputs) == 1 and not any(outcome.normalised_axes):
            reach = reaches[node.inputs[0]]
            if not reach.parts or _works_value_by_value(node):
                reaches[node] = reach
                fields[node] = fields[node.inputs[0]]
                continue
        reaches[node] = _reach_of(network, node, reaches, limit)
        fields[node] = _measure(node, reaches[node], limit)
    return fields


def _works_value_by_value(node: Node) -> bool:
    return isinstance(node.layer, Elementwise) and not node.outcome.normalised_axes


def _reach_of(network: Network, node: Node, reaches: dict[Node, Reach], limit: WorkLimit) -> Reach:
    inputs = [reaches[input] for input in node.inputs]
    has_global_path = False
    has_patterns = False
    has_parts = False
    is_unknown = False
    for input in inputs:
        if input.has_global_path:
            has_global_path = True
        if input.patterns:
            has_patterns = True
        elif input.parts:
            has_parts = True
        elif input.is_unknown:
            is_unknown = True
    if not (has_patterns or has_parts or is_unknown):
        return Reach(has_global_path=has_global_path)
    if node.layer.is_global and node.batch_multiplier == 1:
        return ONLY_GLOBAL
    if is_unknown:
        return Reach(has_global_path=has_global_path, is_unknown=True)
    try:
        if not has_parts and _keeps_feature_maps(node):
            has_spatial_statistics = any(node.outcome.normalised_axes)  # axis 0 is the channels
            return Reach(_map_feature_maps(node, inputs, limit), (), has_global_path or has_spatial_statistics)
        if not has_parts and _pools_all_positions(node):
            return ONLY_GLOBAL
        if _is_flattened_for_global_layer(network, node):
            # Nothing needs these paths, so an ordinary classifier is spared the import below.
            return Reach(has_global_path=has_global_path, is_unknown=True)

        from .rearranged import follow_parts

        return follow_parts(node, reaches, limit)
    except UnknownField:
        return Reach(has_global_path=has_global_path, is_unknown=True)


def _keeps_feature_maps(node: Node) -> bool:
    """Whether each spatial axis of the output reads the same axis of the inputs, and all of it in the same way."""
    layer = node.layer
    if node.outcome.axis_maps is None or isinstance(layer, (ClassToken, Select)):
        return False
    if isinstance(layer, Concat):
        return axis_index(layer.axis, node.shape) == 0
    has_computed_weights = len(node.inputs) > 1 and layer.role in ("weighted", "norm", "activation")
    return not has_computed_weights


def _pools_all_positions(node: Node) -> bool:
    return isinstance(node.layer, (GlobalPooling, AdaptivePooling)) and prod(node.shape[1:]) == 1


def _is_flattened_for_global_layer(network: Network, node: Node) -> bool:
    """Whether a node is a flatten that only a global layer reads, perhaps through dropout and the like."""
    if not isinstance(node.layer, Flatten) or node.batch_multiplier > 1:
        return False
    reader = network.only_reader(node)
    while reader and reader.outcome.axis_maps == POINTWISE and len(reader.inputs) == 1:
        reader = network.only_reader(reader)
    return reader is not None and reader.layer.is_global


def _map_feature_maps(node: Node, inputs: list[Reach], limit: WorkLimit) -> tuple[AxisPatterns, ...]:
    """Carries the patterns of ordinary feature maps through a layer, and joins those of its inputs."""
    paths: list[tuple[AxisPatterns, ...]] = []
    for index, input in enumerate(inputs):
        patterns = input.patterns
        if patterns and node.outcome.axis_maps:
            patterns = _for_each_axis(_map_patterns, patterns, node.outcome.axis_maps[index], limit)
        if patterns and patterns not in paths[-2:]:  # skips most repeats, without a quadratic search in a wide join
            paths.append(patterns)
    if len(paths) == 1:
        return paths[0]
    return tuple([merge_patterns(chain.from_iterable(same_axis), limit) for same_axis in zip(*paths)])


def _map_patterns(patterns: AxisPatterns, axis_map: AxisMap, limit: WorkLimit) -> AxisPatterns:
    return tuple([map_pattern(pattern, axis_map, limit) for pattern in patterns])


def _for_each_axis(
    function: Callable[[AxisPatterns, ArgumentT, WorkLimit], ResultT],
    patterns: tuple[AxisPatterns, ...],
    arguments: tuple[ArgumentT, ...],
    limit: WorkLimit,
) -> tuple[ResultT, ...]:
    """Calls a function for each axis. Most networks treat all axes alike, and then one call stands for all."""
    rank = len(patterns)
    if patterns == patterns[:1] * rank and arguments == arguments[:1] * rank:
        return (function(patterns[0], arguments[0], limit),) * rank
    return tuple([function(axis_patterns, argument, limit) for axis_patterns, argument in zip(patterns, arguments)])


def _measure(node: Node, reach: Reach, limit: WorkLimit) -> ReceptiveField:
    try:
        if reach.patterns:
            figures = _for_each_axis(measure_patterns, reach.patterns, node.shape[1:], limit)
        elif isinstance(node.layer, Flatten):
            return ReceptiveField(has_global_path=reach.has_global_path)  # a list of all values has no positions
        elif reach.parts and all(reach.parts):
            from .merging import measure_parts

            figures = tuple([measure_parts(parts, limit) for parts in reach.parts])
        else:
            return ReceptiveField(has_global_path=reach.has_global_path, is_unknown=reach.is_unknown)
    except UnknownField:
        return ReceptiveField(has_global_path=reach.has_global_path, is_unknown=True)
    sizes, strides = zip(*figures)
    return ReceptiveField(sizes, strides, reach.has_global_path)
