"""Stage 4: sets the y of every vertex in a column, and leads the wires from each rank to the next.

Between two ranks is a channel. A wire that has to move sideways does so on a horizontal track in it, and the channel
grows with the number of tracks that it needs.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..svg import TOLERANCE, Point
from .graph import ARROW_LENGTH, INLET_GAP, Outlet, Rank, Vertex, Wire, rank_length

_FIRST_TRACK = 6  # below the top of the channel
_TRACK_GAP = 7
_BELOW_LAST_TRACK = 2
_MIN_GAP_ON_TRACK = 4  # between two wires that share a track
_MIN_GAP_BETWEEN_VERTICALS = 3  # any closer, and two wires look like one
_DIAGONAL_START = 4  # above the first track
_DIAGONAL_END = 8  # above the next rank


class _Inlet(NamedTuple):
    """The point at which a wire arrives at a vertex."""

    vertex: Vertex
    x: float


def route_wires(ranks: Sequence[Rank], top: float) -> tuple[list[Wire], float]:
    """Sets each vertex's y. Returns the wires, and the column's bottom."""
    wires: list[Wire] = []
    bottom = top
    for rank in ranks:
        inlets = _inlets_by_outlet(rank)
        tracks = _assign_tracks(inlets)
        rank_top = top if rank is ranks[0] else bottom + _channel_height(tracks)
        for vertex in rank:
            vertex.y = rank_top
        for outlet in inlets:
            for inlet in inlets[outlet]:
                corners = _corners(outlet, inlet, tracks, bottom + _FIRST_TRACK)
                end = (inlet.x, rank_top + inlet.vertex.footprint.entry)
                wires.append(Wire([outlet.point, *corners, end], outlet.vertex.box, inlet.vertex.box))
        bottom = rank_top + rank_length(rank)
    return wires, bottom


def _inlets_by_outlet(rank: Rank) -> dict[Outlet, list[_Inlet]]:
    """Finds all the points in a rank that each outlet of the rank before is wired to."""
    inlets: dict[Outlet, list[_Inlet]] = defaultdict(list)
    for vertex in rank:
        outlets = sorted(vertex.inputs, key=lambda outlet: outlet.order)
        for outlet, x in zip(outlets, _inlet_positions(vertex, outlets)):
            inlets[outlet].append(_Inlet(vertex, x))
    return inlets


def _inlet_positions(vertex: Vertex, outlets: Sequence[Outlet]) -> list[float]:
    """Chooses where each input arrives: straight down where it can, and otherwise on the side that it comes from."""
    reach = vertex.footprint.inlet_reach
    if len(outlets) == 1:
        is_nearly_above = abs(outlets[0].x - vertex.x) < min(INLET_GAP, reach)
        return [outlets[0].x if is_nearly_above else vertex.x]
    positions: list[float] = []
    for index, outlet in enumerate(outlets):
        still_to_come = len(outlets) - 1 - index
        leftmost = positions[-1] + INLET_GAP if positions else vertex.x - reach
        rightmost = vertex.x + reach - INLET_GAP * still_to_come
        positions.append(min(max(outlet.x, leftmost), rightmost))
    return positions


def _assign_tracks(inlets: Mapping[Outlet, Sequence[_Inlet]]) -> dict[Outlet, int]:
    """Gives a track to each tensor that moves sideways, below those of the earlier ones that it would overlap."""
    left_end: dict[Outlet, float] = {}
    right_end: dict[Outlet, float] = {}
    for outlet in inlets:
        positions = [outlet.x, *(inlet.x for inlet in inlets[outlet])]
        left_end[outlet] = min(positions)
        right_end[outlet] = max(positions)

    def turning_order(outlet: Outlet) -> tuple[int, float]:
        """Of two tensors that move the same way, the one that is ahead turns first, so that they do not cross."""
        moves_right = right_end[outlet] > outlet.x + TOLERANCE
        return (0, -outlet.x) if moves_right else (1, outlet.x)

    def overlap(first: Outlet, second: Outlet) -> bool:
        return (
            left_end[first] < right_end[second] + _MIN_GAP_ON_TRACK
            and left_end[second] < right_end[first] + _MIN_GAP_ON_TRACK
        )

    moving = [outlet for outlet in inlets if right_end[outlet] - left_end[outlet] > TOLERANCE]
    tracks: dict[Outlet, int] = {}
    for outlet in sorted(moving, key=turning_order):
        taken = [track for other, track in tracks.items() if overlap(outlet, other)]
        tracks[outlet] = max(taken, default=-1) + 1
    return tracks


def _channel_height(tracks: Mapping[Outlet, int]) -> float:
    if not tracks:
        return ARROW_LENGTH
    return _FIRST_TRACK + _TRACK_GAP * max(tracks.values()) + _BELOW_LAST_TRACK + ARROW_LENGTH


def _corners(outlet: Outlet, inlet: _Inlet, tracks: Mapping[Outlet, int], first_track_y: float) -> list[Point]:
    """The points at which a wire turns on its way through a channel."""
    if abs(inlet.x - outlet.x) <= TOLERANCE:
        return []
    track = tracks[outlet]
    # Two wires that change places cannot both do so at right angles without running together for a stretch.
    turning_later = [other for other, other_track in tracks.items() if other_track > track]
    if any(abs(other.x - inlet.x) < _MIN_GAP_BETWEEN_VERTICALS for other in turning_later):
        return [(outlet.x, first_track_y - _DIAGONAL_START), (inlet.x, inlet.vertex.y - _DIAGONAL_END)]
    y = first_track_y + _TRACK_GAP * track
    return [(outlet.x, y), (inlet.x, y)]
