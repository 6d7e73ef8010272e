"""Figures of a network: `boxes` chooses what to show, `ranks` and `layout` place it, and a style draws it."""

from ...analysis.report import Report
from . import graph, maps, svg
from .boxes import Box, boxes_of, has_joins, insets_of, remarks
from .svg import FAINT, RED, Drawing, Label

STYLES = ("maps", "graph")
_MARGIN = 18


def figure(report: Report, style: str | None = None, depth: int | None = None, titled: bool = True) -> str:
    """An SVG. Without `depth`, the graph style also opens one call of the main blocks beside the network."""
    boxes = boxes_of(report, depth)
    if not boxes:
        drawing = Drawing(0, 0, "")
    elif (style or _suitable_style(report, boxes)) == "maps":
        drawing = maps.draw(report, boxes)
    else:
        drawing = graph.draw(report, boxes, [] if depth else insets_of(report, boxes))
    labels = _heading(report, max(drawing.width, 320), titled)
    top = _MARGIN + svg.height_of(labels) + 14 * bool(labels)
    body = svg.stacked(labels, _MARGIN, _MARGIN, "start") + drawing.at(_MARGIN, top)
    width = max(drawing.width, svg.width_of(labels)) + 2 * _MARGIN
    return svg.document(Drawing(width, top + drawing.height + _MARGIN, body), report.name)


def _suitable_style(report: Report, boxes: list[Box]) -> str:
    """Maps for a plain chain of convolutions. Where there are branches, they are what a figure should show."""
    nodes = report.network.nodes
    plain = not has_joins(report.network) and not any(box.kind == "block" for box in boxes)
    return "maps" if plain and maps.is_chain(boxes) and any(node.outcome.windows for node in nodes) else "graph"


def _heading(report: Report, room: float, titled: bool) -> list[Label]:
    labels = [Label(report.name, 16, bold=True)] * titled
    if titled and (totals := report.totals):
        labels.append(Label(f"{totals.params:,} parameters, {totals.macs:,} MACs", colour=FAINT))
    labels += [Label(remark, 12, index == 0, RED) for index, remark in enumerate(remarks(report))]
    return [line for label in labels for line in label.wrapped(room)]
