"""Stage 3: sets the x of every vertex in a column.

As in the method of Brandes and Köpf, vertices are first joined into strands: chains through consecutive ranks whose
wires run straight. Whole strands are then moved sideways, as near as they can get to what they are wired to.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from math import inf
from typing import NamedTuple

from .graph import Outlet, Rank, Vertex, min_distance

_MIN_BRANCHES_TO_SPREAD = 3  # so many branches spread to both sides of their fork and of their join
_SWEEPS = 8


class _Strand:
    """Vertices in consecutive ranks that move sideways together."""

    def __init__(self) -> None:
        self.x = 0.0
        # The least distance to each strand that is next to this one in some rank.
        self.left_neighbours: dict[_Strand, float] = {}
        self.right_neighbours: dict[_Strand, float] = {}
        # For each wire to another strand: that strand, and how far right of it this one would make the wire straight.
        self.pulls: list[tuple[_Strand, float]] = []


class _StrandMember(NamedTuple):
    """The strand that a vertex is in, and its distance to the right of the strand's x."""

    strand: _Strand
    offset: float


def place_vertices(ranks: Sequence[Rank], left_edge: float) -> float:
    """Sets each vertex's x, and returns the column's right edge."""
    members = _join_into_strands(ranks)
    for rank in ranks:
        _record_neighbours(rank, members)
        _record_pulls(rank, members)
    left_neighbours = {member.strand: member.strand.left_neighbours for member in members.values()}
    left_to_right = list(TopologicalSorter(left_neighbours).static_order())
    _start_between_extremes(left_to_right)
    for _ in range(_SWEEPS):
        for strand in (*left_to_right, *reversed(left_to_right)):
            _move_towards_pulls(strand)
    leftmost = min(strand.x + offset - vertex.footprint.left for vertex, (strand, offset) in members.items())
    for vertex, (strand, offset) in members.items():
        vertex.x = left_edge - leftmost + strand.x + offset
    return max(vertex.x + vertex.footprint.right for vertex in members)


def _join_into_strands(ranks: Sequence[Rank]) -> dict[Vertex, _StrandMember]:
    members: dict[Vertex, _StrandMember] = {}
    for rank in ranks:
        straight_inputs = _choose_straight_wires(rank)
        for vertex in rank:
            if outlet := straight_inputs.get(vertex):
                above = members[outlet.vertex]
                members[vertex] = _StrandMember(above.strand, above.offset + outlet.offset)
            else:
                members[vertex] = _StrandMember(_Strand(), 0.0)
    return members


def _choose_straight_wires(rank: Rank) -> dict[Vertex, Outlet]:
    """Chooses the wires into a rank that will be straight. No two of them cross, or share a vertex."""
    chosen: dict[Vertex, Outlet] = {}
    # The indices of the two ends of each chosen wire, from left to right, between two that stand for the margins.
    ends: list[tuple[float, float]] = [(-inf, -inf), (inf, inf)]
    for vertex, outlet in sorted(_wires_that_may_be_straight(rank), key=lambda wire: _straightening_order(*wire)):
        top = outlet.vertex.index
        bottom = vertex.index
        position = bisect(ends, (top, bottom))
        left_top, left_bottom = ends[position - 1]
        right_top, right_bottom = ends[position]
        if left_top < top < right_top and left_bottom < bottom < right_bottom:
            ends.insert(position, (top, bottom))
            chosen[vertex] = outlet
    return chosen


def _wires_that_may_be_straight(rank: Rank) -> Iterator[tuple[Vertex, Outlet]]:
    """Yields all the wires into a rank but those of wide forks and wide joins, which look better centred."""
    branch_counts = Counter(outlet for vertex in rank if not vertex.is_lane for outlet in vertex.inputs)
    for vertex in rank:
        from_boxes = [outlet for outlet in vertex.inputs if not outlet.vertex.is_lane]
        if len(vertex.inputs) >= _MIN_BRANCHES_TO_SPREAD and len(from_boxes) > 1:
            continue
        for outlet in vertex.inputs:
            if branch_counts[outlet] < _MIN_BRANCHES_TO_SPREAD:
                yield vertex, outlet


def _straightening_order(vertex: Vertex, outlet: Outlet) -> tuple[bool, bool, bool, int]:
    """A sort key for wires: lane to lane first, then box to box, and last those that enter or leave a lane."""
    above = outlet.vertex
    # A lane without inputs starts a column, and stands for the box that ended the column before.
    comes_from_skip = above.is_lane and bool(above.inputs)
    enters_or_leaves_skip = vertex.is_lane != comes_from_skip
    return enters_or_leaves_skip, not vertex.is_lane, not above.inputs, vertex.inputs.index(outlet)


def _record_neighbours(rank: Rank, members: Mapping[Vertex, _StrandMember]) -> None:
    for left_vertex, right_vertex in pairwise(rank):
        left, left_offset = members[left_vertex]
        right, right_offset = members[right_vertex]
        distance = min_distance(left_vertex, right_vertex) + left_offset - right_offset
        distance = max(distance, left.right_neighbours.get(right, -inf))
        left.right_neighbours[right] = distance
        right.left_neighbours[left] = distance


def _record_pulls(rank: Rank, members: Mapping[Vertex, _StrandMember]) -> None:
    for vertex in rank:
        below = members[vertex]
        for outlet in vertex.inputs:
            above = members[outlet.vertex]
            if above.strand is not below.strand:
                shift = above.offset + outlet.offset - below.offset
                below.strand.pulls.append((above.strand, shift))
                above.strand.pulls.append((below.strand, -shift))


def _start_between_extremes(left_to_right: Sequence[_Strand]) -> None:
    """Puts each strand halfway between where it would be with all packed to the left, and all packed to the right."""
    packed_left: dict[_Strand, float] = {}
    for strand in left_to_right:
        limits = [packed_left[neighbour] + distance for neighbour, distance in strand.left_neighbours.items()]
        packed_left[strand] = max(limits, default=0)
    packed_right: dict[_Strand, float] = {}
    for strand in reversed(left_to_right):
        limits = [packed_right[neighbour] - distance for neighbour, distance in strand.right_neighbours.items()]
        packed_right[strand] = min(limits, default=0)
    for strand in left_to_right:
        strand.x = (packed_left[strand] + packed_right[strand]) / 2


def _move_towards_pulls(strand: _Strand) -> None:
    """Moves a strand to the middle of what it is wired to, as far as its neighbours allow."""
    if not strand.pulls:
        return
    wanted = [other.x + shift for other, shift in strand.pulls]
    middle = (min(wanted) + max(wanted)) / 2
    lowest = max((other.x + distance for other, distance in strand.left_neighbours.items()), default=-inf)
    highest = min((other.x - distance for other, distance in strand.right_neighbours.items()), default=inf)
    strand.x = min(max(middle, lowest), highest)
