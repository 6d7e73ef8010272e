"""The data that the stages of the layout work on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....core.node import Node
from ..boxes import Box
from ..svg import Point

ARROW_LENGTH = 12  # the least room between two ranks
LANE_GAP = 9  # between two wires that run side by side
INLET_GAP = 10  # between two arrows at one box
_BOX_GAP = 16  # between a box and its neighbour in the rank

LEFT = -1
RIGHT = 1


class Footprint(NamedTuple):
    """The room that a box takes with its labels, measured from its centre line and from its top."""

    left: float
    right: float
    length: float
    outlet_offsets: Mapping[Node, float]  # the x at which each output leaves
    inlet_reach: float = 0  # how far from the centre line an arrow may arrive
    entry: float = 0  # the y at which arrows arrive
    exit: float = 0  # and at which they leave


class Vertex:
    """A place in a rank. It holds a box, or else a lane: a tensor on its way past, shared by all its later readers."""

    def __init__(self, box: Box | None, footprint: Footprint, inputs: Sequence["Outlet"] = (), side: int = 0) -> None:
        self.box = box
        self.footprint = footprint
        self.inputs = inputs  # in the rank before
        self.side = side  # a lane keeps LEFT or RIGHT of the boxes that read the same tensor
        # The stages fill these in.
        self.index = 0  # in its rank, from the left
        self.x = 0.0
        self.y = 0.0

    @property
    def is_lane(self) -> bool:
        return self.box is None


class Outlet(NamedTuple):
    """The point at which a tensor leaves a vertex."""

    vertex: Vertex
    tensor: Node

    @property
    def offset(self) -> float:
        """Its distance to the right of the vertex's centre line."""
        return self.vertex.footprint.outlet_offsets[self.tensor]

    @property
    def order(self) -> tuple[int, float]:
        """A key that sorts the outlets of a rank from left to right, before they are placed."""
        return self.vertex.index, self.offset

    @property
    def x(self) -> float:
        return self.vertex.x + self.offset

    @property
    def point(self) -> Point:
        return self.x, self.vertex.y + self.vertex.footprint.exit


class Wire(NamedTuple):
    """A line that carries a tensor from one rank to the next, or from one column to the next."""

    points: list[Point]
    producer: Box | None = None  # None if it starts at a lane
    reader: Box | None = None  # None if it ends at one


Rank = list[Vertex]  # from left to right


def new_lane(tensor: Node, inputs: Sequence[Outlet] = (), side: int = 0) -> Vertex:
    return Vertex(None, Footprint(left=0, right=0, length=0, outlet_offsets={tensor: 0}), inputs, side)


def number_vertices(rank: Rank) -> None:
    for index, vertex in enumerate(rank):
        vertex.index = index


def min_distance(left: Vertex, right: Vertex) -> float:
    """The least distance between the centre lines of two neighbours."""
    gap = LANE_GAP if left.is_lane and right.is_lane else _BOX_GAP
    return left.footprint.right + right.footprint.left + gap


def rank_length(rank: Rank) -> float:
    return max(vertex.footprint.length for vertex in rank)
