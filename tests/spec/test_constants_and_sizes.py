"""Arithmetic with a constant, the order of a layout's reshapes, and `fixed_size`."""

from fractions import Fraction

import pytest
from support import flow, good, report_of

from cnncalc import SpecError, analyze
from cnncalc.layers.imported.rearranging import ChannelsLastFlatten, ChannelsLastReshape


def error_of(report):
    (error,) = report.diagnostics
    return error.message


def test_a_join_with_a_constant_needs_no_other_tensor():
    alone, joined = good(flow("3x8x8", "multiply: {by: 0.2}", "add: {with: input, constant: 1}")).network.nodes
    assert (len(alone.inputs), alone.layer.constant) == (1, Fraction(1, 5))
    assert (len(joined.inputs), joined.layer.constant) == (2, 1)


def test_there_is_one_constant_for_each_channel():
    report = report_of(flow("3x8x8", "subtract: {constant: [1, 2]}"))
    assert error_of(report) == "subtract1 has 2 constants for 3 channels"


def test_via_still_needs_with():
    assert error_of(report_of(flow(4, "add: {constant: 1, via: [relu]}"))) == "add needs with or branches"


@pytest.mark.parametrize("name", ["clamp", "divide", "log", "maximum", "pow", "sign"])
def test_a_block_can_take_the_place_of_an_arithmetic_layer(name):
    assert good(flow(4, name, top=f"blocks: {{{name}: [dense: 2]}}")).totals.params == 10


def test_reshapes_follow_the_layout():
    nodes = good(flow("4x4x3", "reshape: 8x2x3", "flatten", top="layout: HWC")).network.nodes
    assert [type(node.layer) for node in nodes] == [ChannelsLastReshape, ChannelsLastFlatten]


def test_a_spec_of_fixed_size_refuses_another_input(write):
    path = write("net.yaml", flow("3x8x8", "relu", top="fixed_size: true"))
    assert analyze(path, "3x8x8").ok
    with pytest.raises(SpecError, match="the spec holds only where input is 3×8×8"):
        analyze(path, "3x9x9")


def test_fixed_size_is_a_flag():
    assert error_of(report_of(flow(4, "relu", top="fixed_size: 8"))) == "fixed_size must be true or false, but is '8'"
