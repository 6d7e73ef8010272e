"""Stage 1: sorts the boxes into ranks along the flow, adds lanes for the skips, and orders each rank."""

from collections.abc import Mapping, Sequence

from ....core.node import Node
from ..boxes import Box
from ..limits import check_limit
from .graph import LEFT, RIGHT, Footprint, Outlet, Rank, Vertex, new_lane, number_vertices

_MAX_LANES = 30_000
_MAX_SIDE_BY_SIDE = 300

# A vertex is sorted by the order of the outlet that it stays under, and then by its side of that outlet.
_SortKey = tuple[tuple[int, float], int]
_FAR_RIGHT = RIGHT + 1
_LAST: _SortKey = ((_MAX_SIDE_BY_SIDE, 0), 0)


def build_ranks(footprints: Mapping[Box, Footprint]) -> list[Rank]:
    """Makes the ranks, from the first to the last. Each vertex reads only from the rank before its own."""
    rank_numbers = _rank_numbers(list(footprints))
    boxes_in_rank: list[list[Box]] = [[] for _ in range(max(rank_numbers.values()) + 1)]
    for box, number in rank_numbers.items():
        boxes_in_rank[number].append(box)
    last_read = _last_reads(rank_numbers)
    check_limit(_count_lanes(rank_numbers, last_read), _MAX_LANES, "places where a skip passes a layer")

    ranks: list[Rank] = []
    outlets: dict[Node, Outlet] = {}  # of the rank before
    for number, boxes in enumerate(boxes_in_rank):
        check_limit(max(len(outlets), len(boxes)), _MAX_SIDE_BY_SIDE, "arrows side by side")
        rank = [Vertex(box, footprints[box], [outlets[tensor] for tensor in box.inputs]) for box in boxes]
        rank += _lanes_through(number, list(outlets.values()), last_read)
        next_boxes = boxes_in_rank[number + 1] if number + 1 < len(boxes_in_rank) else []
        _sort_rank(rank, next_boxes)
        ranks.append(rank)
        outlets = {tensor: Outlet(vertex, tensor) for vertex in rank for tensor in vertex.footprint.outlet_offsets}
    return ranks


def _rank_numbers(boxes: Sequence[Box]) -> dict[Box, int]:
    """Puts each box in the earliest rank that it can be in, but an input just before its first reader."""
    producer_of = {tensor: box for box in boxes for tensor in box.outputs}
    numbers: dict[Box, int] = {}
    first_read: dict[Box, int] = {}
    for box in boxes:
        producers = [producer_of[tensor] for tensor in box.inputs]
        number = max((numbers[producer] + 1 for producer in producers), default=0)
        numbers[box] = number
        for producer in producers:
            first_read[producer] = min(number, first_read.get(producer, number))
    for box, number in first_read.items():
        if not box.inputs:
            numbers[box] = number - 1
    return numbers


def _last_reads(rank_numbers: Mapping[Box, int]) -> dict[Node, int]:
    """Finds the last rank that reads each tensor."""
    last_read: dict[Node, int] = {}
    for box, number in rank_numbers.items():
        for tensor in box.inputs:
            last_read[tensor] = max(number, last_read.get(tensor, 0))
    return last_read


def _count_lanes(rank_numbers: Mapping[Box, int], last_read: Mapping[Node, int]) -> int:
    lanes = 0
    for box, number in rank_numbers.items():
        lanes += sum(last_read[tensor] - number - 1 for tensor in box.outputs if tensor in last_read)
    return lanes


def _lanes_through(number: int, outlets: Sequence[Outlet], last_read: Mapping[Node, int]) -> list[Vertex]:
    """Makes a lane in a rank for each tensor that is read after it."""
    existing_lanes = [outlet for outlet in outlets if outlet.vertex.is_lane]
    lanes = []
    for outlet in outlets:
        if last_read.get(outlet.tensor, 0) > number:
            side = outlet.vertex.side or _side_for_new_lane(outlet, existing_lanes, last_read)
            lanes.append(new_lane(outlet.tensor, [outlet], side))
    return lanes


def _side_for_new_lane(start: Outlet, existing_lanes: Sequence[Outlet], last_read: Mapping[Node, int]) -> int:
    """Chooses the side on which fewer lanes would have to cross the new one to get back to the trunk."""
    ending_sooner = [lane for lane in existing_lanes if last_read[lane.tensor] < last_read[start.tensor]]
    on_the_left = sum(1 for lane in ending_sooner if lane.order < start.order)
    on_the_right = len(ending_sooner) - on_the_left
    return LEFT if on_the_left < on_the_right else RIGHT


def _sort_rank(rank: Rank, next_boxes: Sequence[Box]) -> None:
    """Sorts a rank by where its vertices' inputs are. An input of the network goes beside what it will be joined to."""
    keys: dict[Vertex, _SortKey] = {
        vertex: (_main_input(vertex).order, vertex.side) for vertex in rank if vertex.inputs
    }
    vertex_of = {tensor: vertex for vertex in rank for tensor in vertex.footprint.outlet_offsets}
    for box in next_boxes:
        joined = [vertex_of[tensor] for tensor in box.inputs]
        sorted_already = [vertex for vertex in joined if vertex in keys]
        if sorted_already:
            order, _ = keys[sorted_already[0]]
            for vertex in joined:
                keys.setdefault(vertex, (order, _FAR_RIGHT))
    rank.sort(key=lambda vertex: keys.get(vertex, _LAST))
    number_vertices(rank)


def _main_input(vertex: Vertex) -> Outlet:
    """The middle one of a vertex's inputs. Boxes count before lanes, so that the skips come to the trunk."""
    from_boxes = [outlet for outlet in vertex.inputs if not outlet.vertex.is_lane]
    outlets = sorted(from_boxes or vertex.inputs, key=lambda outlet: outlet.order)
    return outlets[(len(outlets) - 1) // 2]
