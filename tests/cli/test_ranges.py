"""The lists and ranges of `sweep`."""

import pytest

from cnncalc.cli.ranges import parse_shapes, parse_values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.5, 1", ["0.5", "1"]),
        ("0.1..0.3:0.1,2", ["0.1", "0.2", "0.3", "2"]),
        ("10:30:10", ["10", "20", "30"]),
        ("[1, 2],[3]", ["[1, 2]", "[3]"]),
    ],
)
def test_values(text, values):
    assert parse_values(text) == values


@pytest.mark.parametrize(
    ("text", "shapes"),
    [("3x8x8..3x17x17:4", ["3x8x8", "3x12x12", "3x16x16"]), ("3x8x8,3x9x9", ["3x8x8", "3x9x9"]), ("3,8,8", ["3,8,8"])],
)
def test_shapes(text, shapes):
    assert parse_shapes(text) == shapes
