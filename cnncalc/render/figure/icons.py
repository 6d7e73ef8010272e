"""Pictures of tensors: a stack of sheets for a few maps, a slab for many, and a column of units for a vector.

An icon's points are measured from its left edge and from half its height.
"""

from collections.abc import Collection
from math import exp, log, prod
from typing import NamedTuple

from ...core.shapes import Shape
from . import svg
from .colours import RED, WHITE, Paint
from .labels import Label
from .svg import Point

_MAX_SHEETS = 32
_MAX_SHEET_OFFSET = 6
_MAX_STACK_DEPTH = 64
_MAX_SHEET_SIDE = 112

_MIN_MAP_SIDE = 16  # of a map's longer side
_MIN_LENGTH = 4.0  # of any side

_MAX_SLAB_SIDE = 128
_MAX_SLAB_THICKNESS = 56
_SLANT = 0.4  # how far right and up a slab's width recedes, for each pixel of it
_GAP_BETWEEN_SLABS = 4
_MAX_VOLUMES = 3
_VOLUME_SCALE = 0.7  # several volumes in a row take more room than a slab

_COLUMN_WIDTH = 14
_MIN_COLUMN_HEIGHT = 64
_MAX_COLUMN_HEIGHT = 150
_UNIT_PITCH = 10
_COLUMN_PADDING = 4  # at both ends together


class Parallelogram(NamedTuple):
    """The side of an icon that shows one feature map. Its left and right edges are vertical."""

    top_left: Point
    top_edge: Point  # from the top left corner to the top right
    height: float

    def point(self, across: float, down: float) -> Point:
        """The point at these shares of its width and of its height."""
        x = self.top_left[0] + across * self.top_edge[0]
        y = self.top_left[1] + across * self.top_edge[1] + down * self.height
        return x, y


class Icon:
    """A picture of a tensor."""

    width: float
    height: float
    front_map = Parallelogram((0, 0), (0, 0), 0)  # an icon without a map has only the middle of its left edge

    def draw(self, left: float, middle: float, paint: Paint) -> str:
        raise NotImplementedError


class SheetStack(Icon):
    """Feature maps as sheets, one behind the other."""

    def __init__(self, map_height: float, map_width: float, sheets: int) -> None:
        self.sheets = sheets
        self.offset = min(_MAX_SHEET_OFFSET, _MAX_STACK_DEPTH / sheets)
        depth = self.offset * (sheets - 1)
        self.width = map_width + depth
        self.height = map_height + depth
        self.front_map = Parallelogram((depth, (depth - map_height) / 2), (map_width, 0), map_height)

    def draw(self, left: float, middle: float, paint: Paint) -> str:
        (x, y), (width, _), height = self.front_map
        parts = []
        for sheet in reversed(range(self.sheets)):
            shift = sheet * self.offset
            sheet_paint = paint._replace(fill=WHITE) if sheet % 2 else paint
            parts.append(svg.rectangle(left + x - shift, middle + y - shift, width, height, sheet_paint))
        return "".join(parts)


class Slab(Icon):
    """A block in perspective, or several in a row, with a map on the right side. Without a map width it is flat."""

    def __init__(self, map_height: float, map_width: float, thickness: float, copies: int = 1) -> None:
        self.thickness = thickness
        self.copies = copies
        self.slant = map_width * _SLANT
        front_width = copies * (thickness + _GAP_BETWEEN_SLABS) - _GAP_BETWEEN_SLABS
        self.width = front_width + self.slant
        self.height = map_height + self.slant
        top_left = (front_width, (self.slant - map_height) / 2)
        self.front_map = Parallelogram(top_left, (self.slant, -self.slant), map_height)

    def draw(self, left: float, middle: float, paint: Paint) -> str:
        x, y = self.front_map.top_left
        pitch = self.thickness + _GAP_BETWEEN_SLABS
        right_edges = [left + x - copy * pitch for copy in reversed(range(self.copies))]
        return "".join(self._draw_one(right, middle + y, paint) for right in right_edges)

    def _draw_one(self, right: float, top: float, paint: Paint) -> str:
        left = right - self.thickness
        height = self.front_map.height
        front = svg.rectangle(left, top, self.thickness, height, paint)
        if not self.slant:
            return front
        back_right = right + self.slant
        back_top = top - self.slant
        lid = [(left, top), (left + self.slant, back_top), (back_right, back_top), (right, top)]
        side = [(right, top), (back_right, back_top), (back_right, back_top + height), (right, top + height)]
        shade = svg.polygon(side, Paint(paint.stroke, "none"), ' opacity="0.16"')
        return front + svg.polygon(lid, paint._replace(fill=WHITE)) + svg.polygon(side, paint) + shade


