"""The words after `cnncalc layer TYPE`."""

import pytest

from cnncalc.cli.layer_options import parse_layer_options


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--kernel-size 3 --stride=2", [("kernel_size", "3"), ("stride", "2")]),
        ("-k 3 5 -p 1", [("kernel", "3x5"), ("padding", "1")]),
        ("--ceil --no-bias", [("ceil", "true"), ("bias", "false")]),
        ("2 --ceil", [(None, "2"), ("ceil", "true")]),
        ("--start -2 other", [("start", "-2"), (None, "other")]),
    ],
)
def test_words(words, options):
    assert parse_layer_options(words.split()) == options
