"""Tensors as solids: a stack of sheets for a few maps, a slab for many, and a column of units for a vector."""

from collections.abc import Collection
from math import exp, log, prod
from typing import NamedTuple

from ...core.shapes import Shape
from . import svg
from .svg import Point

_MOST_SHEETS = 32
_SLANT = 0.4  # how far right and up a slab's width recedes


class Solid(NamedTuple):
    """Measured from its left edge and its middle. The face is the parallelogram that shows one map."""

    form: str  # `stack`, `slab` or `vector`
    width: float
    height: float
    corner: Point = (0, 0)  # the top left of the face
    along: Point = (0, 0)  # from there to the top right
    tall: float = 0  # of the face
    copies: int = 1  # of sheets, slabs or units
    thickness: float = 0  # of a slab, or the step between sheets

    def on_face(self, across: float, down: float) -> Point:
        """Both as shares of the face."""
        return self.corner[0] + across * self.along[0], self.corner[1] + across * self.along[1] + down * self.tall

    def draw(self, left: float, middle: float, fill: str, outline: str) -> str:
        if self.form == "vector":
            return self._units(left, middle, fill, outline)
        x, y, (right, up) = left + self.corner[0], middle + self.corner[1], self.along
        parts = []
        for behind in reversed(range(self.copies)):
            if self.form == "stack":
                step = behind * self.thickness
                parts.append(
                    svg.rectangle(x - step, y - step, right, self.tall, "#fff" if behind % 2 else fill, outline)
                )
                continue
            end = x - behind * (self.thickness + 4)
            start = end - self.thickness
            parts.append(svg.rectangle(start, y, self.thickness, self.tall, fill, outline))
            if right:
                side = [(end, y), (end + right, y + up), (end + right, y + up + self.tall), (end, y + self.tall)]
                parts.append(svg.polygon([(start, y), (start + right, y + up), side[1], side[0]], "#fff", outline))
                parts += [svg.polygon(side, fill, outline), svg.polygon(side, outline, "none", ' opacity="0.16"')]
        return "".join(parts)

    def _units(self, left: float, middle: float, fill: str, outline: str) -> str:
        """All of them if they fit, and otherwise some, with dots for the rest."""
        slots = min(self.copies, int((self.height - 3) // 10))
        parts = [svg.rectangle(left, middle - self.height / 2, self.width, self.height, fill, outline, ' rx="4"')]
        for slot in range(slots):
            y = middle + (slot - (slots - 1) / 2) * (self.height - 4) / slots
            elided = slots < self.copies and slot == slots // 2
            look = f'r="0.9" fill="{outline}"' if elided else f'r="3.4" fill="#fff" stroke="{outline}"'
            centres = (y - 3, y, y + 3) if elided else (y,)
            parts += [f'<circle cx="{left + self.width / 2:.1f}" cy="{each:.1f}" {look}/>\n' for each in centres]
        return "".join(parts)


class _Scale:
    """In proportion where the sizes allow it, and otherwise by the power that keeps the smallest visible."""

    def __init__(self, sizes: Collection[int], shortest: float, longest: float) -> None:
        self.largest, self.longest = log(max(sizes, default=1)), longest
        self.power = min(1, log(longest / shortest) / (self.largest - log(min(sizes, default=1)) or 1))

    def __call__(self, size: int) -> float:
        return self.longest * exp(self.power * (log(size) - self.largest))


def _is_vector(shape: Shape) -> bool:
    return prod(shape[1:]) == 1


def solids_of(shapes: Collection[Shape]) -> dict[Shape, Solid]:
    """To one scale."""
    maps = [shape for shape in shapes if not _is_vector(shape)]
    stacks = all(len(shape) == 3 and shape[0] <= _MOST_SHEETS for shape in maps)
    side = _Scale([max(shape[1:]) for shape in maps], 16, 112 if stacks else 128)
    channels = [shape[0] for shape in maps]
    thickness = _Scale(channels, 4, min(56, 4 * max(channels, default=1)))
    units = _Scale([prod(shape) for shape in shapes if _is_vector(shape)], 64, 150)
    solids = {}
    for shape in shapes:
        if _is_vector(shape):
            solids[shape] = Solid("vector", 14, min(units(prod(shape)), 10 * prod(shape) + 4), copies=prod(shape))
            continue
        longest = max(shape[1:])
        *outer, tall, wide = [4.0, *(max(side(longest) * size / longest, 4) for size in shape[1:])]
        if stacks:
            step = min(6, 64 / shape[0])
            spread = step * (shape[0] - 1)
            corner = (spread, (spread - tall) / 2)
            solids[shape] = Solid("stack", wide + spread, tall + spread, corner, (wide, 0), tall, shape[0], step)
        elif len(shape) == 2:
            solids[shape] = _slab(wide, 0, thickness(shape[0]), 1)
        elif len(shape) == 3:
            solids[shape] = _slab(tall, wide, thickness(shape[0]), 1)
        else:  # volumes in a row stand for the channels
            solids[shape] = _slab(tall * 0.7, wide * 0.7, outer[-1] * 0.4, min(shape[0], 3))
    return solids


def _slab(tall: float, wide: float, thickness: float, count: int) -> Solid:
    slant, front = wide * _SLANT, count * (thickness + 4) - 4
    return Solid(
        "slab", front + slant, tall + slant, (front, (slant - tall) / 2), (slant, -slant), tall, count, thickness
    )
