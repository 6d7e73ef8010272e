"""SVG's elements, and text measured without a font.

There are no style sheets, markers or ids: PowerPoint and Inkscape read plain attributes best, and figures that share a
page cannot disturb each other.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import dist, fsum
from typing import NamedTuple

from ..text import escape_xml, printable

Point = tuple[float, float]
INK, FAINT, WIRE, RED = "#1f2328", "#57606a", "#57606a", "#b3261e"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Upper bounds of Arial's bold widths, in ems.
_EMS = {chr(code): 0.62 for code in range(32, 127)}
for _characters, _em in (
    (" ijlI.,'|/\\", 0.3),
    ("ftr()[]{}-:;!`*", 0.39),
    ("0123456789aceksvxyz_×", 0.58),
    ("ABCDEFGHKLNOPQRSTUVXYZ&w", 0.78),
    ("mMW@%…→", 1.0),
):
    _EMS |= dict.fromkeys(_characters, _em)
_MOST_LINES = 6
_PIECES = re.compile(r"[^ ./_]*[ ./_]?")


class Drawing(NamedTuple):
    width: float
    height: float
    body: str

    def at(self, x: float, y: float) -> str:
        return f'<g transform="translate({x:.0f} {y:.0f})">\n{self.body}</g>\n'


class Label(NamedTuple):
    """One line of printable text."""

    text: str
    size: float = 11
    bold: bool = False
    colour: str = INK

    @property
    def width(self) -> float:
        return self.size * fsum([_EMS.get(character) or _foreign_em(character) for character in self.text])

    @property
    def height(self) -> float:
        """Chinese fonts and emoji stand taller than Latin ones."""
        return self.size * (1.25 if max(self.text, default="") < "\u0300" or self.text.isascii() else 1.4)

    def at(self, x: float, top: float, anchor: str = "middle") -> str:
        style = ' font-weight="bold"' * self.bold + f' text-anchor="{anchor}"' * (anchor != "start")
        place = f'x="{x:.1f}" y="{top + self.height / 2 + self.size * 0.35:.1f}"'
        return f'<text {place} font-size="{self.size:g}" fill="{self.colour}"{style}>{escape_xml(self.text)}</text>\n'

    def wrapped(self, room: float) -> list["Label"]:
        """Broken after a space or a dot where there is one. The middle of a very long text gives way to an ellipsis."""
        whole = self.text if len(self.text) <= 2000 else self.text[:1000] + self.text[-1000:]
        lines, used = [""], 0.0
        for piece in _PIECES.findall(printable(whole)):
            for part in piece if self._replace(text=piece).width > room else [piece]:
                width = self._replace(text=part).width
                if used and used + width > room and part.strip():
                    lines.append("")
                    used = 0
                lines[-1] += part
                used += width
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"…{lines[-1]}"]
        return [self._replace(text=line.strip()) for line in lines if line.strip()]


def _foreign_em(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    return (
        1.05
        if unicodedata.east_asian_width(character) in "WF" and character < "\U0001f000"
        else (0.85 if character < "\u0530" else 1.35)
    )


def width_of(labels: Iterable[Label]) -> float:
    return max((label.width for label in labels), default=0)


def height_of(labels: Iterable[Label]) -> float:
    return fsum(label.height for label in labels)


def stacked(labels: Iterable[Label], x: float, top: float, anchor: str = "middle") -> str:
    lines = []
    for label in labels:
        lines.append(label.at(x, top, anchor))
        top += label.height
    return "".join(lines)


def titled(kind: str, title: str, body: str) -> str:
    """A group with a tooltip."""
    return f'<g class="{kind}"><title>{escape_xml(title)}</title>\n{body}</g>\n'


def rectangle(x: float, y: float, width: float, height: float, fill: str, stroke: str, more: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{fill}" stroke="{stroke}"{more}/>\n'


def polygon(points: Iterable[Point], fill: str, stroke: str, more: str = "") -> str:
    return f'<polygon points="{" ".join(map(_pair, points))}" fill="{fill}" stroke="{stroke}"{more}/>\n'


def wire(points: Sequence[Point], arrow: bool = False) -> str:
    """A line with rounded corners."""
    points = [points[0], *(point for before, point in pairwise(points) if dist(before, point) > 0.01)]
    if len(points) < 2:
        return ""
    head = ""
    if arrow:
        tip, (x, y) = points[-1], _towards(points[-1], points[-2], 6)
        across_x, across_y = (y - tip[1]) / 2, (tip[0] - x) / 2
        head = polygon([tip, (x + across_x, y + across_y), (x - across_x, y - across_y)], WIRE, "none")
        points = [*points[:-1], _towards(tip, points[-2], 4)]
    steps = [f"M{_pair(points[0])}"]
    for before, corner, after in zip(points, points[1:], points[2:]):
        radius = min(5, dist(before, corner) / 2, dist(corner, after) / 2)
        enter, leave = (_towards(corner, end, radius) for end in (before, after))
        steps.append(f"L{_pair(enter)}Q{_pair(corner)} {_pair(leave)}")
    path = f'd="{"".join(steps)}L{_pair(points[-1])}"'
    return f'<path class="wire" {path} fill="none" stroke="{WIRE}" stroke-width="1.2"/>\n{head}'


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _pair(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


def document(drawing: Drawing, title: str) -> str:
    """On white of its own, so that it reads on a dark page too."""
    width, height = round(drawing.width), round(drawing.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'role="img" font-family="{FONT}" stroke-linejoin="round">\n<title>{escape_xml(title)}</title>\n'
        f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>\n{drawing.body}</svg>\n'
    )
