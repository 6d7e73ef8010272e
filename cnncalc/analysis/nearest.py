"""Finds input sizes that work, near one that does not."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from ..core import limits
from ..core.shapes import Shape, with_axis
from ..layers.dense import FullyConnected
from .probe import OutOfBudget, Probe

_RADIUS = 300
_GRID_RADIUS = {2: 24, 3: 6}


def nearest_sizes(probe: Probe) -> list[Shape]:
    """The nearest spatial sizes below and above the stated ones, as far as the probe's budget goes."""
    found: list[Shape] = []
    with suppress(OutOfBudget):
        for search in (_all_axes, _by_features, _one_axis, _grid):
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


def _by_features(probe: Probe) -> Iterator[Shape]:
    """A stated `in_features` may be meant for a far size of the same proportions. Features grow with the size."""
    for failure in probe.network.failures[:1]:
        layer, given = failure.layer, failure.error.right_value
        if isinstance(layer, FullyConnected) and layer.in_features and given:
            yield _size_giving(probe, failure.diagnostic.layer, layer.in_features, given)


def _size_giving(probe: Probe, layer: str | None, wanted: int, given: int) -> Shape:
    longest = max(probe.stated)

    def scaled(size: int) -> Shape:
        return tuple(max(each * size // longest, 1) for each in probe.stated)

    def features(size: int) -> int:
        network = probe.rebuild(probe.request_for(probe.inputs(scaled(size))))
        failed = (each.error.right_value or 0 for each in network.failures if each.diagnostic.layer == layer)
        return next(failed, wanted if any(node.name == layer for node in network.nodes) else 0)

    if wanted < given:
        return scaled(bisect_right(range(longest), wanted, key=features) - 1)
    ample = min(int(2 * longest * (wanted / given) ** (1 / len(probe.stated))), limits.NUMBER)
    return scaled(bisect_left(range(ample), wanted, longest, key=features))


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
