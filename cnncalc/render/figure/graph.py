"""The graph style: boxes and arrows from top to bottom, with the shapes on the arrows."""

from collections.abc import Sequence

from ...analysis.report import Report
from . import horseshoe, svg
from .boxes import COLOURS, Box, Inset
from .faces import STEM, Face, faces_of
from .layout import lay_out
from .svg import Drawing, Label

_PAGE = (1280, 760)


def _layered(faces: Sequence[Face], page: tuple[float, float]) -> Drawing:
    layout = lay_out({face.box: face.size for face in faces}, page)
    parts = [svg.wire(wire.points, arrow=bool(wire.target)) for wire in layout.wires]
    read = {tensor for face in faces for tensor in face.box.reads}
    for face in faces:
        x, y = layout.places[face.box]
        if face.box.gives and face.box.gives[-1] not in read:  # a loose end for its shape to stand by
            parts.append(svg.wire([(x + face.outlets[-1], y + face.height + each) for each in (0, STEM - 2)]))
        parts.append(face.at(x, y))
    return Drawing(layout.across, layout.along, "".join(parts))


def _framed(report: Report, inset: Inset) -> Drawing:
    inside = _layered(faces_of(report, inset.boxes), (_PAGE[0], 2 * _PAGE[1]))
    fill, outline = COLOURS["block"]
    caption = Label(f"{inset.group.type}, as in {inset.group.name}", 12, True, outline).wrapped(max(inside.width, 200))
    top = svg.height_of(caption) + 20
    width, height = max(inside.width, svg.width_of(caption)) + 28, inside.height + top + 14
    frame = svg.rectangle(0, 0, width, height, fill, outline, ' rx="8" fill-opacity="0.2" stroke-dasharray="4 3"')
    return Drawing(width, height, frame + svg.stacked(caption, 14, 10, "start") + inside.at(14, top))


def draw(report: Report, boxes: Sequence[Box], insets: Sequence[Inset]) -> Drawing:
    faces = faces_of(report, boxes)
    main = horseshoe.draw(faces) or _layered(faces, _PAGE)
    width, height, body = main
    left, top = width + 36, 0.0
    for number, frame in enumerate(_framed(report, inset) for inset in insets):
        beside = top > 0 and top + frame.height > max(height, _PAGE[1]) + 100
        if number and (width if beside else left) + frame.width > _PAGE[0]:
            continue
        if beside:
            left, top = width + 16, 0
        body += frame.at(left, top)
        width, height, top = max(width, left + frame.width), max(height, top + frame.height), top + frame.height + 16
    return Drawing(width, height, body)
