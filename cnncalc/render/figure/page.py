"""Puts a whole SVG figure together: a heading, and under it the network in one of the styles."""

from collections.abc import Sequence

from ...analysis.report import Report
from . import graph_style, maps_style, svg
from .boxes import Box, error_notice, has_joins, is_chain, network_boxes
from .colours import GREY, RED
from .insets import choose_insets
from .labels import Label, draw_lines, total_height, widest
from .svg import Drawing

STYLES = ("maps", "graph")
_MARGIN = 18
_GAP_BELOW_HEADING = 14
_MIN_HEADING_WIDTH = 320


def figure(report: Report, style: str | None = None, depth: int | None = None, titled: bool = True) -> str:
    """Draws a network as SVG. Raises `TooLarge`.

    Without `depth`, the graph style also opens one call of each main block beside the network.
    """
    drawing = _draw_network(report, style, depth)
    heading = _heading(report, max(drawing.width, _MIN_HEADING_WIDTH), titled)
    top = _MARGIN + total_height(heading)
    if heading:
        top += _GAP_BELOW_HEADING
    body = draw_lines(heading, _MARGIN, _MARGIN, "start") + drawing.draw(_MARGIN, top)
    width = max(drawing.width, widest(heading)) + 2 * _MARGIN
    height = top + drawing.height + _MARGIN
    return svg.document(Drawing(width, height, body), report.name)


def _draw_network(report: Report, style: str | None, depth: int | None) -> Drawing:
    boxes = network_boxes(report, depth)
    if not boxes:
        return Drawing(0, 0, "")
    if (style or _default_style(report, boxes)) == "maps":
        return maps_style.draw(report, boxes)
    insets = [] if depth else choose_insets(boxes)
    return graph_style.draw(report, boxes, insets)


def _default_style(report: Report, boxes: Sequence[Box]) -> str:
    """Maps suit a plain chain of convolutions. Where there are branches or blocks, a figure should show those."""
    if has_joins(report.network) or not is_chain(boxes) or any(box.kind == "block" for box in boxes):
        return "graph"
    has_kernels = any(node.outcome.windows for node in report.network.nodes)
    return "maps" if has_kernels else "graph"


def _heading(report: Report, max_width: float, titled: bool) -> list[Label]:
    labels = []
    if titled:
        labels.append(Label(report.name, font_size=16, bold=True))
        if totals := report.totals:
            labels.append(Label(f"{totals.params:,} parameters, {totals.macs:,} MACs", colour=GREY))
    for index, text in enumerate(error_notice(report)):
        labels.append(Label(text, font_size=12, bold=index == 0, colour=RED))
    return [line for label in labels for line in label.wrapped(max_width)]
