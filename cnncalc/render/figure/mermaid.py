"""The graph as a Mermaid flowchart, which GitHub draws in a README."""

import re

from ...analysis.report import Report
from ..text import printable
from .boxes import COLOURS, TooLarge, boxes_of, remarks, shape_of
from .svg import INK

# Mermaid's own limits, past which it shows an error in place of the figure.
_MOST_ARROWS, _MOST_CHARACTERS = 500, 50_000
# Labels are read as Markdown and HTML, and are searched for $$, icons and links.
_MARKUP = re.compile(r"[^\w ×–,.+]|(?<![^\W_])_|_(?![^\W_])|^\+|\.(?= |$)|(?<=www)\.")


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda match: f"#{ord(match[0])};", printable(text))


def flowchart(report: Report, depth: int | None) -> str:
    boxes = boxes_of(report, depth)
    maker = {tensor: number for number, box in enumerate(boxes) for tensor in box.gives}
    lines = ["flowchart TD"]
    if errors := remarks(report):
        lines.append(f'errors["{"<br>".join(map(_escape, errors))}"]:::cnn_error')
    for number, box in enumerate(boxes):
        label = "<br>".join(_escape(line) for line in (box.name, box.description) if line) or " "
        node = f'(["{label}"])' if box.kind in ("end", "join") else f'["{label}"]'
        lines.append(f"n{number}{node}:::cnn_{box.kind}")
    arrows = [
        f'n{maker[tensor]} -->|"{shape_of(tensor, report)}"| n{number}'
        for number, box in enumerate(boxes)
        for tensor in box.reads
    ]
    if len(arrows) > _MOST_ARROWS:
        raise TooLarge(len(arrows), "arrows", _MOST_ARROWS)
    kinds = {box.kind for box in boxes} | ({"error"} if errors else set())
    styles = [
        f"classDef cnn_{kind} fill:{fill},stroke:{outline},color:{INK}"
        for kind, (fill, outline) in COLOURS.items()
        if kind in kinds
    ]
    text = "\n    ".join([*lines, *arrows, *styles]) + "\n"
    if len(text) > _MOST_CHARACTERS:
        raise TooLarge(len(text), "characters", _MOST_CHARACTERS)
    return text
