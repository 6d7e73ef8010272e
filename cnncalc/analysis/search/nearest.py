"""Finds input sizes that work, near one that does not."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from ...core import limits
from ...core.shapes import Shape, with_axis
from ...layers.dense import FullyConnected
from .effort import OutOfEffort
from .probe import SizeProbe

UP = 1
DOWN = -1
_RADIUS = 300  # how far from the stated size every size is tried
_MAX_DOUBLINGS = 15
_GRID_RADIUS = {2: 24, 3: 6}  # by the number of spatial axes


def nearest_sizes(probe: SizeProbe) -> list[Shape]:
    """Finds the nearest spatial sizes that work, below and above the stated ones, as far as the effort lasts."""
    working: set[Shape] = set()
    with suppress(OutOfEffort):
        for search in (_change_all_axes, _match_stated_features, _change_one_axis, _search_grid):
            for sizes in search(probe):
                if probe.at(sizes):
                    working.add(sizes)
            if working:
                break
    return sorted(working)


def _nearest_size(probe: SizeProbe, sizes_for: Callable[[int], Shape], start: int, direction: int) -> int | None:
    """Steps a number up or down from `start` until the spatial sizes that `sizes_for` makes of it work."""

    def works(size: int) -> bool:
        return probe.at(sizes_for(size)) is not None

    for size in range(start, max(start + direction * _RADIUS, 0), direction):
        if works(size):
            return size
    if direction == DOWN:
        return None
    # The network may only need much more room, as a deep one does on a short sound.
    for doublings in range(1, _MAX_DOUBLINGS + 1):
        large_enough = start * 2**doublings
        if works(large_enough):
            return start + bisect_left(range(start, large_enough), True, key=works)
    return None


def _change_all_axes(probe: SizeProbe) -> Iterator[Shape]:
    """Searches square inputs. Most networks treat every axis alike, so those tell about each axis."""

    def square(size: int) -> Shape:
        return (size,) * len(probe.stated_sizes)

    for direction in (UP, DOWN):
        sizes = []
        for stated in probe.stated_sizes:
            size = _nearest_size(probe, square, stated, direction)
            if size is None:
                break
            sizes.append(size)
        if len(sizes) == len(probe.stated_sizes):
            yield tuple(sizes)


def _match_stated_features(probe: SizeProbe) -> Iterator[Shape]:
    """Finds the size, of the stated proportions, that a wrong `in_features` was written for. It may be far away."""
    if not probe.network.failures:
        return
    failed = probe.network.failures[0]
    actual = failed.error.right_value
    if isinstance(failed.layer, FullyConnected) and failed.layer.in_features and actual:
        yield _sizes_that_give(probe, failed.diagnostic.layer, failed.layer.in_features, actual)


def _sizes_that_give(probe: SizeProbe, layer_name: str | None, wanted: int, actual: int) -> Shape:
    """Bisects for the sizes at which a layer gets `wanted` features. Their number grows with the size."""
    longest = max(probe.stated_sizes)

    def scaled(new_longest: int) -> Shape:
        return tuple(max(size * new_longest // longest, 1) for size in probe.stated_sizes)

    def features(new_longest: int) -> int:
        network = probe.rebuild(probe.request_for(scaled(new_longest)))
        for failed in network.failures:
            if failed.diagnostic.layer == layer_name:
                return failed.error.right_value or 0
        if any(node.name == layer_name for node in network.nodes):
            return wanted
        return 0  # the input is too small to reach the layer

    if wanted < actual:
        return scaled(bisect_right(range(longest), wanted, key=features) - 1)
    growth = (wanted / actual) ** (1 / len(probe.stated_sizes))
    upper_bound = min(int(2 * longest * growth), limits.NUMBER)
    return scaled(bisect_left(range(upper_bound), wanted, lo=longest, key=features))


def _change_one_axis(probe: SizeProbe) -> Iterator[Shape]:
    for axis, stated in enumerate(probe.stated_sizes):

        def with_size(size: int, axis: int = axis) -> Shape:
            return with_axis(probe.stated_sizes, axis, size)

        for direction in (UP, DOWN):
            size = _nearest_size(probe, with_size, stated, direction)
            if size is not None:
                yield with_size(size)


def _search_grid(probe: SizeProbe) -> Iterator[Shape]:
    """Tries every combination of small changes to the axes, the smallest first."""
    rank = len(probe.stated_sizes)
    radius = _GRID_RADIUS.get(rank, 0)
    grid = product(range(-radius, radius + 1), repeat=rank)
    for offsets in sorted(grid, key=lambda offsets: sum(map(abs, offsets))):
        sizes = tuple(size + offset for size, offset in zip(probe.stated_sizes, offsets))
        if probe.at(sizes):
            yield sizes
            return
