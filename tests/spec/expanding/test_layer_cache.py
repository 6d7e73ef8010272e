"""Equal layers are one object, and sharing them hides neither a size dependency nor an error."""

import pytest
from support import errors_of, flow
from support.specs import blueprint_of

from cnncalc.core.request import Request


def sizes_read(network):
    return {(node.name, axis) for node, axis in network.size_dependencies}


def test_a_size_is_recorded_for_every_use_of_an_equal_layer():
    blueprint = blueprint_of(flow("3x8x8", "DepthwiseConv2D: {name: a, kernel: 1}", "DepthwiseConv2D: 1"))
    for _ in range(2):
        network = blueprint.build(Request())
        assert network.nodes[0].layer is network.nodes[1].layer
        assert sizes_read(network) == {("input", 0), ("a", 0)}


def test_a_layer_follows_the_size_that_it_was_made_from():
    blueprint = blueprint_of(flow("3x8x8", "DepthwiseConv2D: 1"))
    for channels in (3, 5):
        assert blueprint.build(Request({0: (channels, 8, 8)})).nodes[0].layer.filters == channels


@pytest.mark.parametrize(
    ("step", "axes"),
    [("PReLU", []), ("PReLU: {shared_axes: [2, 3]}", [0]), ("MaxPool2d: 2", []), ("flatten", [])],
)
def test_only_the_sizes_that_matter_are_recorded(step, axes):
    network = blueprint_of(flow("3x8x8", step)).build(Request())
    assert sizes_read(network) == {("input", axis) for axis in axes}


def test_true_is_no_count_even_after_a_count_of_one():
    assert [error.line for error in errors_of(flow(4, "dense: 1", "dense: true"))] == [4]
