"""Draws an encoder and a decoder as a U: down the left side and up the right, with the skips level between them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from . import svg
from .graph_boxes import STEM_LENGTH, GraphBox
from .layout.graph import ARROW_LENGTH
from .svg import Drawing, Point

_MAX_BOXES = 48  # a U cannot be cut into columns
_SKIP_LABEL_MARGIN = 25  # on each side
_SKIP_LABEL_RISE = 15
_TURN_CLEARANCE = 8  # of the wire that passes under the two lowest boxes


class Skip(NamedTuple):
    """A skip connection, by the indices of the boxes at its ends."""

    start: int
    end: int


def draw_as_u(boxes: Sequence[GraphBox]) -> Drawing | None:
    """Draws the U. Returns None unless the boxes are a short chain with at least two skips, each inside the last."""
    skips = _skips_of_chain(boxes)
    if len(boxes) > _MAX_BOXES or len(skips) < 2:
        return None
    if not all(outer.start < inner.start and inner.end < outer.end for outer, inner in pairwise(skips)):
        return None
    return _UShape(boxes, skips).draw()


def _skips_of_chain(boxes: Sequence[GraphBox]) -> list[Skip]:
    """Lists the skips, earliest first. It is empty unless every box passes one tensor on to the next."""
    if boxes[-1].box.outputs or any(len(graph_box.box.outputs) != 1 for graph_box in boxes[:-1]):
        return []
    producer_index = {graph_box.box.outputs[0]: index for index, graph_box in enumerate(boxes[:-1])}
    skips = []
    for index in range(1, len(boxes)):
        producers = {producer_index[tensor] for tensor in boxes[index].box.inputs}
        if index - 1 not in producers:
            return []
        skips += [Skip(producer, index) for producer in producers if producer != index - 1]
    return sorted(skips)


class _UShape:
    """The positions of the boxes in a U. Boxes are known by their indices."""

    def __init__(self, boxes: Sequence[GraphBox], skips: Sequence[Skip]) -> None:
        self.boxes = boxes
        self.skips = skips
        self.last_on_left = (skips[-1].start + skips[-1].end) // 2
        self.pitch = max(box.height for box in boxes) + STEM_LENGTH + ARROW_LENGTH  # from one box to the next
        self.middle_y = self._vertical_positions()
        left = [box.footprint for box in boxes[: self.last_on_left + 1]]
        right = [box.footprint for box in boxes[self.last_on_left + 1 :]]
        gap = max(boxes[skip.start].shape_labels[0].width for skip in skips) + 2 * _SKIP_LABEL_MARGIN
        self.left_x = max(footprint.left for footprint in left)
        gap_start = self.left_x + max(footprint.right for footprint in left)
        self.centre_x = gap_start + gap / 2
        self.right_x = gap_start + gap + max(footprint.left for footprint in right)
        self.width = self.right_x + max(footprint.right for footprint in right)
        self.bottom = self.middle_y[self.last_on_left] + self.pitch / 2 + _TURN_CLEARANCE

    def _vertical_positions(self) -> dict[int, float]:
        """Puts the two ends of each skip level, and spreads out the boxes between that skip and the one above."""
        middle_y: dict[int, float] = {}
        # Start from an imaginary skip above the figure, and end with one between the two lowest boxes.
        levels = [Skip(-1, len(self.boxes)), *self.skips, Skip(self.last_on_left, self.last_on_left + 1)]
        y = -self.pitch / 2 - (STEM_LENGTH + ARROW_LENGTH) / 2
        for above, below in pairwise(levels):
            left_side = range(below.start, above.start, -1)
            right_side = range(below.end, above.end)
            drop = self.pitch * max(len(left_side), len(right_side))
            for side in (left_side, right_side):
                for steps_up, index in enumerate(side):
                    # The boxes above the first skip stay close together.
                    spacing = drop / len(side) if y > 0 else self.pitch
                    middle_y[index] = y + drop - steps_up * spacing
            y += drop
        return middle_y

    def draw(self) -> Drawing:
        parts = [self._draw_arrow_after(index) for index in range(len(self.boxes) - 1)]
        parts += [self._draw_skip(skip) for skip in self.skips]
        for index, box in enumerate(self.boxes):
            x, top = self._top_of(index)
            parts.append(box.draw(x, top, shapes_above=index > self.last_on_left))
        return Drawing(self.width, self.bottom + 1, "".join(parts))

    def _draw_arrow_after(self, index: int) -> str:
        if index < self.last_on_left:
            points = [self._bottom_of(index), self._top_of(index + 1)]
        elif index > self.last_on_left:
            points = [self._top_of(index), self._bottom_of(index + 1)]
        else:
            corners = [(self.left_x, self.bottom), (self.right_x, self.bottom)]
            points = [self._bottom_of(index), *corners, self._bottom_of(index + 1)]
        return svg.wire(points, arrow=True)

    def _draw_skip(self, skip: Skip) -> str:
        producer = self.boxes[skip.start]
        start = (self.left_x + producer.width / 2, self.middle_y[skip.start])
        end = (self.right_x - self.boxes[skip.end].width / 2, self.middle_y[skip.end])
        label = producer.shape_labels[0].draw(self.centre_x, end[1] - _SKIP_LABEL_RISE)
        return svg.wire([start, end], arrow=True) + label

    def _x_of(self, index: int) -> float:
        return self.left_x if index <= self.last_on_left else self.right_x

    def _top_of(self, index: int) -> Point:
        return self._x_of(index), self.middle_y[index] - self.boxes[index].height / 2

    def _bottom_of(self, index: int) -> Point:
        return self._x_of(index), self.middle_y[index] + self.boxes[index].height / 2
