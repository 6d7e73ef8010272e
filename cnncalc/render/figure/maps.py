"""The maps style: each tensor drawn to its shape, from left to right, with the kernel that the next layer slides."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from ...analysis.outline import short_type
from ...analysis.report import Report
from . import svg
from .boxes import COLOURS, Box, shape_of
from .layout import PORT_GAP, lay_out
from .ranks import ARROW, Size
from .solids import Solid, solids_of
from .svg import FAINT, RED, Drawing, Label, Point

_PAGE = (760, 1280)
_TEXT_ROOM = 130
_CAPTIONS = ("lrn", "dropout", "identity")
_WITH_RAYS = ("conv", "dense", "pooling")
_RAYS = "#3d444d"


class Stage(NamedTuple):
    """A box as its output's solid, with the shape above it, and the name and the operation below."""

    box: Box
    solid: Solid
    above: list[Label]
    below: list[Label]
    clearance: float = 0  # between the solid and its labels, for the rays of a taller neighbour

    @property
    def half(self) -> float:
        """From the middle to where the labels start."""
        return max(self.solid.height, PORT_GAP * max(len(self.box.reads), len(self.box.gives))) / 2 + 6 + self.clearance

    @property
    def size(self) -> Size:
        length = max(self.solid.width + 16, 52, svg.width_of(self.above + self.below))
        outlets = {each: PORT_GAP * (at - (len(self.box.gives) - 1) / 2) for at, each in enumerate(self.box.gives)}
        reach = (self.half + svg.height_of(self.above), self.half + svg.height_of(self.below))
        mouth = max(self.solid.height / 4, PORT_GAP * (len(self.box.reads) // 2))
        spare = (length - self.solid.width) / 2
        return Size(*reach, length, outlets, mouth, spare - 2, length - spare + 2)


def _stages(report: Report, boxes: Sequence[Box]) -> list[Stage]:
    """An output is marked on its map, and so is a layer that changes only the values."""
    readers = Counter(tensor for box in boxes for tensor in box.reads)
    kept: list[Box] = []
    for box in boxes:
        before = kept[-1] if kept else box
        if _is_caption_of(before, box) and readers[box.reads[0]] == 1:
            before.followers, before.gives = [*before.followers, *map(short_type, box.nodes)], box.gives
        elif box.kind != "end" or not box.reads:
            kept.append(copy(box))
    solids = solids_of({box.gives[-1].shape for box in kept if box.gives})
    outputs = {node: name for name, node in report.network.outputs.items() if len(report.network.outputs) > 1}
    stages = []
    for box in kept:
        colour = RED if box.kind == "error" else FAINT
        lines = [box.operation, *box.settings, ", ".join(box.followers), f"× {box.repeats}" * (box.repeats > 1)]
        lines = [] if box.is_told_by_name else [box.description] if box.kind == "block" else lines
        lines += [f"output {outputs[tensor]}" for tensor in box.gives if tensor in outputs]
        below = Label(box.name, 12, bold=True).wrapped(_TEXT_ROOM)
        below += [label for line in lines for label in Label(line, colour=colour).wrapped(_TEXT_ROOM)]
        above = [Label(shape_of(tensor, report), 11) for tensor in box.gives]
        stages.append(Stage(box, solids[box.gives[-1].shape] if box.gives else Solid("none", 36, 36), above, below))
    return _cleared(stages)


def _cleared(stages: list[Stage]) -> list[Stage]:
    maker = {tensor: stage for stage in stages for tensor in stage.box.gives}
    clearances: dict[Box, float] = {}
    for stage in stages:
        if len(stage.box.reads) == 1 and stage.box.kind in _WITH_RAYS and not stage.box.group:
            low, high = sorted((stage, maker[stage.box.reads[0]]), key=lambda each: each.solid.height)
            overhang = (svg.width_of(low.above + low.below) - low.solid.width) / 2
            rise = (high.solid.height - low.solid.height) / 2 * overhang / (low.size.entry + high.size.entry + ARROW)
            clearances[low.box] = max(clearances.get(low.box, 0), rise - 6)
    return [stage._replace(clearance=clearances.get(stage.box, 0)) for stage in stages]


def _is_caption_of(before: Box, box: Box) -> bool:
    if before.group or before.kind == "end" or len(before.followers) > 3:
        return False
    if box.group or not box.nodes or not box.reads or before.gives != box.reads:
        return False
    return box.nodes[0].layer.role in ("norm", "activation") or box.nodes[0].layer.type in _CAPTIONS


def _projection(source: Stage, target: Stage, start: Point, end: Point) -> tuple[str, str] | None:
    """What a unit reads, as the parts behind the solids and before them. None where an arrow says it better."""
    if len(target.box.reads) > 1 or len(source.box.gives) > 1 or target.box.group or not target.box.gives:
        return None
    node, first, second = target.box.nodes[0], source.solid, target.solid

    def moved(point: Point, origin: Point) -> Point:
        return origin[0] + point[0], origin[1] + point[1]

    if second.form == "vector" and target.box.kind in _WITH_RAYS:
        top, bottom = (
            ((first.width, -first.height / 2), (first.width, first.height / 2))
            if first.form == "vector"
            else (first.on_face(1, 0), first.on_face(1, 1))
        )
        corners = [moved(top, start), moved((0, -second.height / 2), end), moved((0, second.height / 2), end)]
        fill, outline = COLOURS[target.box.kind]
        return svg.polygon(
            [*corners, moved(bottom, start)], fill, outline, ' class="rays" opacity="0.45" stroke-width="0.7"'
        ), ""
    if not node.outcome.windows or first.form == "vector" or node.layer.type == "conv_transpose":
        return None
    covered = [
        min(max(each.extent / size, 0.06), 1) for each, size in zip(node.outcome.windows, node.inputs[0].shape[1:])
    ]
    down, across = covered[-2:] if len(covered) > 1 else (covered[0], 0)
    # Kernels stand high and low by turns, so that the rays into a map keep clear of those out of it.
    place = 0.2 if target.box.kind == "pooling" else 0.75
    x, y = 0.65 * (1 - across), place * (1 - down)
    shares = [(x, y), (x + across, y), (x + across, y + down), (x, y + down)]
    window = [moved(first.on_face(*share), start) for share in shares]
    unit = second.on_face(0.25, place) if second.form == "stack" else (0, second.on_face(0, place)[1])
    rays = svg.polygon(
        [window[1], moved(unit, end), window[2]], _RAYS, _RAYS, ' class="rays" fill-opacity="0.1" stroke-width="0.6"'
    )
    if first.form == "slab" and not first.along[0]:  # a sequence has no face: the kernel is a band across its channels
        window[0], window[3] = (start[0], window[0][1]), (start[0], window[3][1])
    return "", rays + svg.polygon(window, "#fff", _RAYS, ' fill-opacity="0.7"')


def draw(report: Report, boxes: Sequence[Box]) -> Drawing:
    stages = {stage.box: stage for stage in _stages(report, boxes)}
    sizes = {box: stage.size for box, stage in stages.items()}
    if is_chain(list(stages)):  # the names then line up
        for column in lay_out(sizes, _PAGE).columns:
            lowest = max(stages[box].half for box in column)
            for box in column:
                sizes[box] = sizes[box]._replace(right=lowest + svg.height_of(stages[box].below))
    layout = lay_out(sizes, _PAGE)
    origins = {box: (x + sizes[box].entry + 2, y) for box, (y, x) in layout.places.items()}
    behind, solids, before = [], [], []
    for points, source, target in layout.wires:
        straight = len(points) == 2 and source and target
        parts = (
            source
            and target
            and straight
            and _projection(stages[source], stages[target], origins[source], origins[target])
        )
        behind.append(parts[0] if parts else svg.wire([(x, y) for y, x in points], arrow=bool(target)))
        before.append(parts[1] if parts else "")
    for box, stage in stages.items():
        (left, middle), solid = origins[box], stage.solid
        centre = left + solid.width / 2
        if box.gives:
            body = solid.draw(left, middle, *COLOURS[box.kind])
        else:
            body = svg.rectangle(left, middle - 18, 36, 36, *COLOURS["error"], ' rx="4" stroke-dasharray="5 3"')
            body += Label("?", 16, True, RED).at(centre, middle - 10)
        body += svg.stacked(stage.above, centre, middle - sizes[box].left)
        body += svg.stacked(stage.below, centre, middle + sizes[box].right - svg.height_of(stage.below))
        solids.append(svg.titled("map", box.title, body))
    return Drawing(layout.along, layout.across, "".join([*behind, *solids, *before]))


def is_chain(boxes: Sequence[Box]) -> bool:
    return all(box.reads == before.gives and len(box.reads) == 1 for before, box in pairwise(boxes))
