"""Runs the stages of the layout, and wires each column to the next."""

from collections.abc import Mapping
from typing import NamedTuple

from ..boxes import Box
from ..svg import Point
from .columns import PageColumn, PageSize, cut_into_columns
from .graph import LANE_GAP, Footprint, Wire
from .placement import place_vertices
from .ranks import build_ranks
from .routing import route_wires

# Wires go from one column to the next under the first, up the gutter between them, and over the second.
_COLUMN_TO_GUTTER = 16
_WIRE_TO_COLUMN = 8
_EDGE_MARGIN = 1  # keeps the whole thickness of a wire inside the figure


class GraphLayout(NamedTuple):
    """Where the boxes and the wires of a figure go."""

    breadth: float  # across the flow
    length: float  # along it
    positions: dict[Box, Point]  # of the top of each box's centre line
    wires: list[Wire]
    columns: list[list[Box]]


def lay_out(footprints: Mapping[Box, Footprint], page: PageSize) -> GraphLayout:
    """Lays out boxes, which must be in running order. Raises `TooLarge`."""
    columns = cut_into_columns(build_ranks(footprints), page)
    most_arrivals = max(len(column.arrivals) for column in columns)
    top = 2 * _EDGE_MARGIN + LANE_GAP * most_arrivals if most_arrivals else 0
    wires: list[Wire] = []
    right = bottom = length = 0.0  # `right` and `bottom` are those of the latest column
    for column in columns:
        gutter = right + _COLUMN_TO_GUTTER
        left = 0 if column is columns[0] else gutter + LANE_GAP * len(column.arrivals) + _WIRE_TO_COLUMN
        right = place_vertices(column.ranks, left)
        for wire in _wires_into(column, bottom, gutter, top):
            wires.append(wire)
            length = max(length, max(y for _, y in wire.points) + _EDGE_MARGIN)
        column_wires, bottom = route_wires(column.ranks, top)
        wires += column_wires
        length = max(length, bottom)
    positions_by_column = [_box_positions(column) for column in columns]
    positions = {box: point for in_column in positions_by_column for box, point in in_column.items()}
    return GraphLayout(right, length, positions, wires, [list(in_column) for in_column in positions_by_column])


def _wires_into(column: PageColumn, previous_bottom: float, gutter: float, top: float) -> list[Wire]:
    """Leads each tensor from the bottom of the column before to its lane at the top of this one."""
    wires = []
    # The tensor nearest the gutter turns first at the bottom and last at the top, so none of them cross.
    for index, (outlet, lane) in enumerate(zip(reversed(column.arrivals), reversed(column.ranks[0]))):
        shift = LANE_GAP * index
        low = previous_bottom + _WIRE_TO_COLUMN + shift
        high = _EDGE_MARGIN + shift
        x = gutter + shift
        points = [outlet.point, (outlet.x, low), (x, low), (x, high), (lane.x, high), (lane.x, top)]
        wires.append(Wire(points, producer=outlet.vertex.box))
    return wires


def _box_positions(column: PageColumn) -> dict[Box, Point]:
    vertices = [vertex for rank in column.ranks for vertex in rank]
    return {vertex.box: (vertex.x, vertex.y) for vertex in vertices if vertex.box}
