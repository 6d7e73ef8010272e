"""An encoder and a decoder as a U: down one side and up the other, with the skips as level rungs."""

from collections.abc import Sequence
from itertools import pairwise

from . import svg
from .faces import STEM, Face
from .ranks import ARROW
from .svg import Drawing

_MOST_BOXES = 48


def _rungs(faces: Sequence[Face]) -> list[tuple[int, int]]:
    """The ends of each skip, outermost first. None unless the boxes are a chain whose skips all nest."""
    if len(faces) > _MOST_BOXES or any(len(face.box.gives) != 1 for face in faces[:-1]) or faces[-1].box.gives:
        return []
    maker = {face.box.gives[0]: index for index, face in enumerate(faces[:-1])}
    rungs = []
    for index, face in enumerate(faces[1:], 1):
        sources = {maker[tensor] for tensor in face.box.reads}
        if index - 1 not in sources:
            return []
        rungs += [(source, index) for source in sources - {index - 1}]
    rungs.sort()
    nested = all(outer[0] < inner[0] and inner[1] < outer[1] for outer, inner in pairwise(rungs))
    return rungs if nested and len(rungs) > 1 else []


def draw(faces: Sequence[Face]) -> Drawing | None:
    if not (rungs := _rungs(faces)):
        return None
    pitch = max(face.height for face in faces) + STEM + ARROW
    turn = sum(rungs[-1]) // 2  # the last box on the way down
    middle: dict[int, float] = {}
    level, above = -pitch / 2 - (STEM + ARROW) / 2, (-1, len(faces))
    for down, up in [*rungs, (turn, turn + 1)]:
        counts = (down - above[0], above[1] - up)
        drop = pitch * max(counts)
        for first, direction, count in zip(above, (1, -1), counts):
            for step in range(count):
                spacing = drop / count if level > 0 else pitch
                middle[first + direction * (count - step)] = level + drop - step * spacing
        level, above = level + drop, (down, up)
    sides = (faces[: turn + 1], faces[turn + 1 :])
    halves = [max(face.size.left for face in side) for side in sides]
    reaches = [max(face.size.right for face in side) for side in sides]
    span = max(faces[down].shapes[0].width for down, _ in rungs) + 50
    axes = (halves[0], halves[0] + reaches[0] + span + halves[1])
    bottom = level + pitch / 2 + 8

    def edge(index: int, leaving: bool) -> tuple[float, float]:
        downwards = leaving == (index <= turn)
        return axes[index > turn], middle[index] + faces[index].height / (2 if downwards else -2)

    parts = []
    for index in range(len(faces) - 1):
        corners = [(axis, bottom) for axis in axes] if index == turn else []
        parts.append(svg.wire([edge(index, True), *corners, edge(index + 1, False)], arrow=True))
    for down, up in rungs:
        ends = [(axes[0] + faces[down].width / 2, middle[down]), (axes[1] - faces[up].width / 2, middle[up])]
        parts += [
            svg.wire(ends, arrow=True),
            faces[down].shapes[0].at(axes[0] + reaches[0] + span / 2, middle[up] - 15),
        ]
    parts += [face.at(axes[at > turn], middle[at] - face.height / 2, at > turn) for at, face in enumerate(faces)]
    return Drawing(axes[1] + reaches[1], bottom + 1, "".join(parts))
