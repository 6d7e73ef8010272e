"""Shows what one unit of a layer reads, with rays from the icon before, as the figure in the LeNet-5 paper does."""

from typing import NamedTuple

from . import svg
from .boxes import Box
from .colours import BOX_PAINT, WHITE, Paint
from .icons import Icon, SheetStack, Slab, UnitColumn
from .svg import Point

KINDS_WITH_RAYS = ("conv", "dense", "pooling")
_RAY_COLOUR = "#3d444d"

# Sizes and positions on a map, as shares of it.
_MIN_KERNEL_SHARE = 0.06
_KERNEL_ACROSS = 0.65
_UNIT_ACROSS = 0.25
# Pooling is drawn high and convolution low, so that the rays into a map keep clear of those out of it.
_POOLING_DOWN = 0.2
_CONVOLUTION_DOWN = 0.75


class PlacedIcon(NamedTuple):
    """The icon of a box, at its position in the figure."""

    box: Box
    icon: Icon
    left: float
    middle: float

    def in_figure(self, point: Point) -> Point:
        """Converts one of the icon's points to the figure's coordinates."""
        return self.left + point[0], self.middle + point[1]


class Connection(NamedTuple):
    """What is drawn between two icons: the SVG that goes behind all icons, and the SVG that goes in front."""

    behind: str = ""
    in_front: str = ""


def draw_projection(producer: PlacedIcon, reader: PlacedIcon) -> Connection | None:
    """Draws the rays from one icon to the next. Returns None where a plain arrow says it better."""
    box = reader.box
    if len(box.inputs) > 1 or len(producer.box.outputs) > 1 or box.block or not box.outputs:
        return None
    if isinstance(reader.icon, UnitColumn) and box.kind in KINDS_WITH_RAYS:
        return Connection(behind=_draw_full_connection(producer, reader))
    node = box.nodes[0]
    if not node.outcome.windows or isinstance(producer.icon, UnitColumn) or node.layer.type == "conv_transpose":
        return None
    return Connection(in_front=_draw_kernel(producer, reader))


def _draw_full_connection(producer: PlacedIcon, reader: PlacedIcon) -> str:
    """Draws a band from the whole right edge of one icon to the whole of a vector."""
    icon = producer.icon
    if isinstance(icon, UnitColumn):
        top = (icon.width, -icon.height / 2)
        bottom = (icon.width, icon.height / 2)
    else:
        top = icon.front_map.point(across=1, down=0)
        bottom = icon.front_map.point(across=1, down=1)
    corners = [
        producer.in_figure(top),
        reader.in_figure((0, -reader.icon.height / 2)),
        reader.in_figure((0, reader.icon.height / 2)),
        producer.in_figure(bottom),
    ]
    return svg.polygon(corners, BOX_PAINT[reader.box.kind], ' class="rays" opacity="0.45" stroke-width="0.7"')


def _draw_kernel(producer: PlacedIcon, reader: PlacedIcon) -> str:
    """Draws a layer's kernel on its input's map, with rays that meet at one unit of its output."""
    down = _POOLING_DOWN if reader.box.kind == "pooling" else _CONVOLUTION_DOWN
    top_left, top_right, bottom_right, bottom_left = _kernel_corners(producer, reader.box, down)
    if isinstance(reader.icon, SheetStack):
        unit = reader.icon.front_map.point(_UNIT_ACROSS, down)
    else:
        unit = (0, reader.icon.front_map.point(0, down)[1])
    rays = svg.polygon(
        [top_right, reader.in_figure(unit), bottom_right],
        Paint(_RAY_COLOUR, _RAY_COLOUR),
        ' class="rays" fill-opacity="0.1" stroke-width="0.6"',
    )
    if isinstance(producer.icon, Slab) and not producer.icon.slant:
        # A sequence has no map, so the kernel is a band across its channels.
        top_left = (producer.left, top_left[1])
        bottom_left = (producer.left, bottom_left[1])
    corners = [top_left, top_right, bottom_right, bottom_left]
    return rays + svg.polygon(corners, Paint(WHITE, _RAY_COLOUR), ' fill-opacity="0.7"')


def _kernel_corners(producer: PlacedIcon, reader: Box, down: float) -> list[Point]:
    """The corners of a kernel, to the scale of the map that it lies on, clockwise from the top left."""
    node = reader.nodes[0]
    shares = []
    for window, size in zip(node.outcome.windows, node.inputs[0].shape[1:]):
        shares.append(min(max(window.extent / size, _MIN_KERNEL_SHARE), 1))
    height, width = shares[-2:] if len(shares) > 1 else (shares[0], 0)
    left = _KERNEL_ACROSS * (1 - width)
    top = down * (1 - height)
    corners = [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]
    return [producer.in_figure(producer.icon.front_map.point(*corner)) for corner in corners]
