"""Shapes, layouts and numbered axes."""

import pytest
from support import errors_of, flow, good, output_of


@pytest.mark.parametrize(
    "input",
    [
        "3x8x9",
        "3×8×9",
        "3 X 8 X 9",
        "[3, 8, 9]",
        "3, 8, 9",
        "(3, 8, 9)",
        "'3x8x9'",
        "{width: 9, channels: 3, height: 8}",
    ],
)
def test_ways_to_write_a_shape(input):
    assert output_of(flow(input, "relu")) == (3, 8, 9)


@pytest.mark.parametrize(
    ("layout", "input", "shape"),
    [
        ("HWC", "8x9x3", (3, 8, 9)),
        ("nhwc", "(None, 8, 9, 3)", (3, 8, 9)),
        ("NCHW", "Nx3x8x9", (3, 8, 9)),
        ("NCHW", "[-1, 3, 8, 9]", (3, 8, 9)),
        ("NCHW", "32x3x8x9", (3, 8, 9)),
        ("CHW", "56x56x64", (56, 56, 64)),
        ("LC", "100x40", (40, 100)),
        ("channels_last", "4x8x9x3", (3, 4, 8, 9)),
        ("channels_first", "40x100", (40, 100)),
        ("HWC", "{channels: 3, height: 8, width: 9}", (3, 8, 9)),
    ],
)
def test_layouts(layout, input, shape):
    assert output_of(flow(input, "relu", top=f"layout: {layout}")) == shape


@pytest.mark.parametrize("input", ["28x28", "1x3x224x224", "224x224x3", "32x48x1", "56x56x64", "1x3x4x8x8"])
def test_an_input_with_two_readings_shows_both(input):
    (error,) = errors_of(flow(input, "relu"))
    assert (error.code, error.line, error.message.count("layout:")) == ("ambiguous", 1, 2)


def test_other_shapes_follow_the_layout():
    steps = ["reshape: {shape: 6x4x5, expect: {output: 6x4x5}}", "permute: [width, height, channels]"]
    report = good(flow("2x3x20", *steps, top="layout: HWC\nexpect: {output: 4x6x5}"))
    assert [layer.shape for layer in report.layers] == [(5, 6, 4), (5, 4, 6)]
    assert "4×6×5" in str(report)


@pytest.mark.parametrize(
    ("layout", "input", "axis", "shape"),
    [("NCHW", "1x2x3x5", 1, (4, 3, 5)), ("NHWC", "1x3x5x2", 1, (2, 6, 5)), ("NHWC", "1x3x5x2", -1, (4, 3, 5))],
)
def test_a_numbered_axis_counts_the_layouts_letters(layout, input, axis, shape):
    assert output_of(flow(input, f"concat: {{with: input, axis: {axis}}}", top=f"layout: {layout}")) == shape
