"""The boxes of the graph style, with their text set."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...analysis.report import Report
from . import svg
from .boxes import COLOURS, Box, shape_of
from .layout import PORT_GAP
from .ranks import Size
from .svg import FAINT, Label

_TEXT_ROOM, _EVEN_WIDTH = 230, 150
STEM = 16  # of an arrow, beside which its shape stands


class Face(NamedTuple):
    box: Box
    labels: list[Label]
    shapes: list[Label]  # of the tensors that it gives
    width: float

    @property
    def height(self) -> float:
        return svg.height_of(self.labels) + 9

    @property
    def outlets(self) -> list[float]:
        steps = [0, *accumulate(shape.width + 14 for shape in self.shapes[:-1])]
        return [step - steps[-1] / 2 for step in steps]

    @property
    def size(self) -> Size:
        half = self.width / 2
        right = max(half, self.outlets[-1] + 5 + svg.width_of(self.shapes[-1:]))
        mouth = max(half / 2, PORT_GAP * (len(self.box.reads) - 1) / 2)
        outlets = dict(zip(self.box.gives, self.outlets))
        return Size(half, right, self.height + STEM * bool(self.shapes), outlets, mouth, 0, self.height)

    def at(self, x: float, y: float, shapes_above: bool = False) -> str:
        box = self.box
        corners = f' rx="{11 if box.kind in ("end", "join") else 4}"' + ' stroke-dasharray="5 3"' * (
            box.kind == "error"
        )
        body = svg.rectangle(x - self.width / 2, y, self.width, self.height, *COLOURS[box.kind], corners)
        body += svg.stacked(self.labels, x, y + 4.5)
        for outlet, shape in zip(self.outlets, self.shapes):
            body += shape.at(x + outlet + 5, y - STEM + 1 if shapes_above else y + self.height + 2.5, "start")
        return svg.titled("box", box.title, body)


def faces_of(report: Report, boxes: Sequence[Box]) -> list[Face]:
    faces = []
    for box in boxes:
        labels = Label(box.name, 12, bold=True).wrapped(_TEXT_ROOM)
        labels += [] if box.is_told_by_name else Label(box.description).wrapped(_TEXT_ROOM)
        shapes = [Label(shape_of(tensor, report), 10, colour=FAINT) for tensor in box.gives]
        face = Face(box, labels, shapes, 0)
        ports = max(PORT_GAP * len(box.reads), 2 * face.outlets[-1])
        faces.append(face._replace(width=max(svg.width_of(labels) + 10, ports + 24, 64)))
    even = min(max(face.width for face in faces), _EVEN_WIDTH)
    return [face if face.box.kind == "end" else face._replace(width=max(face.width, even)) for face in faces]
