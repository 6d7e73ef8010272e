"""A Keras layer that the targets would compute otherwise is refused."""

import json

import pytest
from support.keras_models import layer, sequential

from cnncalc import analyze
from cnncalc.convert.errors import ConversionError
from cnncalc.convert.targets import TARGETS, convert_network


@pytest.mark.parametrize("target", TARGETS)
def test_slopes_along_an_axis_as_long_as_the_channels(write, target):
    model = sequential([4, 6, 4], layer("PReLU", shared_axes=[2, 3]))
    with pytest.raises(ConversionError) as raised:
        convert_network(analyze(write("net.json", json.dumps(model))), target)
    assert "shared_axes: [2, 3]" in raised.value.diagnostics[0].message
