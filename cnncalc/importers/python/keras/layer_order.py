"""Lists a functional model's layers as `model.layers` does, which code relies on when it freezes the first so many."""

from .graph import FunctionalGraph, LayerState, RecordedCall, producers_of, tensors_of


def layers_by_depth(graph: FunctionalGraph) -> list[LayerState]:
    """Orders the layers by their longest distance from an output, and then by when a search from there meets them."""
    given = {tensor for tensor in tensors_of(graph.inputs) if tensor.call and not tensor.call.is_input}
    depths: dict[LayerState, int] = {}
    call_depths: dict[RecordedCall, int] = {}
    inputs = [call for call in producers_of(tensors_of(graph.inputs)) if call.is_input]
    for call in [*reversed(graph.calls), *inputs]:
        depth = depths[call.layer] = max(call_depths.get(call, 0), depths.get(call.layer, 0))
        for needed in producers_of(call.inputs, given):
            call_depths[needed] = max(depth + 1, call_depths.get(needed, 0))

    positions: dict[LayerState, int] = {}
    seen: set[RecordedCall] = set()
    stack = producers_of(tensors_of(graph.outputs), given)[::-1]
    while stack:
        call = stack.pop()
        if call not in seen:
            seen.add(call)
            positions.setdefault(call.layer, len(positions))
            stack += reversed(producers_of(call.inputs, given))
    return sorted(depths, key=lambda layer: (-depths[layer], positions.get(layer, -1)))
