"""Checks the size search's fast path, which is right only if a reader records every size that it looks at."""

import pytest

from cnncalc.analysis.search.probe import SizeProbe
from cnncalc.analysis.search.replay import summarize
from cnncalc.core.node import Node
from cnncalc.core.request import Request
from cnncalc.core.shapes import with_axis

_OFFSETS = (-8, -3, -2, -1, 1, 2, 3, 4, 5, 8, 16, 32)


def assert_replay_equals_rebuild(blueprint, request=Request(), *, sizes=None, must_replay=True):  # noqa: B008
    """Asserts that the size search and a rebuild agree at each of `sizes`, on whether it works, outputs and weights.

    `sizes` are spatial sizes of the first input, by default a grid around the stated ones. `must_replay` also asserts
    that at least one of them was answered without a rebuild; turn it off for a network that reads all its sizes.
    """
    network = blueprint.build(request)
    assert network.inputs, [str(diagnostic) for diagnostic in network.diagnostics]
    running_search = SizeProbe(blueprint, request, network)  # replays whichever size it last rebuilt
    replay_count = 0
    for spatial_sizes in sizes or _grid_around(running_search.stated_sizes):
        rebuilt = blueprint.build(running_search.request_for(spatial_sizes))
        expected = summarize(rebuilt) if rebuilt.complete else None
        fresh_search = SizeProbe(blueprint, request, network)  # replays the stated size
        for probe in (fresh_search, running_search):
            rebuilds_before = probe.rebuild_count
            actual = probe.at(spatial_sizes)
            assert actual == expected, f"at {spatial_sizes}, the search gives {actual}, but a rebuild {expected}"
            if probe.rebuild_count == rebuilds_before:
                replay_count += 1
    if must_replay:
        assert replay_count, "every size needed a rebuild"


def assert_replay_needs_recording(blueprint, request=Request()):  # noqa: B008
    """Asserts that `assert_replay_equals_rebuild` passes, and that it fails once nodes record no sizes."""
    assert_replay_equals_rebuild(blueprint, request, must_replay=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Node, "shape", property(lambda node: node.outcome.shape))
        patch.setattr(Node, "size", lambda node, axis: node.outcome.shape[axis])
        with pytest.raises(AssertionError, match="but a rebuild"):
            assert_replay_equals_rebuild(blueprint, request, must_replay=False)


def _grid_around(stated):
    """Changes all axes together, and each alone: by small steps, to tiny sizes, and to half and double."""
    grid = [tuple(size + offset for size in stated) for offset in _OFFSETS]
    grid += [(tiny,) * len(stated) for tiny in (1, 2, 3)]
    grid.append(tuple(size // 2 for size in stated))
    grid.append(tuple(size * 2 for size in stated))
    for axis, size in enumerate(stated):
        grid += [with_axis(stated, axis, other) for other in (size - 1, size + 1, size * 2)]
    return [sizes for sizes in dict.fromkeys(grid) if min(sizes, default=1) >= 1]
