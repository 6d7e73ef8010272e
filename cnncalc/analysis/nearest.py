"""Finds input sizes that work, near one that does not."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from ..core.layer import with_axis
from ..core.shapes import Shape
from .probe import OutOfBudget, Probe

_RADIUS = 300
_GRID_RADIUS = {2: 24, 3: 6}


def nearest_sizes(probe: Probe) -> list[Shape]:
    """The nearest spatial sizes below and above the stated ones, as far as the probe's budget goes."""
    found: list[Shape] = []
    with suppress(OutOfBudget):
        for search in (_all_axes, _one_axis, _grid):
            for sizes in search(probe):
                if sizes not in found and probe.at(sizes):
                    found.append(sizes)
            if found:
                break
    return sorted(found)


def _nearest(works: Callable[[int], object], size: int, direction: int) -> int | None:
    near = (size + direction * distance for distance in range(_RADIUS if direction > 0 else min(_RADIUS, size)))
    if found := next(filter(works, near), None):
        return found
    # A network that only needs more room, such as a deep one on a short sound.
    enough = next(filter(works, (size * 2**power for power in range(1, 16))), None) if direction > 0 else None
    return enough and size + bisect_left(range(size, enough), True, key=lambda each: bool(works(each)))


def _all_axes(probe: Probe) -> Iterator[Shape]:
    """Most networks treat every axis alike, so a square input tells about each."""
    for direction in (1, -1):
        sizes: list[int] = []
        for size in probe.stated:
            if not (near := _nearest(lambda each: probe.at((each,) * len(probe.stated)), size, direction)):
                break
            sizes.append(near)
        else:
            yield tuple(sizes)


def _one_axis(probe: Probe) -> Iterator[Shape]:
    for axis, direction in product(range(len(probe.stated)), (1, -1)):
        if near := _nearest(lambda each: probe.at(with_axis(probe.stated, axis, each)), probe.stated[axis], direction):  # noqa: B023
            yield with_axis(probe.stated, axis, near)


def _grid(probe: Probe) -> Iterator[Shape]:
    radius = _GRID_RADIUS.get(len(probe.stated), 0)
    offsets = sorted(
        product(range(-radius, radius + 1), repeat=len(probe.stated)), key=lambda each: sum(map(abs, each))
    )
    candidates = (tuple(map(sum, zip(probe.stated, offset))) for offset in offsets)
    if found := next(filter(probe.at, candidates), None):
        yield found
