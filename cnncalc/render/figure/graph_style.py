"""The graph style: boxes and arrows from top to bottom, with the shapes on the arrows."""

from collections.abc import Sequence

from ...analysis.report import Report
from . import svg
from .boxes import Box
from .colours import BOX_PAINT
from .graph_boxes import STEM_LENGTH, GraphBox, measure_boxes
from .insets import Inset
from .labels import Label, draw_lines, total_height, widest
from .layout.columns import PageSize
from .layout.stages import lay_out
from .svg import Drawing
from .u_shape import draw_as_u

_PAGE = PageSize(breadth=1280, length=760)
_INSET_PAGE = PageSize(breadth=_PAGE.breadth, length=2 * _PAGE.length)  # an inset reads better in one column
_GAP_BEFORE_INSETS = 36
_GAP_BETWEEN_INSETS = 16
_MAX_INSET_OVERHANG = 100  # below the network or the page
_FRAME_PADDING = 14
_CAPTION_PADDING = 10
_MIN_CAPTION_WIDTH = 200
_FRAME_ATTRIBUTES = ' rx="8" fill-opacity="0.2" stroke-dasharray="4 3"'


def draw(report: Report, boxes: Sequence[Box], insets: Sequence[Inset]) -> Drawing:
    graph_boxes = measure_boxes(report, boxes)
    network = draw_as_u(graph_boxes) or _draw_in_ranks(graph_boxes, _PAGE)
    return _add_insets(network, [_draw_inset(report, inset) for inset in insets])


def _draw_in_ranks(graph_boxes: Sequence[GraphBox], page: PageSize) -> Drawing:
    layout = lay_out({graph_box.box: graph_box.footprint for graph_box in graph_boxes}, page)
    parts = [svg.wire(wire.points, arrow=wire.reader is not None) for wire in layout.wires]
    read_tensors = {tensor for graph_box in graph_boxes for tensor in graph_box.box.inputs}
    for graph_box in graph_boxes:
        x, top = layout.positions[graph_box.box]
        outputs = graph_box.box.outputs
        if outputs and outputs[-1] not in read_tensors:
            parts.append(_draw_loose_end(x + graph_box.outlet_offsets[-1], top + graph_box.height))
        parts.append(graph_box.draw(x, top))
    return Drawing(layout.breadth, layout.length, "".join(parts))


def _draw_loose_end(x: float, top: float) -> str:
    """Draws a short line for a tensor that nothing reads, so that its shape has something to stand beside."""
    length = STEM_LENGTH - 2
    return svg.wire([(x, top), (x, top + length)])


def _draw_inset(report: Report, inset: Inset) -> Drawing:
    inside = _draw_in_ranks(measure_boxes(report, inset.boxes), _INSET_PAGE)
    paint = BOX_PAINT["block"]
    title = Label(f"{inset.call.group.type}, as in {inset.call.name}", font_size=12, bold=True, colour=paint.stroke)
    caption = title.wrapped(max(inside.width, _MIN_CAPTION_WIDTH))
    top = total_height(caption) + 2 * _CAPTION_PADDING
    width = max(inside.width, widest(caption)) + 2 * _FRAME_PADDING
    height = inside.height + top + _FRAME_PADDING
    body = svg.rectangle(0, 0, width, height, paint, _FRAME_ATTRIBUTES)
    body += draw_lines(caption, _FRAME_PADDING, _CAPTION_PADDING, "start")
    body += inside.draw(_FRAME_PADDING, top)
    return Drawing(width, height, body)


def _add_insets(network: Drawing, insets: Sequence[Drawing]) -> Drawing:
    """Stacks the insets in columns to the right of the network. After the first, those too wide for the page go."""
    width, height, body = network
    left = width + _GAP_BEFORE_INSETS
    top = 0.0
    for index, inset in enumerate(insets):
        starts_column = top > 0 and top + inset.height > max(height, _PAGE.length) + _MAX_INSET_OVERHANG
        used_width = width if starts_column else left
        if index > 0 and used_width + inset.width > _PAGE.breadth:
            continue
        if starts_column:
            left = width + _GAP_BETWEEN_INSETS
            top = 0
        body += inset.draw(left, top)
        width = max(width, left + inset.width)
        height = max(height, top + inset.height)
        top = top + inset.height + _GAP_BETWEEN_INSETS
    return Drawing(width, height, body)
