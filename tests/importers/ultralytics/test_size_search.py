"""The size search gives what a rebuild would, and rebuilds only where the layers depend on sizes."""

import pytest
from support.size_replay import assert_replay_equals_rebuild
from support.yolo_files import table

from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source

SMALL_INPUT = Request(inputs={0: (3, 32, 32)})
STEM = "-1, 1, Conv, [64, 3, 2]"


@pytest.mark.parametrize(
    "rows",
    [
        (STEM, "-1, 1, C2PSA, [64]"),
        (STEM, "-1, 1, A2C2f, [64, True, 4]"),
        (STEM, "0, 1, CBLinear, [[8, 16]]", "0, 1, Conv, [16, 3, 2]", "[1, -1], 1, CBFuse, [[1]]"),
        (STEM, "-1, 1, nn.Upsample, [16]", "[0, 1], 1, Concat, [1]"),
        (STEM, "-1, 1, Conv, [64, 3, 2]", "-1, 1, Conv, [64, 3, 2]", "[0, 2], 1, Concat, [1]"),
    ],
)
def test_replay_equals_rebuild_where_layers_depend_on_sizes(write, rows):
    assert_replay_equals_rebuild(open_source(write("net.yaml", table(*rows))), SMALL_INPUT, must_replay=False)


@pytest.mark.parametrize(
    "rows",
    [
        ("-1, 1, Focus, [16, 3]", "-1, 2, Bottleneck, [16]", "-1, 1, Classify, [nc]"),
        (STEM, "-1, 1, C2f, [64]", "-1, 1, ADown, [64]", "[1, 2], 1, Detect, [nc]"),
        (STEM, "-1, 1, Conv, [64, 3, 2]", "[0, 1], 1, Segment26, [nc, 8, 64]"),
        (STEM, "-1, 1, nn.MaxPool2d, [2]", "-1, 1, nn.Upsample, [None, 2]", "[0, 2], 1, Concat, [1]"),
    ],
)
def test_networks_without_attention_depend_on_no_spatial_size(write, rows):
    blueprint = open_source(write("net.yaml", table(*rows)))
    network = blueprint.build(SMALL_INPUT)
    assert network.complete
    assert {axis for _, axis in network.size_dependencies} == {0}
    assert_replay_equals_rebuild(blueprint, SMALL_INPUT)