class UnitColumn(Icon):
    """A vector as a column of circles. If they do not all fit, three dots stand for the rest."""

    def __init__(self, units: int, max_height: float) -> None:
        self.units = units
        self.width = _COLUMN_WIDTH
        self.height = min(max_height, _UNIT_PITCH * units + _COLUMN_PADDING)

    def draw(self, left: float, middle: float, paint: Paint) -> str:
        # The padding may shrink by a pixel to let one more circle in.
        slots = min(self.units, int((self.height - (_COLUMN_PADDING - 1)) // _UNIT_PITCH))
        x = left + self.width / 2
        parts = [svg.rectangle(left, middle - self.height / 2, self.width, self.height, paint, ' rx="4"')]
        for slot in range(slots):
            y = middle + (slot - (slots - 1) / 2) * (self.height - _COLUMN_PADDING) / slots
            if slots < self.units and slot == slots // 2:
                parts += [svg.circle(x, y + shift, radius=0.9, fill=paint.stroke) for shift in (-3, 0, 3)]
            else:
                parts.append(svg.circle(x, y, radius=3.4, fill=WHITE, stroke=paint.stroke))
        return "".join(parts)


class UnknownTensor(Icon):
    """A question mark, for the output of a layer that failed."""

    width = 36
    height = 36

    def draw(self, left: float, middle: float, paint: Paint) -> str:
        top = middle - self.height / 2
        frame = svg.rectangle(left, top, self.width, self.height, paint, f' rx="4"{svg.ERROR_DASHES}')
        mark = Label("?", font_size=16, bold=True, colour=RED)
        return frame + mark.draw(left + self.width / 2, middle - mark.height / 2)


class _PixelScale:
    """Converts sizes to pixels: in proportion if it can, and otherwise by the power that keeps the smallest visible."""

    def __init__(self, sizes: Collection[int], min_pixels: float, max_pixels: float) -> None:
        self.max_pixels = max_pixels
        self.log_largest = log(max(sizes, default=1))
        log_range = self.log_largest - log(min(sizes, default=1))
        self.power = min(1, log(max_pixels / min_pixels) / (log_range or 1))

    def pixels(self, size: int) -> float:
        return self.max_pixels * exp(self.power * (log(size) - self.log_largest))


def icons_for(shapes: Collection[Shape]) -> dict[Shape, Icon]:
    """Makes the icons of all the shapes in a figure, to one scale."""
    vectors = [shape for shape in shapes if prod(shape[1:]) == 1]
    maps = [shape for shape in shapes if prod(shape[1:]) != 1]
    has_few_channels = all(len(shape) == 3 and shape[0] <= _MAX_SHEETS for shape in maps)
    return _unit_columns(vectors) | (_sheet_stacks(maps) if has_few_channels else _slabs(maps))


def _unit_columns(shapes: Collection[Shape]) -> dict[Shape, Icon]:
    scale = _PixelScale([prod(shape) for shape in shapes], _MIN_COLUMN_HEIGHT, _MAX_COLUMN_HEIGHT)
    return {shape: UnitColumn(prod(shape), scale.pixels(prod(shape))) for shape in shapes}


def _sheet_stacks(shapes: Collection[Shape]) -> dict[Shape, Icon]:
    sides = _spatial_sides(shapes, _MAX_SHEET_SIDE)
    return {shape: SheetStack(height, width, sheets=shape[0]) for shape, (height, width) in sides.items()}


def _slabs(shapes: Collection[Shape]) -> dict[Shape, Icon]:
    channels = [shape[0] for shape in shapes]
    thickness_scale = _PixelScale(channels, _MIN_LENGTH, min(_MAX_SLAB_THICKNESS, _MIN_LENGTH * max(channels)))
    icons: dict[Shape, Icon] = {}
    for shape, sides in _spatial_sides(shapes, _MAX_SLAB_SIDE).items():
        thickness = thickness_scale.pixels(shape[0])
        if len(sides) == 1:
            icons[shape] = Slab(sides[0], 0, thickness)
        elif len(sides) == 2:
            icons[shape] = Slab(sides[0], sides[1], thickness)
        else:  # the thickness is needed for the depth, so copies stand for the channels
            depth, height, width = sides[-3:]
            copies = min(shape[0], _MAX_VOLUMES)
            icons[shape] = Slab(height * _VOLUME_SCALE, width * _VOLUME_SCALE, depth * _SLANT, copies)
    return icons


def _spatial_sides(shapes: Collection[Shape], max_pixels: float) -> dict[Shape, list[float]]:
    """Works out the pixels of each spatial axis. Only the longest is scaled, so a map keeps its aspect ratio."""
    scale = _PixelScale([max(shape[1:]) for shape in shapes], _MIN_MAP_SIDE, max_pixels)
    sides = {}
    for shape in shapes:
        longest = max(shape[1:])
        sides[shape] = [max(scale.pixels(longest) * size / longest, _MIN_LENGTH) for size in shape[1:]]
    return sides
